#pragma once

#include <nlohmann/json_fwd.hpp>

#include "report/fleet.h"

namespace nvpe {

// Each path is a saved report, or a folder that is searched for them. One report counts for each host.
Fleet merge_reports(Disk& disk, const std::vector<std::string>& paths, const std::optional<Gpu>& gpu,
                    std::chrono::sys_seconds now);

nlohmann::ordered_json fleet_json(const Fleet& fleet);

}  // namespace nvpe
