#include "cli/notices/session.h"

#include "cli/output/answer.h"
#include "client/ask.h"
#include "client/examination.h"
#include "core/base/failure.h"
#include "core/base/json.h"
#include "core/env/names.h"
#include "notify/rules/ownership.h"
#include "platform/entries.h"
#include "platform/files.h"
#include "platform/installed.h"
#include "platform/machine.h"
#include "platform/notices.h"
#include "platform/processes.h"
#include "protocol/json.h"
#include "python/project/setup_marks.h"

namespace nvpe::cli {
namespace {

notify::User own_user(const MachineFacts& machine) { return {machine.own_account, platform::own_sids()}; }

// Until `setup` has finished it, an environment is not the user's to fix.
bool is_own_environment(const std::string& path) {
  if (is_unfinished(*platform::open_disk(Links::follow), path)) return false;
  const MachineFacts machine = platform::read_machine();
  return notify::is_users_environment(path, own_user(machine), machine.profiles, *platform::open_disk(Links::follow),
                                      platform::security_of);
}

bool is_being_repaired(const std::string& path) {
  return platform::is_open(join_path(join_path(path, kRepairFolderName), "lock")).value_or(false);
}

}  // namespace

const notify::NoticeStore& own_notices() {
  static const auto disk = platform::open_mutable_disk();
  static const notify::NoticeStore store(*disk, platform::user_data_folder());
  return store;
}

notify::Session own_session(const std::string& data_dir) {
  return {.user = platform::own_account_name(),
          .now = std::chrono::system_clock::now,
          .recent_installs = [] { return parse_installs(ask({Command::installs})); },
          .is_own_environment = is_own_environment,
          .is_being_repaired = is_being_repaired,
          .diagnose = [data_dir](const std::string& path) { return Examination({data_dir, path}).diagnose(); },
          .python_jobs = [] { return jobs_of(platform::measure_processes(&RunningProcess::is_python)); },
          .read_commit = platform::read_commit,
          .accepts_notifications = platform::accepts_notifications,
          .show =
              [](const notify::Notification& shown) {
                platform::show_notification(shown.title, shown.text, shown.on_click);
              }};
}

std::vector<std::string> own_environments() {
  std::vector<Environment> known_to_service;
  try {
    for (const EnvironmentSummary& summary : parse_status(ask({Command::status})).environments)
      known_to_service.push_back(summary.environment);
  } catch (const Failure&) {
    Answer().say(tr("The service is not responding, so this list may be incomplete."), Tone::warning);
  }
  const MachineFacts machine = platform::read_machine_and_shell();
  return notify::users_environments(known_to_service, own_user(machine), machine, *platform::open_disk(Links::follow),
                                    platform::security_of);
}

}  // namespace nvpe::cli
