#include "notify/rules/checks.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/base/time.h"

namespace nvpe::notify {
namespace {

// Nothing also if the settings or audit mode allow no notice.
std::optional<Install> latest_install(const Session& session, const EnvironmentCheck& check) {
  const RecentInstalls recent = session.recent_installs();
  for (const Install& install : recent.installs) {
    if (equal_folded(install.environment, check.environment)) return install;
  }
  const bool are_notices_on = recent.may_warn_of_commit;
  if (check.was_postponed && are_notices_on) return Install{check.environment, 0, kQuietPeriod.count()};
  return std::nullopt;
}

Notice notice_of(FindingId id, const Message& summary, const std::string& environment, Date now) {
  return {.time = iso_time(now),
          .environment = environment,
          .id = std::string(kFindingIds.name(id)),
          .summary = summary.english(),
          .language = std::string(language_tag()),
          .shown = summary.text()};
}

// The notice has been recorded first, since one that cannot be recorded would come again and again.
void show_recorded(const Session& session, const NoticeStore& store, const Notice& notice,
                   const Notification& notification) {
  try {
    session.show(notification);
  } catch (const IoError&) {
    store.update([&](NoticeRecord& record) { record.remove(notice); });
    throw;
  }
}

}  // namespace

CheckOutcome check_environment(const Session& session, const NoticeStore& store, const EnvironmentCheck& check) {
  const std::string& path = check.environment;
  if (store.is_silenced()) return CheckOutcome::done;
  const std::optional<Install> install = latest_install(session, check);
  if (!install || !session.is_own_environment(path)) return CheckOutcome::done;
  if (!install->has_ended() || session.is_being_repaired(path)) return CheckOutcome::retry;
  if (!session.accepts_notifications()) return CheckOutcome::user_is_away;

  const Diagnosis diagnosis = session.diagnose(path);
  if (store.is_silenced()) return CheckOutcome::done;
  // A diagnosis from the middle of another install means nothing.
  const std::optional<Install> latest = latest_install(session, check);
  if (!latest || latest->stamp != install->stamp || session.is_being_repaired(path)) return CheckOutcome::retry;
  if (!session.accepts_notifications()) return CheckOutcome::user_is_away;

  const Date now = session.now();
  std::optional<Notice> notice;
  store.update([&](NoticeRecord& record) {
    if (diagnosis.is_complete) record.forget_fixed(path, diagnosis.findings);
    const Findings errors = record.new_errors(path, diagnosis.findings, now);
    if (errors.empty() || !record.allows_environment_notice(now)) return;
    notice = notice_of(errors.front().id, errors.front().summary, path, now);
    for (const Finding& error : errors) notice->errors.insert(key_of(error));
    notice->standing = notice->errors;
    record.add(*notice);
  });
  if (notice) show_recorded(session, store, *notice, error_notification(path, notice->shown));
  return CheckOutcome::done;
}

CheckOutcome check_memory(const Session& session, const NoticeStore& store) {
  const Date now = session.now();
  if (store.is_silenced() || !store.read().allows_memory_notice(now) || !session.recent_installs().may_warn_of_commit)
    return CheckOutcome::done;
  if (!session.accepts_notifications()) return CheckOutcome::user_is_away;
  const std::vector<RunningJob> jobs = session.python_jobs();
  const auto largest =
      std::ranges::find_if(jobs, [&](const RunningJob& job) { return job.top().user == session.user; });
  const std::optional<Commit> commit = session.read_commit();
  if (largest == jobs.end() || !commit || !has_reached(kHighCommitPercent, *commit)) return CheckOutcome::retry;

  const Notice notice =
      notice_of(FindingId::commit_limit, memory_summary(*largest, *commit), largest->environment(), now);
  bool is_allowed = false;
  store.update([&](NoticeRecord& record) {
    is_allowed = record.allows_memory_notice(now);
    if (is_allowed) record.add(notice);
  });
  if (is_allowed) show_recorded(session, store, notice, memory_notification(notice.shown));
  return CheckOutcome::done;
}

}  // namespace nvpe::notify
