#include "cli/repair/way_back.h"

#include <ranges>

#include "cli/commands.h"
#include "cli/output/output.h"
#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/replacement.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "platform/entries.h"
#include "platform/files.h"
#include "python/installed/lookup.h"

namespace nvpe::cli {
namespace {

constexpr int kFormat = 1;
// Each is written whole or not at all, and last of its stage.
constexpr std::string_view kBefore = "before.tsv";
constexpr std::string_view kAfter = "after.tsv";
constexpr std::string_view kUndoing = "undoing";
constexpr std::string_view kFacts = "repair.json";

std::string folder_in(const std::string& environment) { return join_path(environment, kRepairFolderName); }

// With no name of its own, a saved file is no DLL, marker or opt-out to the service, and its path is short.
std::string saved_name(const std::string& folder, std::size_t number) {
  return join_path(folder, formatted("{}/{}", number / 1000, number));
}

bool is_edited_in_place(std::string_view relative) {
  return ends_with_folded(relative, ".pth") ||
         (starts_with_folded(relative, "conda-meta") && !ends_with_folded(relative, ".json"));
}

void link_or_copy(const std::string& file, const std::string& new_name, std::string_view relative) {
  if (is_edited_in_place(relative) || !platform::try_to_link(file, new_name)) platform::copy_file(file, new_name);
}

bool is_bytecode(std::string_view relative) {
  return name_of(relative) == "__pycache__" || name_of(parent_of(relative)) == "__pycache__";
}

std::string_view above(std::string_view relative) { return relative.substr(0, relative.find_last_of('\\') + 1); }

// As in lib\__pycache__\app.cpython-312.pyc, which gives lib\app.py.
std::string source_of_bytecode(std::string_view relative) {
  const std::string_view name = name_of(relative);
  return formatted("{}{}.py", above(parent_of(relative)), name.substr(0, name.find('.')));
}

}  // namespace

bool WayBack::is_unfinished(const std::string& environment) {
  const auto disk = platform::open_disk(Links::follow);
  return exists(*disk, join_path(folder_in(environment), "current")) ||
         exists(*disk, join_path(join_path(folder_in(environment), "last"), kUndoing));
}

bool WayBack::has_last(const std::string& environment) {
  return exists(*platform::open_disk(Links::follow), join_path(join_path(folder_in(environment), "last"), kAfter));
}

bool WayBack::was_all_but_done(const std::string& environment) {
  return exists(*platform::open_disk(Links::follow), join_path(join_path(folder_in(environment), "current"), kAfter));
}

WayBack::WayBack(std::string environment)
    : environment_(std::move(environment)),
      folder_(folder_in(environment_)),
      current_(join_path(folder_, "current")),
      last_(join_path(folder_, "last")),
      disk_(platform::open_disk(Links::follow)) {
  try {
    platform::make_folder(folder_);
    lock_ = disk_->open(join_path(folder_, "lock"), Access::own_copy);
  } catch (const IoError& error) {
    if (error.fault() == Fault::busy)
      throw Failure(Exit::needs_attention, tr("another repair is at work in {path}", {{"path", environment_}}));
    throw Failure(
        error.fault() == Fault::denied || error.fault() == Fault::read_only ? Exit::denied : Exit::needs_attention,
        tr("{path} cannot be changed, so nothing was: {reason}", {{"path", environment_}, {"reason", error.what()}}));
  }
}

WayBack::~WayBack() {
  lock_.reset();
  platform::try_to_remove_file(join_path(folder_, "lock"));
  platform::try_to_remove_empty_folder(folder_);
}

std::optional<KeptFiles> WayBack::finish_unfinished() {
  if (exists(*disk_, join_path(last_, kUndoing))) undo_last();
  if (exists(*disk_, join_path(current_, kAfter))) make_it_the_last();
  std::optional<KeptFiles> set_aside;
  if (exists(*disk_, join_path(current_, kBefore))) {
    std::string folder;
    for (int number = 1; folder.empty() || exists(*disk_, folder); ++number)
      folder = join_path(folder_, formatted("set-aside-{}", number));
    const Saved saved = load(current_);
    put_back(saved, changed_paths(saved, inventory_now(saved)), folder);
    if (!platform::try_to_remove_empty_folder(folder)) set_aside = {folder, size_of(folder)};
  }
  remove_saved(current_);
  return set_aside;
}

void WayBack::save() {
  if (saved_) return;
  Saved saved{current_, {}, installers_names(*disk_, environment_), names_at_top(*disk_, environment_)};
  std::erase_if(saved.uncovered, [&](const std::string& name) { return saved.covered.contains(name); });
  saved.before = inventory_of(*disk_, environment_, saved.covered);
  try {
    platform::make_folder(current_);
    Progress progress;
    std::size_t number = 0;
    for (const auto& [relative, item] : saved.before) {
      if (number % 1000 == 0) platform::make_folder(std::string(parent_of(saved_name(current_, number))));
      if (!item.is_folder) link_or_copy(at(relative), saved_name(current_, number), relative);
      progress.show(
          tr("Keeping a way back ({number} of {count})...", {{"number", ++number}, {"count", saved.before.size()}}));
    }
    replace_file(*disk_, join_path(current_, kFacts),
                 json_text({{"format", kFormat}, {"covered", saved.covered}, {"uncovered", saved.uncovered}}));
    replace_file(*disk_, join_path(current_, kBefore), inventory_text(saved.before));
  } catch (const IoError&) {
    remove_saved(current_);
    throw;
  }
  saved_ = std::move(saved);
}

void WayBack::go_back() {
  if (!saved_) return;
  const std::string displaced = join_path(current_, "displaced");
  remove_tree(displaced);
  put_back(*saved_, changed_paths(*saved_, inventory_now(*saved_)), displaced);
}

void WayBack::forget() {
  remove_saved(current_);
  saved_.reset();
}

KeptFiles WayBack::keep(const std::vector<std::string>& patched) {
  save();
  const Inventory now = inventory_now(*saved_);
  Json facts = parse_json(read_whole(join_path(current_, kFacts)));
  facts["patched"] = Json::array();
  const std::vector<std::string> changed = changed_paths(*saved_, now);
  for (const std::string& path : patched) {
    const std::string relative(relative_to(environment_, path).value_or(""));
    if (!relative.empty() && !std::ranges::binary_search(changed, relative)) facts["patched"].push_back(relative);
  }
  facts["changed"] = changed;
  replace_file(*disk_, join_path(current_, kFacts), json_text(facts));
  replace_file(*disk_, join_path(current_, kAfter), inventory_text(now));
  saved_.reset();
  make_it_the_last();
  return {last_, size_of(last_)};
}

std::vector<std::string> WayBack::changed_since_last() {
  const Inventory now = inventory_now(load(last_));
  const Inventory after = parse_inventory(read_whole(join_path(last_, kAfter)));
  std::vector<std::string> found;
  for (const auto& [one, other] : {std::pair{&now, &after}, {&after, &now}}) {
    for (const auto& [relative, item] : *one) {
      if (!other->contains(relative) && is_package_record(relative)) found.emplace_back(name_of(relative));
    }
  }
  const Json facts = parse_json(read_whole(join_path(last_, kFacts)));
  for (const std::string& relative : facts.at("changed").get<std::vector<std::string>>()) {
    const auto is = now.find(relative);
    const auto was = after.find(relative);
    if (is == now.end() || is->second.is_folder || is_bytecode(relative)) continue;
    // The service may have patched a DLL that the repair brought.
    const bool is_same =
        was != after.end() &&
        (is_library_name(relative) ? is->second.stamp.size == was->second.stamp.size : is->second == was->second);
    if (!is_same) found.push_back(at(relative));
  }
  return found;
}

std::vector<std::string> WayBack::patched_by_last() {
  std::vector<std::string> paths;
  const Json facts = parse_json(read_whole(join_path(last_, kFacts)));
  for (const Json& relative : facts.at("patched")) paths.push_back(at(relative.get<std::string>()));
  return paths;
}

void WayBack::undo_last() {
  const Saved saved = load(last_);
  const Inventory after = parse_inventory(read_whole(join_path(last_, kAfter)));
  std::set<std::string> changed;
  std::set<std::string> folders;
  const Json facts = parse_json(read_whole(join_path(last_, kFacts)));
  for (const std::string& relative : facts.at("changed").get<std::vector<std::string>>()) {
    if (saved.before.contains(relative) || after.contains(relative)) changed.insert(relative);
    folders.emplace(above(relative));
  }
  // Python has compiled the repair's modules since.
  for (const auto& [relative, item] : inventory_now(saved)) {
    const std::string_view cache = item.is_folder ? std::string_view(relative) : parent_of(relative);
    if (is_bytecode(relative) && !saved.before.contains(relative) && folders.contains(std::string(above(cache))))
      changed.insert(relative);
  }
  require_unchanged_copies(saved, changed);
  replace_file(*disk_, join_path(last_, kUndoing), "");
  const std::string displaced = join_path(last_, "displaced");
  remove_tree(displaced);
  put_back(saved, {changed.begin(), changed.end()}, displaced);
  platform::move_entry(last_, join_path(folder_, "undone"));
  remove_tree(join_path(folder_, "undone"));
}

// A saved file can still share its bytes with a cache or another environment, where somebody may have edited it.
void WayBack::require_unchanged_copies(const Saved& saved, const std::set<std::string>& changed) {
  std::size_t number = 0;
  for (const auto& [relative, item] : saved.before) {
    const std::string copy = saved_name(saved.folder, number++);
    if (item.is_folder || !changed.contains(relative)) continue;
    const auto is_as_saved = [&, &path = relative, &old = item.stamp] {
      const Stamp stamp = disk_->open(copy, Access::read)->stamp();
      return is_library_name(path) ? stamp.size == old.size : stamp == old;  // the service may have patched it
    };
    if (!exists(*disk_, copy) || !is_as_saved())
      throw Failure(
          Exit::needs_attention,
          tr("the saved copy of {path} is gone or has changed, so nothing was put back", {{"path", at(relative)}}));
  }
}

WayBack::Saved WayBack::load(const std::string& folder) {
  const Json facts = parse_json(read_whole(join_path(folder, kFacts)));
  if (!facts.is_object() || facts.value("format", 0) != kFormat)
    throw std::runtime_error(tr("{path} is damaged, or was made by a later nvpe", {{"path", folder}}));
  return {folder, parse_inventory(read_whole(join_path(folder, kBefore))), facts.at("covered"), facts.at("uncovered")};
}

Inventory WayBack::inventory_now(const Saved& saved) {
  TopNames names = installers_names(*disk_, environment_);
  names.insert(saved.covered.begin(), saved.covered.end());
  for (const std::string& name : saved.uncovered) names.erase(name);
  return inventory_of(*disk_, environment_, names);
}

// In order. A library that is installed again from a cache has its old size and time, but not its patch.
std::vector<std::string> WayBack::changed_paths(const Saved& saved, const Inventory& now) {
  std::set<std::string> changed;
  std::size_t number = 0;
  for (const auto& [relative, item] : saved.before) {
    const auto found = now.find(relative);
    const std::string copy = saved_name(saved.folder, number++);
    const auto is_another_file = [&, &path = relative] {
      const FileInfo kept = disk_->open(copy, Access::read)->info();
      return disk_->open(at(path), Access::read)->info().id != kept.id;
    };
    const bool is_same = found != now.end() && found->second == item &&
                         (item.is_folder || !is_library_name(relative) || !is_another_file());
    if (!is_same) changed.insert(relative);
  }
  for (const auto& [relative, item] : now) {
    if (!saved.before.contains(relative)) changed.insert(relative);
  }
  // uv leaves a module's bytecode in place, and Python replaces it at the next import.
  for (const auto& [relative, item] : saved.before) {
    if (!item.is_folder && is_bytecode(relative) && changed.contains(source_of_bytecode(relative)))
      changed.insert(relative);
  }
  return {changed.begin(), changed.end()};
}

// Nothing is taken out of what was saved, so this can be cut off anywhere and done again.
void WayBack::put_back(const Saved& saved, const std::vector<std::string>& changed,
                       const std::string& displaced_folder) {
  std::map<std::string_view, std::size_t> numbers;
  for (const auto& [relative, item] : saved.before) numbers.emplace(relative, numbers.size());
  for (const std::string& relative : changed) {
    const auto old = saved.before.find(relative);
    if (old == saved.before.end() || old->second.is_folder) continue;
    const std::string copy = saved_name(saved.folder, numbers.at(relative));
    if (disk_->probe(copy) != EntryKind::file)
      throw std::runtime_error(
          tr("the saved copy of {path} is gone, so nothing was put back", {{"path", at(relative)}}));
  }

  platform::make_folder(displaced_folder);
  std::string index;
  std::size_t count = 0;
  for (const std::string& relative : std::views::reverse(changed)) {
    const std::optional<EntryKind> kind = disk_->probe(at(relative));
    // A folder that stays has something of the user's in it.
    if (kind == EntryKind::folder) platform::try_to_remove_empty_folder(at(relative));
    if (kind != EntryKind::file) continue;
    std::string name;
    while (name.empty() || exists(*disk_, name)) name = saved_name(displaced_folder, count++);
    platform::make_folder(std::string(parent_of(name)));
    platform::move_entry(at(relative), name);
    index += formatted("{}\t{}\n", relative_to(displaced_folder, name).value(), relative);
  }
  for (const std::string& relative : changed) {
    const auto old = saved.before.find(relative);
    if (old == saved.before.end()) continue;
    if (old->second.is_folder) {
      platform::make_folder(at(relative));
    } else {
      const std::string path = at(relative);
      for (const std::string_view step : steps_to(parent_of(path))) {
        if (step.size() > environment_.size() && !exists(*disk_, std::string(step)))
          platform::make_folder(std::string(step));
      }
      link_or_copy(saved_name(saved.folder, numbers.at(relative)), at(relative), relative);
    }
  }
  if (count > 0 && parent_of(displaced_folder) == folder_)
    replace_file(*disk_, join_path(displaced_folder, "names.tsv"), index);
}

void WayBack::make_it_the_last() {
  const Saved saved = load(current_);
  const auto changed = parse_json(read_whole(join_path(current_, kFacts))).at("changed").get<std::set<std::string>>();
  std::size_t number = 0;
  for (const auto& [relative, item] : saved.before) {
    if (!item.is_folder && !changed.contains(relative)) platform::try_to_remove_file(saved_name(current_, number));
    ++number;
  }
  for (std::size_t first = 0; first < number; first += 1000)
    platform::try_to_remove_empty_folder(std::string(parent_of(saved_name(current_, first))));
  remove_tree(join_path(current_, "displaced"));
  remove_saved(last_);
  platform::move_entry(current_, last_);
}

// Without its lists, what is left of it counts for nothing.
void WayBack::remove_saved(const std::string& folder) {
  for (const std::string_view list : {kAfter, kBefore}) platform::try_to_remove_file(join_path(folder, list));
  remove_tree(join_path(folder_, "undone"));
  if (!remove_tree(folder))
    throw std::runtime_error(tr("{path} cannot be removed. Close every Python, and try again", {{"path", folder}}));
}

bool WayBack::remove_tree(const std::string& folder) {
  for (const Entry& entry : peek_entries(*disk_, folder)) {
    const std::string path = join_path(folder, entry.name);
    if (entry.kind == EntryKind::folder) remove_tree(path);
    if (entry.kind == EntryKind::file) platform::try_to_remove_file(path);
  }
  return platform::try_to_remove_empty_folder(folder);
}

std::uint64_t WayBack::size_of(const std::string& folder) {
  std::uint64_t bytes = 0;
  for (const Entry& entry : peek_entries(*disk_, folder))
    bytes += entry.kind == EntryKind::folder ? size_of(join_path(folder, entry.name)) : entry.stamp.size;
  return bytes;
}

std::string WayBack::read_whole(const std::string& path) {
  const std::unique_ptr<File> file = disk_->open(path, Access::read);
  return read_text(*file, 0, file->stamp().size);
}

std::string WayBack::at(std::string_view relative) const { return join_path(environment_, relative); }

}  // namespace nvpe::cli
