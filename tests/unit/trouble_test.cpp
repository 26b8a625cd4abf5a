// Windows' own events. Those in tests/data/events are made up, in the shape that Windows renders.
#include "report/trouble.h"

#include <gtest/gtest.h>

#include "core/base/text.h"
#include "core/base/time.h"
#include "tests/commit_event.h"
#include "tests/crash_10_event.h"
#include "tests/crash_11_event.h"
#include "tests/reset_event.h"

namespace nvpe::testing {
namespace {

std::string event_at(const char* xml, std::string_view time) { return replaced(xml, "2026-03-04T09:30", time); }

LogExtract log_since(std::string_view time, std::vector<std::string> matches = {}) {
  const std::string other = replaced(kResetEvent, "4101", "6013");
  return {event_at(other.c_str(), time), event_at(other.c_str(), "2026-03-18T11:00"), std::move(matches)};
}

using LogExtracts = std::map<Trouble, LogExtract>;

std::vector<std::string> uptime_on(const std::vector<std::string>& days) {
  std::vector<std::string> events;
  events.reserve(days.size());
  for (const std::string& day : days)
    events.push_back(replaced(replaced(event_at(kResetEvent, day + "T12:00"), "4101", "6013"), "Display", "EventLog"));
  return events;
}

std::vector<std::string> uptime_every_week() {
  std::vector<std::string> days;
  days.reserve(30);
  for (int ago = 0; ago < 30; ++ago)
    days.push_back(iso_day(*parse_iso_time("2026-03-17T12:00Z") - std::chrono::weeks(ago)));
  return uptime_on(days);
}

// Each week's start, and its three counts.
std::string counted_weeks(const LogExtracts& logs, const std::vector<std::string>& uptime = uptime_every_week()) {
  std::vector<std::string> weeks;
  for (const TroubleWeek& week : trouble_by_week({logs, uptime}, *parse_iso_time("2026-03-18T12:00:00Z"))) {
    weeks.push_back(iso_day(week.start).substr(5));
    for (const auto& [trouble, name] : kTroubles.rows)
      weeks.back() += week.counts.contains(trouble) ? formatted(" {}", week.counts.at(trouble)) : " ?";
  }
  return joined(weeks, ", ");
}

TEST(WindowsEvents, ACrashNamesItsProcessAndModuleOnWindows10And11) {
  for (const char* xml : {kCrash10Event, kCrash11Event}) {
    const std::optional<RecordedCrash> crash = crash_in(parse_windows_event(xml).value());
    ASSERT_TRUE(crash);
    EXPECT_EQ(crash->process, 6700U);
    EXPECT_EQ(crash->program, "python.exe");
    EXPECT_EQ(crash->module_path, R"(D:\深度 R&D\Lib\site-packages\torch\lib\torch_cuda.dll)");
  }
}

TEST(WindowsEvents, NothingElseIsACrash) {
  const std::string short_one = replaced(replaced(kResetEvent, "Display", "Application Error"), "4101", "1000");
  for (const std::string& xml : {replaced(kCrash11Event, "Application Error", "Another Program"),
                                 replaced(kCrash11Event, ">1000<", ">1005<"), std::string(kCommitEvent), short_one})
    EXPECT_FALSE(crash_in(parse_windows_event(xml).value())) << xml;
  EXPECT_FALSE(parse_windows_event(std::string_view(kCrash11Event).substr(0, 600)));
  EXPECT_FALSE(parse_windows_event(""));
}

TEST(RecentDays, TheDriversOwnEventsCountAsOneResetUnlessTheyAreAboutAKernel) {
  const auto from_driver = [](std::string_view text) {
    const std::string event = replaced(kResetEvent, "<Data>nvlddmkm", formatted("<Data>{}", text));
    return event_at(replaced(replaced(event, "Display", "nvlddmkm"), "4101", "153").c_str(), "2026-03-17T10:00");
  };
  const auto weeks_with = [](std::vector<std::string> events) {
    return counted_weeks({{Trouble::driver_reset, log_since("2026-03-15T08:00", std::move(events))}});
  };
  EXPECT_EQ(weeks_with({from_driver("Error occurred on GPUID: 100")}), "03-16 ? ? 0");
  EXPECT_EQ(weeks_with({from_driver("Resetting TDR occurred on GPUID:100"),
                        from_driver("Restarting TDR occurred on GPUID:100")}),
            "03-16 ? ? 1");
}

TEST(RecentDays, ManyResetsInOneDayCountOnceAndOldOnesNotAtAll) {
  std::vector<std::string> resets;
  for (const char* time : {"2026-03-18T10:00", "2026-03-18T10:05", "2026-03-12T10:00", "2026-03-11T10:00"})
    resets.push_back(event_at(kResetEvent, time));
  const auto now = parse_iso_time("2026-03-18T12:00:00Z").value();
  const EventLogs logs{{{Trouble::driver_reset, log_since("2026-02-27T08:00", resets)}}};
  EXPECT_EQ(recent_days_with(Trouble::driver_reset, logs, now), 2U);
  EXPECT_EQ(recent_days_with(Trouble::python_crash, logs, now), std::nullopt);
}

TEST(TroubleByWeek, AWeekBeginsOnMondayAndOnlyPythonAndNvidiaCount) {
  const LogExtracts logs{
      {Trouble::commit_exhausted, log_since("2026-02-27T08:00", {kCommitEvent})},
      {Trouble::python_crash, log_since("2026-02-27T08:00", {event_at(kCrash11Event, "2026-03-09T00:00"),
                                                             event_at(kCrash10Event, "2026-03-08T23:59"),
                                                             replaced(kCrash11Event, "python.exe", "PythonW.EXE"),
                                                             replaced(kCrash11Event, "python.exe", "excel.exe")})},
      {Trouble::driver_reset, log_since("2026-02-27T08:00", {event_at(kResetEvent, "2026-03-17T10:00"),
                                                             replaced(kResetEvent, "nvlddmkm", "igfx")})}};
  EXPECT_EQ(counted_weeks(logs), "03-02 1 2 0, 03-09 0 1 0, 03-16 0 0 1");
}

TEST(TroubleByWeek, AMemoryShortageCountsOnceHoweverLongItLasts) {
  std::vector<std::string> events;
  for (const char* time : {"16T14:00", "16T00:14", "16T00:09", "16T00:04", "15T23:59", "15T23:54"})
    events.push_back(event_at(kCommitEvent, formatted("2026-03-{}", time)));
  EXPECT_EQ(counted_weeks({{Trouble::commit_exhausted, log_since("2026-03-05T08:00", events)}}),
            "03-09 1 ? ?, 03-16 1 ? ?");
}

TEST(TroubleByWeek, WhatALogDoesNotCoverIsUnknown) {
  EXPECT_EQ(counted_weeks({}), "");
  EXPECT_EQ(counted_weeks({{Trouble::driver_reset, log_since("2026-03-16T00:01")}}), "");
  EXPECT_EQ(counted_weeks({{Trouble::driver_reset, log_since("2026-03-01T08:00")},
                           {Trouble::python_crash, log_since("2026-03-03T08:00", {kCrash11Event})}}),
            "03-02 ? ? 0, 03-09 ? 0 0, 03-16 ? 0 0");

  LogExtract full = log_since("2026-03-01T08:00", {kResetEvent});
  full.newest = kResetEvent;
  EXPECT_EQ(counted_weeks({{Trouble::driver_reset, full}}), "03-02 ? ? 1, 03-09 ? ? ?, 03-16 ? ? ?");

  LogExtract flooded = log_since("2025-01-01T08:00", {kResetEvent});
  flooded.lacks_older_matches = true;
  EXPECT_EQ(counted_weeks({{Trouble::driver_reset, flooded}}), "03-09 ? ? 0, 03-16 ? ? 0");

  EXPECT_EQ(counted_weeks({{Trouble::driver_reset, log_since("2026-03-01T08:00", {"<Event>"})}}), "");
}

TEST(TroubleByWeek, AWeekInWhichTheMachineWasOffIsUnknown) {
  const LogExtracts logs{{Trouble::driver_reset, log_since("2026-02-15T08:00", {kResetEvent})}};
  EXPECT_EQ(counted_weeks(logs, uptime_on({"2026-02-22"})),
            "02-16 ? ? 0, 02-23 ? ? ?, 03-02 ? ? 1, 03-09 ? ? ?, 03-16 ? ? 0");
}

TEST(TroubleByWeek, ALongLogGivesHalfAYear) {
  const std::string weeks = counted_weeks({{Trouble::driver_reset, log_since("2020-01-01T08:00")}});
  EXPECT_EQ(split(weeks, ",").size(), 26U);
  EXPECT_TRUE(weeks.starts_with("09-22 ? ? 0")) << weeks;
}

}  // namespace
}  // namespace nvpe::testing
