#include "cli/notices/look.h"

#include <algorithm>

#include "cli/notices/own_environments.h"
#include "cli/notices/store.h"
#include "client/ask.h"
#include "client/examination.h"
#include "core/base/json.h"
#include "core/env/names.h"
#include "notify/rules/wording.h"
#include "platform/files.h"
#include "platform/machine.h"
#include "platform/notices.h"
#include "platform/processes.h"
#include "protocol/json.h"

namespace nvpe::cli {
namespace {

using notify::Look;

// Nothing also where the settings or audit mode want no notice.
std::optional<Install> install_in(const std::string& path) {
  for (const Install& install : parse_installs(ask({Command::installs})).installs) {
    if (equal_folded(install.environment, path)) return install;
  }
  return std::nullopt;
}

bool is_being_repaired(const std::string& path) {
  return platform::is_open(join_path(join_path(path, kRepairFolderName), "lock")).value_or(false);
}

notify::Notice notice_of(const Findings& errors, const std::string& path, std::string shown) {
  const Finding& first = errors.front();
  notify::Notice notice{.time = iso_time(std::chrono::system_clock::now()),
                        .environment = path,
                        .id = std::string(kFindingIds.name(first.id)),
                        .summary = first.summary.english(),
                        .language = std::string(language_tag()),
                        .shown = std::move(shown)};
  for (const Finding& error : errors) notice.errors.insert(notify::key_of(error));
  notice.standing = notice.errors;
  return notice;
}

}  // namespace

Look look_at_environment(const std::string& path, const CommonOptions& options) {
  if (are_notices_silenced()) return Look::done;
  const std::optional<Install> install = install_in(path);
  if (!install || !is_own_environment(path)) return Look::done;
  if (!install->has_ended() || is_being_repaired(path)) return Look::again_later;

  const Diagnosis diagnosis = Examination({options.data_dir, path}).diagnose();
  const notify::Date now = std::chrono::system_clock::now();
  const Findings errors = read_notices().new_errors(path, diagnosis.findings, now);
  std::optional<notify::Notice> notice;
  if (!errors.empty()) notice = notice_of(errors, path, errors.front().summary);
  if (are_notices_silenced()) return Look::done;
  // What was read in the middle of another install means nothing.
  const std::optional<Install> since = install_in(path);
  if (!since || since->stamp != install->stamp || is_being_repaired(path)) return Look::again_later;

  // It is recorded first, since a notice that cannot be recorded would come again and again.
  change_notices([&](notify::NoticeRecord& record) {
    if (diagnosis.is_complete) record.forget_cured(path, diagnosis.findings);
    if (!record.may_tell_of_environment(now) || record.new_errors(path, errors, now).empty()) notice.reset();
    if (notice) record.add(*notice);
  });
  if (notice) {
    const notify::Notification notification = notify::notification_of_error(path, notice->shown);
    platform::show_notification(notification.title, notification.text, {"menu", path});
  }
  return Look::done;
}

Look look_at_commit() {
  const notify::Date now = std::chrono::system_clock::now();
  if (are_notices_silenced() || !read_notices().may_tell_of_commit(now)) return Look::done;
  if (!parse_installs(ask({Command::installs})).may_warn_of_commit) return Look::done;
  const std::vector<RunningJob> jobs = jobs_of(platform::measure_processes(&RunningProcess::is_python));
  const std::string user = platform::own_account_name();
  const auto largest = std::ranges::find_if(jobs, [&](const RunningJob& job) { return job.top().user == user; });
  const std::optional<Commit> commit = platform::read_commit();
  if (largest == jobs.end() || !commit || !notify::has_reached(notify::kShortCommitPercent, *commit))
    return Look::again_later;

  const auto summary_in = [&](Language wanted) {
    const InLanguage chosen(wanted);
    return notify::commit_summary(*largest, *commit);
  };
  std::optional notice = notify::Notice{.time = iso_time(now),
                                        .environment = largest->environment(),
                                        .id = std::string(kFindingIds.name(FindingId::commit_limit)),
                                        .summary = summary_in(Language::english),
                                        .language = std::string(language_tag()),
                                        .shown = summary_in(language())};
  change_notices([&](notify::NoticeRecord& record) {
    if (!record.may_tell_of_commit(now)) return notice.reset();
    record.add(*notice);
  });
  if (notice) {
    const notify::Notification notification = notify::notification_of_commit(notice->shown);
    platform::show_notification(notification.title, notification.text, {"menu", "--top"});
  }
  return Look::done;
}

}  // namespace nvpe::cli
