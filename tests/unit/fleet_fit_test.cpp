// `doctor --fleet`.
#include "report/fleet_fit.h"

#include "core/base/json.h"
#include "diagnose/doctor/advice.h"
#include "tests/support/doctor_fixture.h"

namespace nvpe::testing {
namespace {

struct FleetFitTest : DoctorFixture {
  const Gpu pascal{"GTX 1080", 61};
  const Gpu ampere{"RTX 3060", 86};
  const Gpu blackwell{"RTX 5090", 120};
  Fleet fleet;
  Writers writers = Writers::admins;

  FleetFitTest() {
    speak(Language::english);
    machine.driver = {};  // the admin's own desk has no card
  }

  void install_torch(const std::string& version, const std::string& cuda, const std::vector<std::string>& targets) {
    set_torch(version, "'" + cuda + "'");
    install("torch-" + version,
            {{"torch/lib/torch_cuda.dll", make_dll({.containers = {targets}, .flags = 0x4000'0040})}});
  }

  MachineHealth& add_machine(const std::string& host, const std::vector<Gpu>& gpus, const std::string& driver) {
    return fleet.machines.emplace_back(
        MachineHealth{.host = host, .time = "2026-03-18T12:00:00Z", .gpus = gpus, .description = {driver}});
  }

  FleetFit fit() {
    Ledgers ledgers(disk, {kData});
    const auto judge = [&](const std::string& path) { return patch_file(disk, ledgers, path, {.dry_run = true}); };
    const ExaminedEnvironment examined(disk, judge, machine, kEnv);
    return judge_for_fleet({disk, machine, examined, {}}, fleet, writers, diagnose);
  }

  std::vector<std::string> builds() {
    std::vector<std::string> lines;
    for (const BuildForCards& build : fit().builds) {
      const std::string command = replaced(replaced(build.command.english(), kEnv, "ENV"), "\"", "");
      lines.push_back(formatted("{} for {}: {}", build.build, joined(build.gpus, ","), replaced(command, "'", "")));
    }
    return lines;
  }

  std::string results() {
    std::vector<std::string> lines;
    for (const MachineKind& kind : fit().kinds)
      lines.push_back(formatted("{} {}", enum_name(kind.result), joined(kind.hosts, ",")));
    return joined(lines, "; ");
  }
};

TEST_F(FleetFitTest, EachKindOfCardAndDriverGetsItsOwnResult) {
  install_torch("2.1.0", "12.1", {"sm_86", "compute_90"});
  add_machine("b", {ampere}, "572.16");
  add_machine("a", {ampere}, "572.16");
  add_machine("new", {blackwell}, "572.16");
  EXPECT_EQ(results(), "compiles-first new; runs a,b");
  EXPECT_TRUE(fit().verdict().is_healthy() && fit().builds.empty());

  add_machine("old-driver", {ampere}, "516.94");
  add_machine("old-card", {pascal}, "572.16");
  EXPECT_EQ(results(), "fails old-card; fails old-driver; compiles-first new; runs a,b");
  const Json kinds = machine_kinds_json(fit());
  EXPECT_CONTAINS(kinds[1]["reason"].get<std::string>(), "driver is too old");
  EXPECT_EQ(std::pair(kinds[1]["runs"], kinds[2]["runs"]), std::pair(Json(false), Json(true)));
}

TEST_F(FleetFitTest, OneBuildIsNamedIfItServesAllAndOtherwiseWhichServesWhich) {
  install_torch("1.12.1", "11.6", {"sm_60", "sm_86"});
  add_machine("a", {ampere}, "516.94");
  add_machine("b", {blackwell}, "572.16");
  const BuildForCards only = fit().builds.at(0);
  EXPECT_EQ(fit().builds.size(), 1U);
  EXPECT_EQ(only.build, "torch 2.7.1+cu128");
  EXPECT_EQ(only.needing_driver, std::vector<std::string>{"a"});
  EXPECT_TRUE(only.command.english().ends_with("--gpu 12.0"));

  add_machine("c", {pascal}, "572.16");
  EXPECT_EQ(builds(), (Lines{"torch 1.12.1 for GTX 1080,RTX 3060: ",
                             "torch 2.7.1+cu128 for RTX 5090: nvpectl setup --into ENV-cu128 --gpu 12.0"}));
}

TEST_F(FleetFitTest, TheRepairNamesACardThatFails) {
  install_torch("1.10.2", "10.2", {"sm_60", "sm_75"});
  add_machine("a", {pascal}, "572.16");
  add_machine("b", {ampere}, "572.16");
  EXPECT_EQ(builds(), Lines{"torch 2.7.1+cu126 for GTX 1080,RTX 3060: nvpectl repair ENV --gpu 8.6"});
  writers = Writers::mixed;
  EXPECT_CONTAINS(builds().at(0), R"(nvpectl setup --into C:\Program Files\Python environments)");
}

TEST_F(FleetFitTest, IfNoCardWorksOnlyOneBuildReplacesTheInstalledOne) {
  install_torch("2.1.0", "12.1", {"sm_75"});
  add_machine("a", {pascal}, "572.16");
  add_machine("b", {blackwell}, "572.16");
  EXPECT_EQ(builds(), (Lines{"torch 2.7.1+cu126 for GTX 1080: nvpectl repair ENV --gpu 6.1",
                             "torch 2.7.1+cu128 for RTX 5090: nvpectl setup --into ENV-cu128 --gpu 12.0"}));
}

TEST_F(FleetFitTest, AnEnvironmentThatWasSetUpForAnotherBuildIsNotAskedForAgain) {
  install_torch("2.1.0", "12.1", {"sm_60"});
  add_machine("a", {pascal}, "572.16");
  add_machine("b", {blackwell}, "572.16");
  const std::string other = std::string(kEnv) + "-cu128";
  disk.put(join_path(other, "pyvenv.cfg"), "");
  disk.put(join_path(other, "Lib/site-packages/torch/__init__.py"), "");
  disk.put(join_path(other, "Lib/site-packages/torch/version.py"), "__version__ = '2.7.1+cu128'\ncuda = '12.8'\n");
  const BuildForCards build = fit().builds.at(1);
  EXPECT_EQ(std::pair(build.environment, build.command.english()), std::pair(other, std::string()));
}

TEST_F(FleetFitTest, WhatDoctorDoubtsIsNotSaidToRun) {
  add_machine("a", {ampere}, "572.16");
  install_torch("2.1.0", "12.1", {"sm_86"});
  disk.put(join_path(kEnv, ".nvpe-unfinished"), "");
  EXPECT_EQ(results(), "unknown a");
  EXPECT_CONTAINS(fit().kinds.at(0).fix.at(0).english(), "nvpectl setup");
  disk.remove_file(join_path(kEnv, ".nvpe-unfinished"));

  const std::string metadata = join_path(kEnv, "Lib/site-packages/course-1.0.dist-info/METADATA");
  disk.put(metadata, "Name: course\nVersion: 1.0\nRequires-Dist: stats\n");
  EXPECT_EQ(results(), "unknown a");
  install("stats-1.0");
  disk.put(metadata, "Name: course\nVersion: 1.0\nRequires-Dist: stats>=2\n");
  EXPECT_EQ(results(), "runs a");
  EXPECT_EQ(fit().findings.at(0).id, FindingId::package_mismatch);
  EXPECT_FALSE(fit().verdict().is_healthy());
}

TEST_F(FleetFitTest, NothingIsSaidToRunWithoutEvidence) {
  install_torch("2.1.0", "12.1", {"sm_86"});
  add_machine("no-card", {}, "");
  add_machine("dead", {}, "").faults = {driver_problem({{"RTX 3060"}}, 0).value()};
  add_machine("service-down", {}, "").has_failed = true;
  add_machine("no-driver-version", {ampere}, "");
  add_machine("two-cards", {ampere, blackwell}, "572.16");
  EXPECT_EQ(
      results(),
      "fails two-cards; fails dead; fails no-card; unknown no-driver-version; unknown service-down; runs two-cards");
}

TEST_F(FleetFitTest, AStaleReportOrAFaultIsNotSaidToRun) {
  install_torch("2.1.0", "12.1", {"sm_86"});
  add_machine("sound", {ampere}, "572.16");
  add_machine("stale", {ampere}, "572.16").is_stale = true;
  add_machine("faulty", {ampere}, "572.16").faults = {missing_page_file()};
  add_machine("old-card", {pascal}, "572.16").is_stale = true;
  add_machine("also-old", {pascal}, "572.16");
  EXPECT_EQ(results(), "fails also-old,old-card; unknown faulty; unknown stale; runs sound");
}

TEST_F(FleetFitTest, ABrokenPackageFailsEverywhere) {
  install_torch("2.1.0", "12.1", {"sm_86"});
  install("torchvision-0.13.1");
  add_machine("a", {ampere}, "572.16");
  EXPECT_EQ(results(), "fails a");
  EXPECT_CONTAINS(fit().kinds.at(0).fix.at(0).english(), "nvpectl repair");
}

TEST_F(FleetFitTest, DoctorNamesADeadDriverInsteadOfAMissingCard) {
  install_torch("2.1.0", "12.1", {"sm_86"});
  EXPECT_EQ(alarms(), "");
  machine.cards = {{"RTX 3060", 43}};
  EXPECT_EQ(alarms(), "driver-not-working");
}

}  // namespace
}  // namespace nvpe::testing
