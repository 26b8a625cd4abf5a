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

namespace nvpe {
namespace {

// A run that was missed starts soon after the boot, when the service may not know every environment yet.
void wait_for_the_scan() {
  const Time deadline = Clock::now() + std::chrono::minutes(45);
  Progress progress;
  try {
    for (Status status = parse_status(ask({Command::status}));
         status.scanning && !status.paused && Clock::now() < deadline; status = parse_status(ask({Command::status}))) {
      progress.show(tr("Waiting for the service's scan..."));
      std::this_thread::sleep_for(std::chrono::seconds(5));
    }
  } catch (const Failure&) {
    return;  // the report says so
  }
}

void save_to_report_to(const std::string& text) {
  const std::string folder = installed_settings().settings.report_to;
  if (folder.empty()) return;
  const Sid own_account = platform::read_machine().own_account;
  if (folder.starts_with(R"(\\)")) {
    // The machine could not replace a file that an admin had created on the share.
    if (own_account != Sid::system()) {
      return warn(tr("only the scheduled task saves the report to {folder}. To start it, run: {command}",
                     {{"folder", folder}, {"command", shell_command(command_to_check_again())}}));
    }
  } else if (const auto writers = writers_of(*platform::caller_disks(), folder, own_account);
             writers != Writers::admins) {
    // A user could turn the file's name into a link, and so choose what SYSTEM overwrites.
    throw IoError(Fault::denied, "write", folder,
                  writers ? tr("users can change it, or a folder above it") : tr("it is missing, or is a link"));
  }
  replace_file(*platform::open_disk(Links::follow), join_path(folder, platform::host_name() + ".json"), text);
}

}  // namespace

DailyOutcome run_daily_check(const std::string& data_dir) {
  if (!platform::kHasService) throw Failure(Exit::unreachable, tr("--daily runs on Windows only"));
  if (!platform::is_elevated())
    throw Failure(Exit::denied, tr("--daily is for admins: run it from an elevated prompt"));
  const auto may_be_ended = platform::let_installer_end_us();
  wait_for_the_scan();

  const std::string folder = data_dir.empty() ? platform::data_folders().front() : typed_path(data_dir);
  const Program report{.path = platform::own_program(),
                       .arguments = {"report", "--json", "--data-dir", folder},
                       .time_limit = std::chrono::minutes(45),
                       .keeps_admin_rights = true};  // until it has asked the service; then it gives them up itself
  platform::SystemRunner runner;
  DailyOutcome outcome = check_daily(
      runner, {report, platform::host_name(),
               std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()), save_to_report_to});
  if (!outcome.result) return outcome;
  replace_file(*platform::open_disk(Links::follow), join_path(folder, kDailyResultFile),
               daily_result_text(*outcome.result));
  ask({Command::health});
  return outcome;
}

}  // namespace nvpe
