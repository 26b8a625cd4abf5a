#include "tests/support/fake_disk.h"

#include <algorithm>

#include "core/base/name_table.h"
#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe::testing {
namespace {

class FakeFile final : public File {
 public:
  FakeFile(std::shared_ptr<FakeDisk::Volume> volume, std::shared_ptr<Node> node, Step step, bool writes)
      : volume_(std::move(volume)), node_(std::move(node)), step_(std::move(step)), writes_(writes) {
    ++volume_->open_files;
    if (writes_) node_->is_being_written = true;
  }
  ~FakeFile() override {
    --volume_->open_files;
    if (writes_) node_->is_being_written = false;
  }

  FileInfo info() override {
    step("info");
    // Only the volume and open files own a node, so a file with one name is not counted the slow way.
    const auto links = node_.use_count() == 2 ? 1 : std::ranges::count_if(volume_->nodes, [&](const auto& entry) {
      return entry.second.node == node_;
    });
    return {node_->id, {node_->bytes.size(), node_->modified}, static_cast<std::uint32_t>(links), node_->read_only};
  }

  std::size_t read(std::uint64_t offset, std::span<std::uint8_t> buffer) override {
    step("read");
    if (offset >= node_->bytes.size()) return 0;
    const std::size_t count = std::min<std::uint64_t>(buffer.size(), node_->bytes.size() - offset);
    std::copy_n(&node_->bytes[offset], count, buffer.begin());
    volume_->bytes_read += count;
    return count;
  }

  void write(std::uint64_t offset, std::span<const std::uint8_t> bytes) override {
    if (volume_->is_full) throw IoError(Fault::other, "write", step_.path, "the disk is full");
    std::exception_ptr then;
    try {
      step("write");
    } catch (const Tear& tear) {
      bytes = bytes.first(std::min(tear.length, bytes.size()));
      then = tear.then;
    }
    node_->bytes.resize(std::max<std::uint64_t>(node_->bytes.size(), offset + bytes.size()));
    std::ranges::copy(bytes, node_->bytes.begin() + static_cast<std::ptrdiff_t>(offset));
    node_->modified = ++volume_->clock;
    if (then) std::rethrow_exception(then);
  }

 private:
  void step(const char* operation) {
    if (volume_->before_step) volume_->before_step({operation, step_.path, step_.principal});
  }

  std::shared_ptr<FakeDisk::Volume> volume_;
  std::shared_ptr<Node> node_;
  Step step_;
  bool writes_;
};

constexpr NameTable<Access, 7> kOperations{{{{Access::read, "open"},
                                             {Access::settled, "settled"},
                                             {Access::edit, "edit"},
                                             {Access::journal, "journal"},
                                             {Access::own_copy, "copy"},
                                             {Access::draft, "draft"},
                                             {Access::fresh, "fresh"}}}};

}  // namespace

class FakePin final : public PinnedFolder {
 public:
  FakePin(const FakeDisk& from, const std::string& folder)
      : disk_(from.with_token(service_token_for(Principal::system()), "SYSTEM")) {
    disk_.step("pin", folder);
    disk_.anchor_ = {folder, disk_.find(folder, kRightsToExamine)};
    security_ = disk_.anchor_.node->acl.security();
  }

  std::unique_ptr<Disk> open_as(const Principal& principal) override { return disk_.open_as(principal); }
  std::unique_ptr<PinnedFolder> pin(const std::string& folder) override { return disk_.pin(folder); }
  const Security& security() const override { return security_; }

  EntryFacts examine(const std::string& path) override {
    disk_.step("examine", path);
    const bool is_link = disk_.volume().nodes.contains(folded(path)) && disk_.at(path).kind == EntryKind::link;
    const Node& node = is_link ? disk_.at(path) : *disk_.find(path, kRightsToExamine);
    return {node.id, static_cast<std::uint32_t>(paths_of(node.id).size()), node.acl.security()};
  }

  std::vector<std::string> names_of(const std::string& path, const FileId& id) override {
    disk_.step("names", path);
    if (!disk_.volume().lists_names) throw IoError(Fault::other, "list the links of", path, "not implemented");
    if (disk_.find(path, kRightsToExamine)->id != id)
      throw IoError(Fault::busy, "examine", path, "it has been replaced");
    return paths_of(id);
  }

 private:
  std::vector<std::string> paths_of(const FileId& id) {
    std::vector<std::string> paths;
    for (const auto& [key, named] : disk_.volume().nodes) {
      if (named.node->id == id) paths.push_back(named.path);
    }
    return paths;
  }

  FakeDisk disk_;
  Security security_;
};

std::unique_ptr<Disk> FakeDisk::open_as(const Principal& principal) {
  return std::make_unique<FakeDisk>(with_token(service_token_for(principal), principal.name()));
}

std::unique_ptr<PinnedFolder> FakeDisk::pin(const std::string& folder) {
  return std::make_unique<FakePin>(*this, folder);
}

FakeDisk FakeDisk::with_token(Token token, std::string name) const {
  FakeDisk disk = *this;
  disk.token_ = std::move(token);
  disk.principal_ = std::move(name);
  return disk;
}

std::unique_ptr<File> FakeDisk::open(const std::string& path, Access access) {
  step(kOperations.name(access), path);
  const bool writes = access != Access::read && access != Access::settled;
  if (writes && access != Access::edit && !volume_->nodes.contains(folded(path))) {
    if (volume_->is_full) throw IoError(Fault::other, "create", path, "the disk is full");
    put(path, Bytes{});
  }
  const std::shared_ptr<Node>& node = find(path, writes ? kRightsToEdit : kRightsToRead);
  if (writes && node->read_only) throw IoError(Fault::denied, "open", path, "access is denied");
  if (node->is_locked || (writes && node->is_loaded) || (access != Access::read && node->is_being_written)) {
    throw IoError(Fault::busy, "open", path, "sharing violation");
  }
  if (access == Access::draft) node->bytes.clear();
  return std::make_unique<FakeFile>(volume_, node, Step{"", path, principal_}, writes);
}

void FakeDisk::list(const std::string& folder, const std::function<void(const Entry&)>& visit) {
  step("list", folder);
  check_listable(folder);
  const std::string prefix = join_path(folded(resolved(folder)), "");
  for (auto it = volume_->nodes.upper_bound(prefix); it != volume_->nodes.end() && it->first.starts_with(prefix);
       ++it) {
    const auto& [path, node] = it->second;
    if (it->first.find('\\', prefix.size()) == std::string::npos)
      visit({std::string(name_of(path)), node->kind, {node->bytes.size(), node->modified}});
  }
}

void FakeDisk::check_listable(const std::string& folder) {
  if (find(folder, kRightsToList)->is_locked) throw IoError(Fault::busy, "open", folder, "sharing violation");
}

std::optional<EntryKind> FakeDisk::probe(const std::string& path) {
  constexpr std::uint32_t kReadAttributes = 0x80;
  step("probe", path);
  const std::string name = volume_->long_paths.contains(path) ? long_path(path) : path;
  const Node* node = nullptr;
  // Exceptions take time.
  if (anchor_.path.empty() && !volume_->nodes.contains(folded(name)) && !leads_through_link(folded(name)))
    return std::nullopt;
  try {
    node = find(name, 0).get();
  } catch (const IoError& error) {
    return error.fault() == Fault::link ? std::optional(EntryKind::link) : std::nullopt;
  }
  // The open also asks for SYNCHRONIZE, which the right to list the folder above does not bring.
  if (!may(*node, kReadAttributes | 0x10'0000)) throw IoError(Fault::denied, "open", path, "access is denied");
  return node->kind;
}

Whereabouts FakeDisk::whereabouts_of(const std::vector<FileId>& ids) {
  step("gone", "");
  if (!volume_->is_mounted) return {};
  Whereabouts found{.gone = {ids.begin(), ids.end()}, .paths = {}, .volumes = {{1, volume_->tag}}};
  for (const auto& [key, named] : volume_->nodes) {
    if (found.gone.erase(named.node->id) > 0) found.paths.emplace(named.node->id, named.path);
  }
  return found;
}

std::optional<std::string> FakeDisk::target_of(const std::string& link) {
  const std::string& target = at(link).target;
  return target.empty() ? std::nullopt : std::optional(target);
}

void FakeDisk::remove_file(const std::string& path) {
  step("remove", path);
  remove(path);
}

Node& FakeDisk::link(const std::string& path, const std::string& target) {
  Node& node = create(path, EntryKind::link, {});
  node.target = target;
  return node;
}

void FakeDisk::rename_over(const std::string& from, const std::string& to) {
  step("rename", to);
  const auto target = volume_->nodes.find(folded(to));
  if (target != volume_->nodes.end() && target->second.node->is_locked)
    throw IoError(Fault::denied, "replace", to, "access is denied");
  move(from, to);
}

void FakeDisk::create_folder(const std::string& path) {
  step("mkdir", path);
  if (volume_->nodes.contains(folded(path))) return;
  require_free_name(path);
  make_folder(path);
}

bool FakeDisk::try_to_link(const std::string& file, const std::string& new_name) {
  if (!try_step("link", new_name) || !volume_->has_hard_links || volume_->is_full) return false;
  if (!volume_->nodes.contains(folded(file)) || volume_->nodes.contains(folded(new_name))) return false;
  require_free_name(new_name);
  hard_link(file, new_name);
  return true;
}

void FakeDisk::copy_file(const std::string& file, const std::string& copy) {
  const Node source = *find(file, kRightsToRead);
  require_free_name(copy);
  if (volume_->is_full) throw IoError(Fault::other, "copy", file, "the disk is full");
  try {
    step("duplicate", copy);
  } catch (const Tear& tear) {
    put(copy, source.bytes).bytes.resize(std::min(tear.length, source.bytes.size()));
    std::rethrow_exception(tear.then);
  }
  put(copy, source.bytes).modified = source.modified;
}

void FakeDisk::move_entry(const std::string& from, const std::string& to) {
  step("move", from);
  const Node& node = *find(from, 0);
  if (node.is_locked) throw IoError(Fault::busy, "move", from, "sharing violation");
  require_free_name(to);
  if (node.kind == EntryKind::folder) return move(from, to);
  hard_link(from, to);
  volume_->nodes.erase(folded(from));
}

bool FakeDisk::try_to_delete_file(const std::string& path) {
  if (!try_step("delete", path)) return false;
  if (!volume_->nodes.contains(folded(path))) return true;
  const Node& node = at(path);
  return node.kind != EntryKind::folder && !node.is_loaded && !node.is_locked && volume_->nodes.erase(folded(path)) > 0;
}

bool FakeDisk::try_to_delete_empty_folder(const std::string& path) {
  if (!try_step("delete", path)) return false;
  const std::string key = folded(path);
  if (!volume_->nodes.contains(key)) return true;
  const auto first_below = volume_->nodes.upper_bound(key + '\\');
  const bool is_empty = first_below == volume_->nodes.end() || !first_below->first.starts_with(key + '\\');
  return is_empty && at(path).kind != EntryKind::file && volume_->nodes.erase(key) > 0;
}

bool FakeDisk::try_step(std::string_view operation, const std::string& path) const {
  try {
    step(operation, path);
    return true;
  } catch (const IoError&) {
    return false;
  }
}

void FakeDisk::require_free_name(const std::string& path) {
  if (volume_->nodes.contains(folded(path))) throw IoError(Fault::other, "create", path, "the name is taken");
  if (find(std::string(parent_of(path)), 0)->kind != EntryKind::folder)
    throw IoError(Fault::missing, "create", path, "no such folder");
}

FakeDisk FakeDisk::clone() const {
  FakeDisk copy = *this;
  copy.volume_ = std::make_shared<Volume>(*volume_);
  std::map<const Node*, std::shared_ptr<Node>> copies;
  for (auto& [key, named] : copy.volume_->nodes) {
    std::shared_ptr<Node>& node = copies[named.node.get()];
    if (!node) node = std::make_shared<Node>(*named.node);
    named.node = node;
  }
  return copy;
}

Node& FakeDisk::create(const std::string& path, EntryKind kind, Bytes bytes) {
  const std::string parent(parent_of(path));
  const auto node = std::make_shared<Node>();
  if (parent.empty()) {
    node->acl = Acl::parse("O:BAD:(A;OICI;0x1f01ff;;;WD)");
  } else if (const Node& above = make_folder(parent); volume_->inherits_acls) {
    node->acl = above.acl.inherited(kind == EntryKind::folder, volume_->creator);
  }
  node->kind = kind;
  node->bytes = std::move(bytes);
  node->modified = ++volume_->clock;
  node->id = {1, 0, static_cast<std::uint64_t>(node->modified)};
  volume_->nodes[folded(path)] = {path, node};
  return *node;
}

Node& FakeDisk::make_folder(const std::string& path) {
  return volume_->nodes.contains(folded(path)) ? at(path) : create(path, EntryKind::folder, {});
}

Node& FakeDisk::make_folder(const std::string& path, const std::string& sddl) {
  Node& folder = make_folder(path);
  folder.acl = Acl::parse(sddl);
  return folder;
}

void FakeDisk::overwrite(const std::string& path, Bytes bytes) {
  at(path).bytes = std::move(bytes);
  at(path).modified = ++volume_->clock;
}

void FakeDisk::hard_link(const std::string& existing, const std::string& path) {
  make_folder(std::string(parent_of(path)));
  volume_->nodes[folded(path)] = {path, volume_->nodes.at(folded(existing)).node};
}

void FakeDisk::move(const std::string& from, const std::string& to) {
  const auto before = volume_->nodes;
  for (const auto& [key, named] : before) {
    if (is_within(key, from)) hard_link(named.path, to + named.path.substr(from.size()));
  }
  remove(from);
}

void FakeDisk::remove(const std::string& path) {
  std::erase_if(volume_->nodes, [&](const auto& entry) { return is_within(entry.first, path); });
}

Node& FakeDisk::at(const std::string& path) { return *volume_->nodes.at(folded(path)).node; }

void FakeDisk::step(std::string_view operation, const std::string& path) const {
  if (volume_->before_step) volume_->before_step({std::string(operation), path, principal_});
}

std::string FakeDisk::resolved(const std::string& path) const {
  const auto below = relative_to(anchor_.path, path);
  if (!below) return path;
  for (const auto& [key, named] : volume_->nodes) {
    if (named.node == anchor_.node) return below->empty() ? named.path : join_path(named.path, *below);
  }
  throw IoError(Fault::missing, "open", path, "the pinned folder is gone");
}

bool FakeDisk::leads_through_link(std::string_view key) const {
  for (; !key.empty(); key = parent_of(key)) {
    const auto found = volume_->nodes.find(std::string(key));
    if (found != volume_->nodes.end() && found->second.node->kind == EntryKind::link) return true;
  }
  return false;
}

const std::shared_ptr<Node>& FakeDisk::find(const std::string& path, std::uint32_t rights) {
  const std::string key = folded(resolved(path));
  if (leads_through_link(key)) throw IoError(Fault::link, "open", path, "a link");
  const auto found = volume_->nodes.find(key);
  if (found == volume_->nodes.end()) throw IoError(Fault::missing, "open", path, "no such file");
  if (!may(*found->second.node, rights)) throw IoError(Fault::denied, "open", path, "access is denied");
  return found->second.node;
}

bool FakeDisk::may(const Node& node, std::uint32_t rights) const {
  return !token_ || is_granted(node.acl.security(), *token_, rights);
}

}  // namespace nvpe::testing
