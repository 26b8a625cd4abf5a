// What `status` shows without counting it as a problem.
#pragma once

#include "protocol/requests.h"
#include "service/engine/reconciler.h"

namespace nvpe {

// The source folders that are not covered. An admin also learns which user keeps another's file unpatched.
std::vector<std::string> warnings_for(const Caller& caller, const Reconciler& engine);

}  // namespace nvpe
