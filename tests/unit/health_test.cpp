// The machine's faults, and how the service keeps and announces them.
#include "core/machine/health.h"

#include <fstream>

#include "core/base/json.h"
#include "protocol/json.h"
#include "report/daily.h"
#include "report/service_status.h"
#include "service/engine/metrics.h"
#include "tests/support/engine_fixture.h"

namespace nvpe::testing {
namespace {

constexpr std::uint64_t gigabytes(std::uint64_t count) { return count << 30; }

MachineState sound_machine() {
  return {.cards = {{"RTX 3060"}},
          .answering_gpus = 1,
          .page_file = PageFile{true, true, {gigabytes(16), gigabytes(18), 0, gigabytes(48), gigabytes(99)}},
          .cpp_runtime = {14, 44}};
}

HealthProblems problems_after(const std::function<void(MachineState&)>& change) {
  MachineState machine = sound_machine();
  change(machine);
  return machine_problems(machine);
}

std::string ids_of(const HealthProblems& problems) {
  std::vector<std::string> ids;
  for (const HealthProblem& problem : problems) ids.push_back(problem.id + (problem.is_error ? "" : "?"));
  return joined(ids, " ");
}

TEST(MachineProblems, ADeadDriverIsToldFromAMachineWithoutACard) {
  EXPECT_EQ(ids_of(problems_after([](MachineState&) {})), "");
  EXPECT_EQ(ids_of(machine_problems({})), "");
  EXPECT_EQ(ids_of(problems_after([](MachineState& machine) { machine.answering_gpus = 0; })), "driver-not-working");
  EXPECT_EQ(ids_of(problems_after([](MachineState& machine) { machine.cards.push_back({"RTX 4090"}); })),
            "driver-not-working");
  EXPECT_EQ(problems_after([](MachineState& machine) { machine.cards[0].problem_code = 43; }).at(0).detail,
            "RTX 3060, Code 43");
  EXPECT_EQ(ids_of(machine_problems({.is_device_list_unreadable = true})), "not-checked");
  EXPECT_EQ(ids_of(problems_after([](MachineState& machine) { machine.driver_reset_days = 2; })), "");
  EXPECT_EQ(ids_of(problems_after([](MachineState& machine) { machine.driver_reset_days = 3; })), "driver-not-working");
}

TEST(MachineProblems, AnAbsentOrDisabledCardCountsOnlyIfNoOtherWorks) {
  for (const std::uint32_t code : {NvidiaCard::kNotConnected, NvidiaCard::kDisabled}) {
    EXPECT_TRUE(driver_problem({{"RTX 3060", code}}, 0)) << code;
    EXPECT_FALSE(driver_problem({{"GT 710", code}, {"RTX 3060"}}, 1)) << code;
    EXPECT_TRUE(driver_problem({{"GT 710", code}, {"RTX 3060"}}, 0)) << code;
  }
}

TEST(MachineProblems, OnlyNvidiasDisplayControllersAreCards) {
  EXPECT_TRUE(is_nvidia_card({R"(PCI\VEN_10DE&DEV_2504&SUBSYS_39761462)", R"(PCI\VEN_10DE&DEV_2504&CC_030000)"}));
  EXPECT_TRUE(is_nvidia_card({R"(PCI\VEN_10DE&DEV_20B5&CC_0302)"}));
  EXPECT_FALSE(is_nvidia_card({R"(PCI\VEN_10DE&DEV_228E&CC_0403)"}));
  EXPECT_FALSE(is_nvidia_card({R"(PCI\VEN_8086&DEV_4680&CC_0300)"}));
}

TEST(MachineProblems, EachCauseOfASmallPageFileHasItsOwnFix) {
  const auto advice_with = [](const PageFile& page_file) {
    const HealthProblems problems = machine_problems({.page_file = page_file});
    return problems.empty() ? "" : problems.at(0).advice().english();
  };
  const std::uint64_t ram = gigabytes(16);
  EXPECT_CONTAINS(advice_with({false, false, {ram, ram, 0, 0, 0}}), "PagingFiles");
  EXPECT_CONTAINS(advice_with({false, true, {ram, ram, 0, gigabytes(48), gigabytes(99)}}), "then restart");
  EXPECT_CONTAINS(advice_with({true, false, {ram, gigabytes(18), 0, gigabytes(2), gigabytes(99)}}), "PagingFiles");
  EXPECT_CONTAINS(advice_with({true, true, {ram, gigabytes(18), 0, gigabytes(48), gigabytes(1)}}), "free 8 GB");
  EXPECT_CONTAINS(advice_with({true, true, {ram, gigabytes(18), 0, gigabytes(48), 0}}), "restart");
  EXPECT_CONTAINS(advice_with({true, true, {ram, gigabytes(18), 0, gigabytes(7), gigabytes(20)}}), "8192 MB");
  EXPECT_EQ(advice_with({true, false, {gigabytes(128), gigabytes(130), 0, gigabytes(2), gigabytes(99)}}), "");
  EXPECT_TRUE(is_page_file_managed({R"(?:\pagefile.sys)"}) && is_page_file_managed({R"(C:\pagefile.sys 0 0)"}));
  EXPECT_FALSE(is_page_file_managed({R"(C:\pagefile.sys 16 2048)"}) || is_page_file_managed({}));
}

TEST(MachineProblems, TheRuntimeMustBePresentAndRecent) {
  EXPECT_EQ(ids_of(machine_problems({.cpp_runtime = {14, 39, 33519}})), "runtime-too-old");
  EXPECT_EQ(ids_of(machine_problems({.lacks_cpp_runtime = true})), "runtime-too-old");
  EXPECT_EQ(ids_of(machine_problems({.cpp_runtime = {14, 40, 33810}})), "");
}

struct HealthTest : EngineFixture {
  const std::string course = R"(D:\env\course)";
  const HealthProblem broken{"dll-missing", "torch cannot be imported.", "", "Run:", "nvpectl doctor", course};
  std::chrono::sys_seconds date = parse_iso_time("2026-03-18T12:00:00Z").value();
  MachineState hardware = sound_machine();
  std::optional<SavedState> saved;
  std::optional<HealthKeeper> keeper;

  HealthTest() {
    settings.discover = true;
    disk.make_folder(join_path(kData, "state"));
    disk.put(join_path(course, "pyvenv.cfg"), "");
    start();
    restart_keeper();
  }

  void restart_keeper() {
    saved.emplace(disk, kData);
    keeper.emplace(disk, kData, *saved, reporter,
                   [this](const std::string& path) { return audience_of_environment(*engine, path); });
  }

  void put_release_3_state(const std::string& name) {
    std::ifstream file("tests/data/v3/state/" + name);
    disk.put(join_path(kData, "state/" + name), std::string(std::istreambuf_iterator<char>(file), {}));
  }

  void check_daily(const HealthProblems& problems, const std::vector<std::string>& shared = {}) {
    disk.put(join_path(kData, kDailyResultFile), daily_result_text({date, 0, problems, shared}));
    pass(0h);
  }

  void pass(std::chrono::minutes time, bool is_driver_starting = false) {
    now += time;
    date += time;
    keeper->read_daily_result();
    keeper->update(hardware, is_driver_starting, now, date);
  }

  void stay_awake(std::chrono::minutes time) {
    for (; time > 0min; time -= 5min) pass(5min);
  }

  Status seen_by(const Caller& caller = kAdmin) const {
    return status_for(caller, *engine, {.problems = {}, .health = keeper->health()});
  }
  bool is_healthy() const { return verdict_on(seen_by()).is_healthy(); }

  std::vector<int> health_events() const {
    std::vector<int> ids;
    for (const Event& event : events) {
      if (const int id = static_cast<int>(event.id); id == 205 || id == 308 || id == 309) ids.push_back(id);
    }
    return ids;
  }
};

TEST_F(HealthTest, StatusEventsAndMetricsAgreeAndAnEventNeedsAChange) {
  hardware.answering_gpus = 0;
  check_daily({broken});
  EXPECT_EQ(ids_of(seen_by().health), "driver-not-working dll-missing");
  EXPECT_EQ(verdict_on(seen_by()).problems.size(), 2U);
  for (const char* line : {R"({id="driver-not-working"} 1)", R"({id="dll-missing"} 1)", R"({id="runtime-too-old"} 0)"})
    EXPECT_CONTAINS(metrics_text(seen_by(), {}), line);

  restart_keeper();
  pass(24h, true);
  check_daily({broken});
  EXPECT_EQ(health_events(), (std::vector{308, 309}));

  hardware.answering_gpus = 1;
  check_daily({});
  EXPECT_EQ(health_events(), (std::vector{308, 309, 205, 205}));
  EXPECT_TRUE(is_healthy());
}

TEST_F(HealthTest, ADriverThatIsStillStartingIsNoFault) {
  check_daily({});
  hardware.answering_gpus = 0;
  pass(0h, true);
  EXPECT_TRUE(is_healthy() && health_events().empty());
  EXPECT_CONTAINS(brief_status(seen_by()), "unknown");
  pass(0h);
  EXPECT_FALSE(is_healthy());
}

TEST_F(HealthTest, AStaleResultIsUnknownAndNeedsAnAdminOnceTheTaskHasHadTimeToCatchUp) {
  pass(0h);
  EXPECT_EQ(ids_of(seen_by().health), "not-checked?");
  EXPECT_CONTAINS(brief_status(seen_by()), "unknown");
  check_daily({});
  pass(49h);
  EXPECT_EQ(ids_of(seen_by().health), "not-checked?");
  EXPECT_TRUE(is_healthy() && health_events().empty());
  pass(24h);  // asleep
  EXPECT_TRUE(is_healthy());
  stay_awake(2h);
  EXPECT_EQ(verdict_on(seen_by()).result(), Verdict::Result::incomplete);
  restart_keeper();
  pass(1h);
  EXPECT_FALSE(is_healthy());
  EXPECT_EQ(health_events(), std::vector{308});
}

TEST_F(HealthTest, TheTimeToCatchUpAddsUpOverRestarts) {
  for (int lesson = 0; lesson < 2; ++lesson) {
    restart_keeper();
    pass(24h);
    EXPECT_TRUE(is_healthy());
    stay_awake(1h);
  }
  EXPECT_FALSE(is_healthy());
  check_daily({});
  restart_keeper();
  pass(49h);
  EXPECT_TRUE(is_healthy());
}

TEST_F(HealthTest, AProblemThatWasNotLookedForIsNotResolved) {
  hardware.answering_gpus = 0;
  check_daily({broken});
  hardware.cards.clear();
  hardware.is_device_list_unreadable = true;
  check_daily({{"not-checked", "The scan had not ended."}});
  check_daily({{.id = "not-checked", .summary = "Out of time.", .environment = course}});
  EXPECT_EQ(health_events(), (std::vector{308, 309, 308, 309}));
  hardware = sound_machine();
  check_daily({});
  EXPECT_EQ(std::ranges::count(health_events(), 205), 4);
}

TEST_F(HealthTest, AWarningRaisesNoEventAndAFailedChecksReasonOutlastsTheResult) {
  check_daily({{.id = "not-checked", .summary = "PATH has a share.", .is_error = false}});
  pass(49h);
  EXPECT_TRUE(is_healthy() && health_events().empty());
  check_daily({{"not-checked", "It crashed."}});
  pass(49h);
  EXPECT_CONTAINS(brief_status(seen_by()), "It crashed.");
}

TEST_F(HealthTest, AnErrorThatGoesStaleIsNeitherResolvedNorHealthy) {
  check_daily({broken});
  pass(49h);
  EXPECT_EQ(ids_of(seen_by().health), "not-checked");
  check_daily({broken});
  EXPECT_EQ(health_events(), std::vector{309});
}

TEST_F(HealthTest, AResultFromTheFutureOrADamagedOneIsNotBelieved) {
  disk.put(join_path(kData, kDailyResultFile), daily_result_text({date + 24h * 30}));
  pass(0h);
  EXPECT_EQ(ids_of(seen_by().health), "not-checked?");
  check_daily({broken});
  disk.put(join_path(kData, kDailyResultFile), "{");
  pass(0h);
  EXPECT_EQ(ids_of(seen_by().health), "dll-missing");
}

TEST_F(HealthTest, APrivateEnvironmentsProblemIsHiddenFromUsersAndTheEventLog) {
  HealthProblem hidden = broken;
  hidden.environment = R"(D:\secret)";
  check_daily({broken, hidden});
  EXPECT_EQ(seen_by({false, {kAna}}).health, HealthProblems{broken});
  for (const std::string& text : event_log_strings(events.back())) EXPECT_FALSE(contains(text, "secret")) << text;
}

TEST_F(HealthTest, OnlyFilesThatNeedAnAdminChangeTheVerdict) {
  check_daily({});
  for (int i = 0; i < 60; ++i) disk.put(formatted(R"(D:\env\a{}.dll)", i), make_dll({.is_signed = true}));
  disk.put(R"(D:\env\busy.dll)", make_dll()).is_loaded = true;
  for (const char* students : {R"(C:\Users\ana\v)", R"(D:\dev\v)"}) {
    disk.put(join_path(students, "pyvenv.cfg"), "");
    disk.put(join_path(students, "Lib/site-packages/bad.dll"), "bad");
  }
  engine->rescan(now);
  run_for(2min);
  ASSERT_EQ(seen_by().counts.of(State::invalid), 2U);
  EXPECT_TRUE(is_healthy());

  check_daily({}, {R"(D:\dev\v)"});
  EXPECT_CONTAINS(brief_status(seen_by()), R"(1 problem: D:\dev\v\Lib\site-packages\bad.dll)");
  disk.put(R"(D:\env\z.dll)", "bad");
  engine->rescan(now);
  run_for(2min);
  EXPECT_EQ(verdict_on(seen_by()).problems.size(), 2U);
}

TEST_F(HealthTest, AnAdminsOwnRestoreLeavesNothingToDo) {
  disk.put(kDll, make_dll());
  changed(kDll);
  ASSERT_EQ(state(), "patched");
  restore();
  changed(kDll);
  ASSERT_EQ(state(), "skipped");
  EXPECT_TRUE(is_healthy());
  settings.mode = Mode::restore;
  reconfigure();
  run_for(1min);
  EXPECT_TRUE(is_healthy());
}

TEST_F(HealthTest, TheBriefStatusIsOneShortLineOfWholeCharacters) {
  HealthProblem wordy = broken;
  wordy.summary = "two\nlines";
  for (int i = 0; i < 200; ++i) wordy.summary += "深";
  check_daily({wordy});
  const std::string line = brief_status(seen_by());
  EXPECT_TRUE(line.size() <= 300 && is_valid_utf8(line) && !contains(line, "\n")) << line;
}

TEST_F(HealthTest, AServiceThatStartedWithoutValidSettingsKnowsNoEnvironment) {
  const HostState host{.problems = {"nvpe.toml line 1: unknown value."}};
  EXPECT_EQ(gap_in(status_for(kAdmin, Reconciler(reporter, {}, {}, {}), host)), ServiceGap::not_covering);
  run_for(3s);
  EXPECT_EQ(gap_in(status_for(kAdmin, *engine, host)), std::nullopt);
}

TEST_F(HealthTest, EventsOutlastARestartWithTheirNumbersAndAudiences) {
  reporter.emit({EventId::patched, "ana's", Audience::account(kAna), {"v", 2, 3, "signed"}});
  reporter.emit({EventId::failed, "admins'", Audience::admins()});
  saved->remember(reporter.recent());
  Reporter later(*this, SavedState(disk, kData).read_events());
  for (const Caller& caller : {kAdmin, Caller{false, {kAna}}, Caller{false, {kBo}}})
    EXPECT_EQ(json_of(events_for(caller, later, 0)), json_of(events_for(caller, reporter, 0)));
  later.emit({EventId::started, "again"});
  EXPECT_EQ(later.recent().back().number, reporter.recent().back().number + 1);
}

TEST_F(HealthTest, TheOverdueTimeThatRelease3StoredStillCounts) {
  put_release_3_state("overdue-minutes.txt");
  restart_keeper();
  pass(0h);
  EXPECT_TRUE(is_healthy());
  stay_awake(1h);
  EXPECT_FALSE(is_healthy());
}

TEST_F(HealthTest, WhatRelease3StoredStillOpens) {
  for (const char* name : {"health.json", "announced.json", "events.json"}) put_release_3_state(name);
  const DailyResult result = parse_daily_result(disk.text(join_path(kData, kDailyResultFile))).value();
  date = result.time;
  hardware.answering_gpus = 0;
  hardware.page_file = PageFile{};
  restart_keeper();
  pass(0h);
  EXPECT_EQ(ids_of(seen_by().health), "driver-not-working page-file-too-small module-missing");
  EXPECT_TRUE(health_events().empty());
  EXPECT_EQ(saved->read_events().at(0).event.id, EventId::started);
}

}  // namespace
}  // namespace nvpe::testing
