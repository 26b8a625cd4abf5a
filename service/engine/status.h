// The engine's state, cut down to what the caller may see.
#pragma once

#include "core/patch/history.h"
#include "protocol/installs.h"
#include "protocol/replies.h"
#include "protocol/requests.h"
#include "service/engine/health_keeper.h"
#include "service/engine/reconciler.h"

namespace nvpe {

// What only the host knows.
struct HostState {
  std::vector<std::string> problems;
  bool is_starting = false;
  std::vector<std::string> warnings{};  // for admins
  KnownHealth health{};
};

// Admins only, if the service does not know the environment.
Audience audience_of_environment(const Reconciler& engine, const std::string& path);

// Whether what lies in a selftest's scratch folders is shown.
enum class Scratch { hidden, shown };

Status status_for(const Caller& caller, const Reconciler& engine, const HostState& host,
                  Scratch scratch = Scratch::hidden);
FileList files_for(const Caller& caller, const Reconciler& engine, Scratch scratch = Scratch::hidden);
PathRules rules_for(const Caller& caller, const Reconciler& engine, const std::string& path);
HistoryPage history_for(const Caller& caller, const Inventory& inventory, HistoryPage page);
std::vector<EventRecord> events_for(const Caller& caller, const Reporter& reporter, std::uint64_t after);
// An admin learns no more here than a user, since nobody is notified about another user's environment.
RecentInstalls installs_for(const Caller& caller, const Reconciler& engine, Time now);

}  // namespace nvpe
