// Saved reports, merged.
#include "report/merge.h"

#include <gtest/gtest.h>

#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "report/roster.h"
#include "report/tasks.h"
#include "report/trouble_totals.h"
#include "tests/support/fake_disk.h"

namespace nvpe::testing {
namespace {

struct MergeTest : ::testing::Test {
  const std::string share = R"(S:\reports)";
  const std::chrono::sys_seconds now = parse_iso_time("2026-03-18T12:00:00Z").value();
  FakeDisk disk;

  // As release 2.0.0 wrote it.
  void save(const std::string& file, const std::string& host, int hours_ago, const Json& fields = Json::object()) {
    Json json{{"schema", 1},
              {"host", host},
              {"time", iso_time(now - std::chrono::hours(hours_ago))},
              {"environments", Json::array()}};
    json.update(fields);
    disk.put(join_path(share, file), json_text(json));
  }

  static Json with_finding(const Json& environment_fields, const Json& finding) {
    Json environment{{"path", R"(D:\course)"}, {"saved_bytes", 0}, {"writable_bytes", 0}};
    environment["findings"] = Json::array({finding});
    environment.update(environment_fields);
    return {{"environments", Json::array({environment})}};
  }

  Fleet fleet() { return merge_reports(disk, {share}, std::nullopt, now); }
  std::string counted_file() { return std::string(relative_to(share, fleet().machines.at(0).file).value()); }
  bool is_healthy() { return fleet().verdict().is_healthy(); }
};

TEST_F(MergeTest, AnotherMachinesNewerFileDoesNotSupersedeAReport) {
  save("LAB-1.json", "LAB-1", 72);
  for (const char* other : {"LAB-2.json", "LAB-12.json", "LAB-1-new.json", "LAB-1.campus.json"}) {
    save(other, "lab-1", 0);
    EXPECT_EQ(counted_file(), "LAB-1.json") << other;
    EXPECT_FALSE(is_healthy()) << other;
    disk.remove(join_path(share, other));
  }
  EXPECT_TRUE(is_healthy());
}

TEST_F(MergeTest, AFileMayBeNamedByTheNetbiosNameOrWithoutTheDomain) {
  save("GPU-WORKSTATION.json", "gpu-workstation-01.campus.example", 72);
  save("z.json", "gpu-workstation-01.campus.example", 0);
  EXPECT_EQ(counted_file(), "GPU-WORKSTATION.json");
}

TEST_F(MergeTest, FilesWithUnrelatedNamesMayComeFromClones) {
  save("asset-17.json", "LAB-1", 72);
  save("asset-18.json", "LAB-1", 0);
  EXPECT_EQ(counted_file(), "asset-18.json");
  EXPECT_FALSE(is_healthy());
}

TEST_F(MergeTest, AnArchiveGivesTheNewestReportAndTheEarliestFirstPatch) {
  for (const auto& [older, newer] : {std::pair{R"(0315\LAB-1.json)", R"(0318\LAB-1.json)"},
                                     {"LAB-1_0315.json", "LAB-1_0318.json"},
                                     {"0315-LAB-1.json", "LAB-1.json"}}) {
    save(older, "LAB-1", 72, {{"first_patch", "2026-01-05T00:00:00Z"}});
    save(newer, "LAB-1", 0, {{"first_patch", "2026-02-20T00:00:00Z"}});
    EXPECT_EQ(counted_file(), newer);
    EXPECT_TRUE(is_healthy()) << newer;
    EXPECT_EQ(fleet_json(fleet())["machines"][0]["first_patch"], "2026-01-05T00:00:00Z");
    for (const char* file : {older, newer}) disk.remove(join_path(share, file));
  }
}

TEST_F(MergeTest, AnotherMachinesFileCannotMoveTheFirstPatch) {
  save("LAB-1.json", "LAB-1", 0, {{"first_patch", "2026-02-20T00:00:00Z"}});
  save("LAB-2.json", "LAB-1", 72, {{"first_patch", "2020-01-01T00:00:00Z"}});
  EXPECT_EQ(fleet_json(fleet())["machines"][0]["first_patch"], "2026-02-20T00:00:00Z");
}

TEST_F(MergeTest, EveryMachineThatNeedsAttentionChangesTheVerdict) {
  const Json short_of_memory = Json::array({{{"start", "2026-03-16"}, {"commit_exhausted", 1}}});
  for (const Json& fields : {Json{{"machine", {{"page_file_bytes", 0}}}}, Json{{"weeks", short_of_memory}},
                             Json{{"time", "2026-03-10T00:00:00Z"}}, Json{{"error", "unreachable"}}}) {
    save("LAB-1.json", "LAB-1", 0, fields);
    EXPECT_FALSE(is_healthy()) << fields;
    EXPECT_EQ(fleet_json(fleet())["machines"][0]["needs_attention"], true) << fields;
  }
}

TEST_F(MergeTest, InAnEarlierReleasesReportAnEnvironmentOutsideTheProfilesIsShared) {
  const Json error{{"id", "dll-missing"}, {"severity", "error"}};
  for (const auto& [fields, is_shared] : {std::pair{Json{{"owner", nullptr}}, true},
                                          {Json{{"owner", "ana"}}, false},
                                          {Json{{"path", R"(C:\Users\ana\venv)"}}, false},
                                          {Json{{"path", R"(C:\Users\Public\venv)"}}, true},
                                          {Json{{"path", R"(D:\course)"}}, true}}) {
    save("LAB-1.json", "LAB-1", 0, with_finding(fields, error));
    EXPECT_EQ(is_healthy(), !is_shared) << fields;
    EXPECT_EQ(fleet_json(fleet())["tasks"][0]["who"], is_shared ? "admin" : "user") << fields;
  }
}

TEST_F(MergeTest, TheFindingAndNotItsIdSaysWhoMustAct) {
  const Json own{{"shared", false}};
  save("LAB-1.json", "LAB-1", 0, with_finding(own, {{"id", "dll-missing"}, {"who", "admin"}}));
  save("LAB-2.json", "LAB-2", 0, with_finding(own, {{"id", "dll-missing"}, {"who", "user"}}));
  const std::vector<FleetTask> tasks = tasks_for(fleet());
  ASSERT_EQ(tasks.size(), 2U);
  EXPECT_EQ(std::pair(tasks[0].who, *tasks[0].hosts.begin()), std::pair(Who::admin, std::string("LAB-1")));
  EXPECT_EQ(std::pair(tasks[1].who, *tasks[1].hosts.begin()), std::pair(Who::user, std::string("LAB-2")));
}

TEST_F(MergeTest, TheAdminsWorkComesFirstHoweverManyStudentsHaveProblems) {
  const Json own{{"shared", false}};
  for (const char* host : {"a", "b", "c"})
    save(formatted("{}.json", host), host, 0, with_finding(own, {{"id", "numpy-abi"}}));
  for (const char* host : {"d", "e"})
    save(formatted("{}.json", host), host, 0, with_finding({{"shared", true}}, {{"id", "dll-missing"}}));
  save("f.json", "f", 0, {{"machine", {{"page_file_bytes", 0}}}});
  save("g.json", "g", 0, with_finding(own, {{"id", "dll-init-failed"}, {"who", "admin"}}));
  std::vector<std::string> tasks;
  for (const FleetTask& task : tasks_for(fleet())) tasks.push_back(formatted("{} {}", task.id(), enum_name(task.who)));
  EXPECT_EQ(joined(tasks, ", "), "no-page-file admin, dll-missing admin, runtime-too-old admin, numpy-abi user");
}

TEST_F(MergeTest, FailuresClusterOnlyWhereTheyAreRecentAndFarAboveTheRest) {
  const auto resets = [&](const std::string& host, const char* week, int count) {
    save(host + ".json", host, 0, {{"weeks", Json::array({{{"start", week}, {"driver_resets", count}}})}});
  };
  resets("a", "2026-03-09", 6);
  resets("b", "2026-03-09", 5);
  resets("long-ago", "2026-01-05", 99);
  EXPECT_TRUE(fleet_json(fleet())["clusters"].empty());
  resets("c", "2026-03-09", 17);
  EXPECT_EQ(json_text(fleet_json(fleet())["clusters"]), R"([{"host":"c","id":"driver_resets","count":17}])");
}

TEST_F(MergeTest, AMachineThatStoppedReportingAddsNoZeroToThatWeek) {
  const auto weeks = [](int count) {
    return Json{{"weeks", Json::array({{{"start", "2026-03-09"}, {"python_crashes", count}}})}};
  };
  save("OFF.json", "OFF", 9 * 24, weeks(0));
  save("CRASHED.json", "CRASHED", 9 * 24, weeks(2));
  std::vector<MachinePast> pasts;
  for (const MachineHealth& machine : fleet().machines) pasts.push_back(machine.past);
  const TroubleTally tally = totals_by_week(pasts, now).begin()->second.tallies.at(Trouble::python_crash);
  EXPECT_EQ(tally.times, 2U);
  EXPECT_EQ(tally.machine_weeks, 1U);
}

TEST_F(MergeTest, AMachineInTheRosterWithoutAReportMakesItIncomplete) {
  save("LAB-1.json", "LAB-1", 0);
  disk.put(R"(S:\roster.csv)", "Room 1,CAMPUS\\lab-1$\nRoom 2,lab-2\n");
  Fleet merged = fleet();
  const RosterComparison comparison = compare_with_roster(disk, R"(S:\roster.csv)", merged.hosts());
  EXPECT_EQ(comparison.missing, std::vector<std::string>{"lab-2"});
  EXPECT_FALSE(comparison.warning.empty());
  merged.missing = comparison.missing;
  EXPECT_EQ(merged.verdict().result(), Verdict::Result::incomplete);
}

}  // namespace
}  // namespace nvpe::testing
