#include "notify/rules/scheduler.h"

#include <algorithm>

namespace nvpe::notify {
namespace {

constexpr auto kRetryInterval = std::chrono::minutes(1);

}  // namespace

bool has_reached(std::uint64_t percent, const Commit& commit) {
  return commit.in_use > 0 && 100 * commit.in_use >= percent * commit.highest_limit();
}

Time CheckScheduler::step() {
  constexpr auto kCommitInterval = std::chrono::seconds(5);
  if (inputs_.now() >= next_query_) follow_installs();
  if (!may_warn_of_commit_) return next_query_;
  follow_commit();
  return std::min<Time>(next_query_, inputs_.now() + kCommitInterval);
}

// Asking once in each quiet period is enough to learn of every install before it has ended.
void CheckScheduler::follow_installs() {
  const std::optional<RecentInstalls> recent = inputs_.ask_service();
  const Time asked = inputs_.now();
  next_query_ = asked + kQuietPeriod;
  may_warn_of_commit_ = recent && recent->may_warn_of_commit;
  if (!recent) return;
  if (asked >= next_retry_) retry_postponed();
  PathMap<std::int64_t> checked;
  for (const Install& install : recent->installs) {
    if (!install.has_ended()) {
      next_query_ = std::min<Time>(next_query_, asked + install.time_to_its_end());
      continue;
    }
    const auto known = checked_stamps_.find(install.environment);
    const bool is_known = known != checked_stamps_.end() && known->second == install.stamp;
    const CheckOutcome outcome = is_known ? CheckOutcome::done : inputs_.check_environment({install.environment});
    if (outcome == CheckOutcome::user_is_away) postponed_.emplace(install.environment, install.environment);
    if (outcome != CheckOutcome::retry) checked[install.environment] = install.stamp;
  }
  checked_stamps_ = std::move(checked);
}

// A screen can stay locked for longer than the service remembers an install.
void CheckScheduler::retry_postponed() {
  next_retry_ = inputs_.now() + kRetryInterval;
  for (auto entry = postponed_.begin(); entry != postponed_.end();) {
    const CheckOutcome outcome = inputs_.check_environment({entry->second, true});
    if (outcome == CheckOutcome::user_is_away) return;
    entry = outcome == CheckOutcome::done ? postponed_.erase(entry) : std::next(entry);
  }
}

void CheckScheduler::follow_commit() {
  const std::optional<Commit> commit = inputs_.read_commit();
  if (!commit) return;
  if (!has_reached(kRecoveredCommitPercent, *commit)) next_memory_check_ = Time::min();
  if (!has_reached(kHighCommitPercent, *commit) || inputs_.now() < next_memory_check_) return;
  next_memory_check_ = inputs_.check_memory() == CheckOutcome::done ? Time::max() : inputs_.now() + kRetryInterval;
}

}  // namespace nvpe::notify
