#pragma once

#include "core/machine/facts.h"

namespace nvpe {

// Asks NVIDIA's management library, which creates no CUDA context. `symbol` looks a function up in it.
Driver query_nvml(const std::function<void*(const char* name)>& symbol);

// The newest CUDA that a driver such as "572.16" supports, for a report that does not say.
Version cuda_of_driver(std::string_view version);

}  // namespace nvpe
