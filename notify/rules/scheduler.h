// Decides when nvpenotify has nvpectl run a check. It does no I/O, and is given the time.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "core/base/path_key.h"
#include "core/base/time.h"
#include "core/machine/facts.h"
#include "protocol/installs.h"

namespace nvpe::notify {

constexpr std::uint64_t kHighCommitPercent = 90;
constexpr std::uint64_t kRecoveredCommitPercent = 80;
bool has_reached(std::uint64_t percent, const Commit& commit);

// The exit codes of `nvpectl notices --check-env` and `--check-memory`.
enum class CheckOutcome {
  done = 0,
  retry = 10,
  user_is_away = 11,  // Windows would discard a notification now
};

struct EnvironmentCheck {
  std::string environment;
  bool was_postponed = false;  // so the service may have forgotten the install by now
};

struct SchedulerInputs {
  std::function<Time()> now;
  std::function<std::optional<RecentInstalls>()> ask_service;  // nothing if it does not answer
  std::function<std::optional<Commit>()> read_commit;
  std::function<CheckOutcome(const EnvironmentCheck& check)> check_environment;
  std::function<CheckOutcome()> check_memory;
};

class CheckScheduler {
 public:
  explicit CheckScheduler(SchedulerInputs inputs) : inputs_(std::move(inputs)) {}

  // Does what is due, and returns when to call it again.
  Time step();

 private:
  void follow_installs();
  void retry_postponed();
  void follow_commit();

  SchedulerInputs inputs_;
  PathMap<std::int64_t> checked_stamps_;
  PathMap<std::string> postponed_;  // environments that wait for the user to come back
  Time next_query_ = Time::min();
  Time next_retry_ = Time::min();
  Time next_memory_check_ = Time::min();  // Time::max() from a warning until commit has recovered
  bool may_warn_of_commit_ = false;
};

}  // namespace nvpe::notify
