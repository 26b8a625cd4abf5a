// The files that `nvpectl setup` leaves at the top of an environment.
#pragma once

#include <string>
#include <string_view>

#include "core/base/path.h"
#include "python/installed/lookup.h"

namespace nvpe {

// It is there from the environment's first file until the environment has been proved.
constexpr std::string_view kUnfinishedMarker = ".nvpe-unfinished";
constexpr std::string_view kPinnedRequirements = "requirements-pinned.txt";
// The project's requirements that were not met on purpose, one to a line.
constexpr std::string_view kUnmetRequirements = ".nvpe-unmet";

inline bool is_unfinished(Disk& disk, const std::string& environment) {
  return exists(disk, join_path(environment, kUnfinishedMarker));
}

}  // namespace nvpe
