// Joins the machine's state with the daily task's result, and raises an event when that changes.
#pragma once

#include "core/base/path_key.h"
#include "protocol/daily_result.h"
#include "service/engine/reporter.h"
#include "service/engine/saved_state.h"

namespace nvpe {

struct KnownHealth {
  HealthProblems problems{};
  std::optional<std::chrono::sys_seconds> checked{};  // when the daily task last finished
  PathSet shared_environments{};
};

class HealthKeeper {
 public:
  using AudienceOf = std::function<Audience(const std::string& environment)>;

  HealthKeeper(Disk& own_disk, const std::string& data_folder, SavedState& saved, Reporter& reporter,
               AudienceOf audience_of);

  // A file that is missing or damaged leaves the last result in force, until that is stale.
  void read_daily_result();
  // While the driver may still be starting, only a fault of it that is known from before counts.
  void update(MachineState machine, bool is_driver_starting, Time now, std::chrono::sys_seconds date);

  const KnownHealth& health() const { return health_; }

 private:
  HealthProblem overdue_check(Time now);
  void remember_overdue_time(std::chrono::minutes time);
  bool was_checked(const AnnouncedProblems::value_type& identity, const MachineState& machine) const;
  void announce(const HealthProblems& standing, const MachineState& machine);

  Disk& disk_;
  std::string path_;
  std::string overdue_path_;
  SavedState& saved_;
  Reporter& reporter_;
  AudienceOf audience_of_;
  std::optional<DailyResult> result_;
  std::optional<Time> overdue_counted_until_;
  std::chrono::minutes overdue_time_;  // for which the service has run without a fresh result, across restarts
  AnnouncedProblems announced_;
  KnownHealth health_;
};

}  // namespace nvpe
