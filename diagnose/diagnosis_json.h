// What `doctor`, `explain` and `report` have in common in their JSON.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "diagnose/doctor/doctor.h"

namespace nvpe {

struct FrameworkBuild {
  std::string name;
  std::string version;
  std::string cuda;
  auto operator<=>(const FrameworkBuild&) const = default;
};

std::vector<FrameworkBuild> builds_of(const std::vector<Framework>& frameworks);

nlohmann::ordered_json frameworks_json(const std::vector<FrameworkBuild>& builds);
nlohmann::ordered_json checks_json(const std::vector<CheckReport>& checks);
nlohmann::ordered_json findings_json(const Findings& findings);

}  // namespace nvpe
