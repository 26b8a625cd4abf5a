#pragma once

#include <functional>

#include "core/env/environment.h"

namespace nvpe {

// The first is the environment that contains `folder`, or else the folder itself. The rest are those below it.
std::vector<Environment> environments_around(Disk& disk, const std::string& folder,
                                             const std::function<bool()>& is_out_of_time);

}  // namespace nvpe
