#include "python/installed/lookup.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe {

bool exists(Disk& disk, const std::string& path) {
  try {
    return disk.probe(path).has_value();
  } catch (const IoError&) {
    return false;
  }
}

bool is_gone(Disk& disk, const std::string& path) {
  try {
    return !disk.probe(path);
  } catch (const IoError&) {
    return false;
  }
}

std::optional<std::string> find_in(Disk& disk, const std::vector<std::string>& folders, std::string_view file) {
  const auto found =
      std::ranges::find_if(folders, [&](const std::string& folder) { return exists(disk, join_path(folder, file)); });
  if (found == folders.end()) return std::nullopt;
  return join_path(*found, file);
}

std::vector<std::string> paths_matching(Disk& disk, const std::string& pattern) {
  if (!has_wildcard(name_of(pattern))) return exists(disk, pattern) ? std::vector{pattern} : std::vector<std::string>{};
  const std::string folder(parent_of(pattern));
  std::vector<std::string> paths;
  for (const Entry& entry : peek_entries(disk, folder)) {
    if (glob_matches(name_of(pattern), entry.name)) paths.push_back(join_path(folder, entry.name));
  }
  return paths;
}

std::vector<std::string> search_path(const MachineFacts& machine, const std::string& variable) {
  const std::string value = replaced(machine.variable(variable), "\"", "");
  std::vector<std::string> folders;
  for (std::string_view folder : split(value, ";")) {
    folder = trimmed(folder);
    while (folder.size() > 3 && (folder.ends_with('\\') || folder.ends_with('/'))) folder.remove_suffix(1);
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

}  // namespace nvpe
