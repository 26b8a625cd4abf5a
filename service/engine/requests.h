#pragma once

#include <functional>

#include "protocol/requests.h"
#include "service/engine/reconciler.h"
#include "service/engine/status.h"

namespace nvpe {

struct Controls {
  Reconciler& engine;
  Reporter& reporter;
  std::function<HostState()> host_state;
  std::function<void()> reload;  // throws SettingsError
  std::function<HistoryPage(std::uint64_t start)> read_history = [](std::uint64_t) { return HistoryPage{}; };
  std::function<void()> check_health = [] {};
};

// The reply to one line from the pipe, whatever that line holds.
std::string answer(std::string_view line, const Caller& caller, const Controls& controls, Time now);

}  // namespace nvpe
