#include "report/environment_search.h"

#include "core/base/path.h"
#include "core/base/path_key.h"
#include "core/base/text.h"
#include "core/env/names.h"

namespace nvpe {

std::vector<Environment> environments_around(Disk& disk, const std::string& folder,
                                             const std::function<bool()>& is_out_of_time) {
  std::vector<Environment> found{enclosing_environment(disk, folder).value_or(Environment{folder})};
  PathSet known{found.front().path};
  const auto add = [&](const std::string& path, EnvironmentKind kind) {
    if (known.insert(path).second) found.push_back({path, kind});
  };
  const auto visit = [&](const std::string& path, const Entry& entry) {
    if (is_out_of_time()) return false;
    if (entry.kind == EntryKind::folder) {
      const auto signs_in_name = environment_signs(path, searching({}));
      if (!signs_in_name.empty()) add(path, signs_in_name.front().kind);
    }
    // A folder is listed a second time only if it has an entry that could be a marker.
    const std::string parent(parent_of(path));
    const bool is_site_packages = equal_folded(entry.name, "site-packages");
    if ((is_site_packages || is_part_of_a_sign(entry.name)) && !known.contains(parent)) {
      if (const auto kind = environment_kind(disk, parent, peek_entries(disk, parent))) add(parent, *kind);
    }
    return !is_site_packages && !is_skipped_folder(parent, entry.name);
  };
  walk(disk, folder, visit, [](const std::string&, const IoError&) {});  // the search for files reports these errors
  return found;
}

}  // namespace nvpe
