#include "client/daily_check.h"

#include <thread>

#include "client/ask.h"
#include "client/feedback.h"
#include "client/files/typed_path.h"
#include "client/installed_settings.h"
#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/replacement.h"
#include "core/base/time.h"
#include "core/security/folder_writers.h"
#include "platform/files.h"
#include "platform/installed.h"
#include "platform/machine.h"
#include "platform/notices.h"
#include "platform/programs.h"
#include "protocol/json.h"
#include "report/saved_report.h"

namespace nvpe {
namespace {

// A run that was missed starts soon after the boot, when the service may not know every environment yet.
void wait_for_the_scan(DailyRun& run) {
  const Time deadline = Clock::now() + std::chrono::minutes(45);
  Progress progress;
  try {
    while (true) {
      run.gap = gap_in(parse_status(ask({Command::status})));
      if (run.gap != ServiceGap::scanning || Clock::now() >= deadline) return;
      progress.show(tr("Waiting for the service's scan..."));
      std::this_thread::sleep_for(std::chrono::seconds(5));
    }
  } catch (const Failure&) {
    return;  // the report says so
  }
}

// The service then asks the driver, and reads the saved result.
void have_the_service_check_health() {
  try {
    ask({Command::health});
  } catch (const Failure&) {
    return;  // it does both when it starts
  }
}

bool is_on_a_share(const std::string& folder) { return folder.starts_with(R"(\\)"); }

// The network may not be up yet after a boot, and a server may be restarting.
bool wait_for_the_share(int failures) {
  constexpr int kMostRetries = 5;
  if (failures > kMostRetries) return false;
  std::this_thread::sleep_for(std::chrono::minutes(2));
  return true;
}

bool save_report(const std::string& folder, const std::string& text) {
  if (folder.empty()) return true;
  const Sid own_account = platform::read_machine().own_account;
  if (is_on_a_share(folder)) {
    // The machine could not replace a file that an admin had created on the share.
    if (own_account != Sid::system()) {
      warn(tr("only the scheduled task saves the report to {folder}. To start it, run: {command}",
              {{"folder", folder}, {"command", shell_command(command_to_check_again())}}));
      return false;
    }
  } else if (const auto writers = writers_of(*platform::caller_disks(), folder, own_account);
             writers != Writers::admins) {
    // A user could turn the file's name into a link, and so choose what SYSTEM overwrites.
    throw IoError(Fault::denied, "write", folder,
                  writers ? tr("users can change it, or a folder above it") : tr("it is missing, or is a link"));
  }
  replace_file(*platform::open_disk(Links::follow), join_path(folder, platform::host_name() + ".json"), text);
  return true;
}

}  // namespace

DailyOutcome run_daily_check(const std::string& data_dir) {
  if (!platform::kHasService) throw Failure(Exit::unreachable, tr("--daily runs on Windows only"));
  if (!platform::is_elevated())
    throw Failure(Exit::denied, tr("--daily is for admins: run it from an elevated prompt"));
  const auto may_be_ended = platform::let_installer_end_us();

  const std::string folder = data_dir.empty() ? platform::data_folders().front() : typed_path(data_dir);
  const std::string result_file = join_path(folder, kDailyResultFile);
  const auto disk = platform::open_disk(Links::follow);
  std::string report_to;
  DailyRun run{.report = {.path = platform::own_program(),
                          .arguments = {"report", "--json", "--data-dir", folder},
                          .time_limit = std::chrono::minutes(45),
                          .keeps_admin_rights = true},  // until it has asked the service; then it gives them up itself
               .host = platform::host_name(),
               .now = {},
               .deliver =
                   [&](const std::string& text) {
                     report_to = installed_report_to();
                     return save_report(report_to, text);
                   },
               .wait_to_retry = [&](int failures) { return is_on_a_share(report_to) && wait_for_the_share(failures); }};
  wait_for_the_scan(run);
  have_the_service_check_health();  // now, because a driver that hangs will hang the report too
  run.now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  run.previous = parse_daily_result(peek_text(*disk, result_file, kLargestReport));
  platform::SystemRunner runner;
  DailyOutcome outcome = check_daily(runner, run);
  replace_file(*disk, result_file, daily_result_text(outcome.result));
  have_the_service_check_health();
  return outcome;
}

}  // namespace nvpe
