#include "report/trouble.h"

#include <algorithm>
#include <set>

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/base/time.h"

namespace nvpe {
namespace {

using std::chrono::sys_seconds;

bool is_trouble(Trouble trouble, const WindowsEvent& event) {
  // The same id also stands for a fault in a user's kernel. Only this untranslated field tells the two apart.
  const auto tells_of_reset = [](const std::string& field) { return contains(field, "TDR occurred"); };
  if (trouble == Trouble::driver_reset && kNvidiaErrorEvent.includes(event))
    return std::ranges::any_of(event.data, tells_of_reset);
  if (!kTroubleEvents.name(trouble).includes(event)) return false;
  if (trouble == Trouble::python_crash) {
    const std::optional<RecordedCrash> crash = crash_in(event);
    return crash && glob_matches("python*.exe", crash->program);
  }
  // The drivers of integrated graphics log the same event.
  if (trouble == Trouble::driver_reset)
    return !event.data.empty() && starts_with_folded(trimmed(event.data.front()), "nvlddmkm");
  return true;
}

std::optional<sys_seconds> time_of_event(const std::optional<WindowsEvent>& event) {
  return event ? parse_iso_time(event->time) : std::nullopt;
}

std::vector<sys_seconds> starts_of_bursts(const std::vector<sys_seconds>& times, std::chrono::seconds longest_pause) {
  std::vector<sys_seconds> starts;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (i == 0 || times[i] - times[i - 1] > longest_pause) starts.push_back(times[i]);
  }
  return starts;
}

struct TroubleRecord {
  sys_seconds from;
  sys_seconds until;
  std::vector<sys_seconds> times{};
};

std::optional<TroubleRecord> trouble_record(Trouble trouble, const LogExtract& log) {
  const std::optional<sys_seconds> from = time_of_event(parse_windows_event(log.oldest));
  const std::optional<sys_seconds> until = time_of_event(parse_windows_event(log.newest));
  if (!from || !until) return std::nullopt;
  TroubleRecord record{*from, *until};
  sys_seconds oldest_match = *until;
  for (const std::string& xml : log.matches) {
    const std::optional<WindowsEvent> event = parse_windows_event(xml);
    const std::optional<sys_seconds> time = time_of_event(event);
    if (!time) return std::nullopt;  // it could belong to any week
    oldest_match = std::min(oldest_match, *time);
    if (is_trouble(trouble, *event)) record.times.push_back(*time);
  }
  if (log.lacks_older_matches) record.from = std::max(record.from, oldest_match);
  std::ranges::sort(record.times);
  // Windows repeats its event about every 5 minutes while memory is low.
  if (trouble == Trouble::commit_exhausted) record.times = starts_of_bursts(record.times, std::chrono::minutes(15));
  if (trouble == Trouble::driver_reset) record.times = starts_of_bursts(record.times, std::chrono::seconds(10));
  return record;
}

}  // namespace

std::string EventKind::condition() const { return formatted("Provider[@Name='{}'] and EventID={}", provider, id); }

std::string EventKind::query() const { return formatted("*[System[{}]]", condition()); }

std::string query_for(Trouble trouble) {
  const EventKind kind = kTroubleEvents.name(trouble);
  if (trouble != Trouble::driver_reset) return kind.query();
  return formatted("*[System[({}) or ({})]]", kind.condition(), kNvidiaErrorEvent.condition());
}

bool TroubleWeek::has_trouble() const {
  return std::ranges::any_of(counts, [](const auto& count) { return count.second > 0; });
}

std::chrono::sys_days start_of_week(sys_seconds time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  return day - (std::chrono::weekday(day) - std::chrono::Monday);
}

std::optional<std::uint64_t> recent_days_with(Trouble trouble, const EventLogs& logs, sys_seconds now) {
  const auto log = logs.troubles.find(trouble);
  const auto record = log == logs.troubles.end() ? std::nullopt : trouble_record(trouble, log->second);
  if (!record) return std::nullopt;
  std::set<std::chrono::days> days_ago;
  for (const sys_seconds time : record->times) {
    if (time <= now && now - time < std::chrono::weeks(1))
      days_ago.insert(std::chrono::floor<std::chrono::days>(now - time));
  }
  return days_ago.size();
}

std::vector<TroubleWeek> trouble_by_week(const EventLogs& logs, sys_seconds now) {
  std::vector<TroubleWeek> weeks;
  for (int ago = kWeeksOfTrouble - 1; ago >= 0; --ago) weeks.push_back({start_of_week(now) - std::chrono::weeks(ago)});
  for (const auto& [trouble, log] : logs.troubles) {
    const std::optional<TroubleRecord> record = trouble_record(trouble, log);
    if (!record) continue;
    for (TroubleWeek& week : weeks) {
      // A full log can be configured to discard new events.
      if (week.start < record->from || week.start > record->until) continue;
      week.counts[trouble] = std::ranges::count(record->times, week.start, start_of_week);
    }
  }
  // A machine that was off had no chance to fail, so its zeros would flatter the averages.
  std::set<std::chrono::sys_days> weeks_running{start_of_week(now)};
  for (const std::string& xml : logs.uptime_events) {
    if (const auto time = time_of_event(parse_windows_event(xml))) weeks_running.insert(start_of_week(*time));
  }
  for (TroubleWeek& week : weeks) {
    if (!week.has_trouble() && !weeks_running.contains(week.start)) week.counts.clear();
  }
  weeks.erase(weeks.begin(), std::ranges::find_if(weeks, [](const TroubleWeek& week) { return !week.counts.empty(); }));
  return weeks;
}

}  // namespace nvpe
