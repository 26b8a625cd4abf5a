#include "repair/transaction/legacy_lists.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "repair/transaction/contents.h"
#include "repair/transaction/record_paths.h"

namespace nvpe::backup {
namespace {

std::string with_forward_slashes(std::string_view path) { return replaced(std::string(path), "\\", "/"); }

template <class Number>
bool read_number(std::string_view digits, Number& number) {
  return std::from_chars(digits.data(), digits.data() + digits.size(), number).ec == std::errc();
}

bool differ_only_in_changed(const LegacyLists& lists) {
  const auto is_accounted_for = [&](const LegacyTree& one, const LegacyTree& other) {
    return std::ranges::all_of(
        one, [&](const auto& entry) { return other.contains(entry.first) || lists.changed.contains(entry.first); });
  };
  const auto is_listed = [&](const std::string& path) {
    return lists.before.contains(path) || lists.after->contains(path);
  };
  return is_accounted_for(lists.before, *lists.after) && is_accounted_for(*lists.after, lists.before) &&
         std::ranges::all_of(lists.changed, is_listed) && std::ranges::all_of(lists.patched, stays_inside);
}

// A lost line would give the saved files after it the wrong names.
bool fits_saved_files(Disk& disk, const BackupFolder& folder, const LegacyLists& lists) {
  std::set<std::string> listed;
  for (const auto& [path, entry] : lists.before) {
    if (entry.is_folder) continue;
    const std::string saved = folder.saved_path(entry.number);
    listed.insert(saved);
    if ((!lists.after || lists.changed.contains(path)) && !disk.has_entry(saved)) return false;
  }
  for (const Entry& group : peek_entries(disk, folder.path)) {
    const std::string path = join_path(folder.path, group.name);
    const auto is_listed = [&](const Entry& file) { return listed.contains(join_path(path, file.name)); };
    if (leading_number(group.name) && !std::ranges::all_of(peek_entries(disk, path), is_listed)) return false;
  }
  return true;
}

}  // namespace

// Each line has "file" or "folder", the size, the time and the path.
std::optional<LegacyTree> parse_legacy_tree(std::string_view text) {
  if (!text.ends_with('\n')) return std::nullopt;
  LegacyTree tree;
  for (const std::string_view line : split(text, "\n")) {
    const std::vector<std::string_view> fields = split(line, "\t");
    if (fields.size() != 4) return std::nullopt;
    LegacyEntry entry{tree.size(), fields[0] == "folder"};
    const std::string path = with_forward_slashes(fields[3]);
    if (!read_number(fields[1], entry.stamp.size) || !read_number(fields[2], entry.stamp.modified) ||
        !stays_inside(path) || !tree.emplace(path, entry).second)
      return std::nullopt;
  }
  return tree;
}

std::optional<LegacyLists> read_legacy_lists(Disk& disk, const BackupFolder& folder) {
  const auto text_of = [&](std::string_view name) {
    const std::string path = join_path(folder.path, name);
    return disk.has_entry(path) ? read_whole_file(disk, path) : "";
  };
  std::optional<LegacyTree> before = parse_legacy_tree(text_of("before.tsv"));
  if (!before) return std::nullopt;
  LegacyLists lists{std::move(*before), info_of(disk, join_path(folder.path, "before.tsv"))->stamp.modified};
  try {
    const Json facts = parse_json(text_of("repair.json"));
    if (facts.at("format") != 1) return std::nullopt;
    if (folder.stage != Stage::applying) {
      lists.after = parse_legacy_tree(text_of("after.tsv"));
      for (const Json& path : facts.at("changed")) lists.changed.insert(with_forward_slashes(path.get<std::string>()));
      for (const Json& path : facts.at("patched"))
        lists.patched.push_back(with_forward_slashes(path.get<std::string>()));
      if (!lists.after || !differ_only_in_changed(lists)) return std::nullopt;
    }
  } catch (const Json::exception&) {
    return std::nullopt;
  }
  return fits_saved_files(disk, folder, lists) ? std::optional(std::move(lists)) : std::nullopt;
}

}  // namespace nvpe::backup
