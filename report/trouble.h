// Weekly counts of the failures that nvpe should make rare, from Windows' event logs.
#pragma once

#include <array>
#include <chrono>
#include <map>

#include "core/base/name_table.h"
#include "core/machine/windows_events.h"

namespace nvpe {

constexpr int kWeeksOfTrouble = 26;

enum class Trouble { commit_exhausted, python_crash, driver_reset };
inline constexpr NameTable<Trouble, 3> kTroubles{{{{Trouble::commit_exhausted, "commit_exhausted"},
                                                   {Trouble::python_crash, "python_crashes"},
                                                   {Trouble::driver_reset, "driver_resets"}}}};

struct EventKind {
  const char* log;
  std::string_view provider;
  int id;

  std::string condition() const;
  std::string query() const;
  bool includes(const WindowsEvent& event) const { return event.provider == provider && event.id == id; }
};

inline constexpr NameTable<Trouble, 3, EventKind> kTroubleEvents{
    {{{Trouble::commit_exhausted, {"System", "Microsoft-Windows-Resource-Exhaustion-Detector", 2004}},
      {Trouble::python_crash, {"Application", "Application Error", 1000}},
      {Trouble::driver_reset, {"System", "Display", 4101}}}}};

// Current drivers also log a reset themselves, in several steps.
inline constexpr EventKind kNvidiaErrorEvent{"System", "nvlddmkm", 153};

// For all the events that may show it.
std::string query_for(Trouble trouble);

// Windows logs its uptime at startup and once a day.
inline constexpr EventKind kUptimeEvent{"System", "EventLog", 6013};

// Events as XML.
struct LogExtract {
  // The log's first and last events of any kind, which show the time that it covers.
  std::string oldest;
  std::string newest;
  std::vector<std::string> matches;
  bool lacks_older_matches = false;
};

struct EventLogs {
  std::map<Trouble, LogExtract> troubles{};  // a log that could not be read is absent
  std::vector<std::string> uptime_events{};
};

struct TroubleWeek {
  std::chrono::sys_days start;                // a Monday, in UTC
  std::map<Trouble, std::uint64_t> counts{};  // only those that are known

  bool has_trouble() const;
};

std::chrono::sys_days start_of_week(std::chrono::sys_seconds time);

// From the first week with a known count to the current week. A count is known only if its log reaches back to the
// start of the week, and an event shows that the machine was running during that week.
std::vector<TroubleWeek> trouble_by_week(const EventLogs& logs, std::chrono::sys_seconds now);

// On how many of the last seven days it happened. Nothing if its log cannot be read.
std::optional<std::uint64_t> recent_days_with(Trouble trouble, const EventLogs& logs, std::chrono::sys_seconds now);

}  // namespace nvpe
