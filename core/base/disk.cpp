#include "core/base/disk.h"

#include <algorithm>
#include <array>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

std::vector<Entry> sorted_entries(Disk& disk, const std::string& folder) {
  std::vector<Entry> entries;
  disk.list(folder, [&](const Entry& entry) { entries.push_back(entry); });
  std::ranges::sort(entries, {}, &Entry::name);
  return entries;
}

// The operations that people meet. A failure of any other is a matter for nvpe's makers, and is told in English.
[[maybe_unused]] constexpr std::array kTranslatedFailures{tr_later("cannot copy {subject}: {cause}"),
                                                          tr_later("cannot create {subject}: {cause}"),
                                                          tr_later("cannot edit {subject}: {cause}"),
                                                          tr_later("cannot examine {subject}: {cause}"),
                                                          tr_later("cannot find {subject}: {cause}"),
                                                          tr_later("cannot follow {subject}: {cause}"),
                                                          tr_later("cannot get an answer from {subject}: {cause}"),
                                                          tr_later("cannot list {subject}: {cause}"),
                                                          tr_later("cannot lock {subject}: {cause}"),
                                                          tr_later("cannot look behind {subject}: {cause}"),
                                                          tr_later("cannot move {subject}: {cause}"),
                                                          tr_later("cannot open {subject}: {cause}"),
                                                          tr_later("cannot reach {subject}: {cause}"),
                                                          tr_later("cannot read {subject}: {cause}"),
                                                          tr_later("cannot read the ACL of {subject}: {cause}"),
                                                          tr_later("cannot remove {subject}: {cause}"),
                                                          tr_later("cannot rename {subject}: {cause}"),
                                                          tr_later("cannot replace {subject}: {cause}"),
                                                          tr_later("cannot start {subject}: {cause}"),
                                                          tr_later("cannot talk to {subject}: {cause}"),
                                                          tr_later("cannot trust {subject}: {cause}"),
                                                          tr_later("cannot verify {subject}: {cause}"),
                                                          tr_later("cannot write {subject}: {cause}")};

std::string message_for(std::string_view operation) { return formatted("cannot {} {{subject}}: {{cause}}", operation); }

}  // namespace

IoError::IoError(Fault fault, std::string_view operation, NamedValues values)
    : std::runtime_error(tr_if_known(message_for(operation), std::move(values)).text()), fault_(fault) {}

bool Whereabouts::is_mounted(std::uint64_t serial, VolumeTag tag) const {
  const auto found = volumes.lower_bound({serial, tag});
  return found != volumes.end() && found->first == serial && (tag == 0 || found->second == tag);
}

void Disk::remove_file(const std::string& path) {
  throw IoError(Fault::denied, "remove", path, tr("nvpe only reads here"));
}

IoError misnamed_error(std::string_view path) {
  return {Fault::other, "open", path, tr("its name is not Unicode. Rename it")};
}

std::string read_text(File& file, std::uint64_t offset, std::size_t most) {
  std::string text(most, '\0');
  text.resize(file.read(offset, {reinterpret_cast<std::uint8_t*>(text.data()), text.size()}));
  return text;
}

void write_text(File& file, std::uint64_t offset, std::string_view text) {
  file.write(offset, {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
}

std::string peek_text(Disk& disk, const std::string& path, std::size_t most) {
  try {
    const auto file = disk.open(path, Access::read);
    return read_text(*file, 0, std::min<std::uint64_t>(most, file->stamp().size));
  } catch (const IoError&) {
    return {};
  }
}

std::vector<Entry> peek_entries(Disk& disk, const std::string& folder) {
  try {
    return sorted_entries(disk, folder);
  } catch (const IoError&) {
    return {};
  }
}

std::optional<std::string> find_below(Disk& disk, const std::string& folder, std::string_view relative) {
  std::string path = folder;
  for (const std::string_view name : split(relative, "/")) {
    const std::vector<Entry> entries = peek_entries(disk, path);
    const auto found =
        std::ranges::find_if(entries, [&](const Entry& entry) { return equal_folded(entry.name, name); });
    if (found == entries.end()) return std::nullopt;
    path = join_path(path, found->name);
  }
  return path;
}

void walk(Disk& disk, const std::string& folder, const std::function<bool(const std::string&, const Entry&)>& visit,
          const std::function<void(const std::string&, const IoError&)>& on_error) {
  std::vector<Entry> entries;
  try {
    if (depth_of(folder) > kMaxFolderDepth) {
      throw IoError(Fault::other, "list", folder,
                    tr("it is more than {count} folders deep", {{"count", kMaxFolderDepth}}));
    }
    entries = sorted_entries(disk, folder);
  } catch (const IoError& error) {
    on_error(folder, error);
  }
  for (const Entry& entry : entries) {
    const std::string path = join_path(folder, entry.name);
    if (entry.kind == EntryKind::misnamed) on_error(path, misnamed_error(path));
    if (visit(path, entry) && entry.kind == EntryKind::folder) walk(disk, path, visit, on_error);
  }
}

}  // namespace nvpe
