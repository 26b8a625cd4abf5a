#pragma once

#include <nlohmann/json_fwd.hpp>

#include "protocol/requests.h"

namespace nvpe {

// The service's reply. Throws Failure if there is none, or it is a refusal.
nlohmann::ordered_json ask(const Request& request);

}  // namespace nvpe
