// The checks that nvpenotify has nvpectl run. Each sends at most one notice, and runs none of an environment's code.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/jobs/running_job.h"
#include "diagnose/doctor/doctor.h"
#include "notify/rules/notice_store.h"
#include "notify/rules/scheduler.h"
#include "notify/rules/wording.h"

namespace nvpe::notify {

// The user's logon session, and what can be seen from there.
struct Session {
  std::string user;
  std::function<Date()> now;
  std::function<RecentInstalls()> recent_installs;
  std::function<bool(const std::string& environment)> is_own_environment;
  std::function<bool(const std::string& environment)> is_being_repaired;
  std::function<Diagnosis(const std::string& environment)> diagnose;
  std::function<std::vector<RunningJob>()> python_jobs;  // the largest first
  std::function<std::optional<Commit>()> read_commit;
  std::function<bool()> accepts_notifications;
  std::function<void(const Notification& notification)> show;  // throws IoError
};

CheckOutcome check_environment(const Session& session, const NoticeStore& store, const EnvironmentCheck& check);
CheckOutcome check_memory(const Session& session, const NoticeStore& store);

}  // namespace nvpe::notify
