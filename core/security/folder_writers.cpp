#include "core/security/folder_writers.h"

#include "core/base/path.h"

namespace nvpe {

std::optional<Writers> writers_of(DiskProvider& disks, const std::string& folder, const Sid& trusted) {
  Writers writers = Writers::admins;
  try {
    for (const std::string_view step : steps_to(folder)) {
      const Security security = disks.pin(std::string(step))->security();
      const auto can = [&](Threat threat) { return outsider_who_can(threat, security, trusted).has_value(); };
      const bool is_the_folder = step.size() == folder.size();
      if (is_the_folder && can(Threat::rename)) return Writers::users;
      const bool can_plant = is_the_folder && (can(Threat::add_files) || can(Threat::add_folders));
      if (can_plant || can(Threat::replace_entries) || (depth_of(step) > 1 && can(Threat::rename)))
        writers = Writers::mixed;
    }
  } catch (const IoError&) {
    return std::nullopt;
  }
  return writers;
}

}  // namespace nvpe
