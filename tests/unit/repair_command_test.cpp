// The user's command decides which packages change.
#include <gtest/gtest.h>

#include <fstream>

#include "core/base/failure.h"
#include "python/catalog/python_releases.h"
#include "repair/managers/resolving.h"
#include "tests/support/command_fixture.h"

namespace nvpe::testing {
namespace {

struct RepairCommandTest : CommandFixture {
  // hub 0.1 to 0.30 came out a month apart from 2020 on, and `cached` was removed after 0.12.
  void install_hub() {
    for (int minor = 1; minor <= 30; ++minor) {
      const std::string version = formatted("0.{}", minor);
      programs.release_dates["hub==" + version] =
          formatted("{}-{:02}-01", 2020 + (minor - 1) / 12, (minor - 1) % 12 + 1);
      const Wheel wheel = wheel_with("hub", version, minor <= 12 ? "cached = 1\nload = 1" : "load = 1");
      minor == 30 ? install(wheel) : offer(wheel);
    }
  }
};

TEST_F(RepairCommandTest, ACommandThatWorksIsRunOnce) {
  install_hub();
  write_script("from hub import load");
  EXPECT_EQ(expect_command_changes_nothing().outcome, RunOutcome::passed);
  EXPECT_EQ(runs(), 1U);
  EXPECT_TRUE(questions.empty());
}

TEST_F(RepairCommandTest, TheBlamedPackageGoesBackToTheProjectsDate) {
  install_hub();
  project_date = "2020-06-15";
  write_script("from hub import cached");
  const repair::Result result = repair_command();
  EXPECT_EQ(plan_of(result), "hub==0.6") << reports;
  EXPECT_TRUE(result.after.verdict().is_healthy());
  EXPECT_EQ(attempts, 1);
  EXPECT_EQ(runs(), 4U);  // twice before, once in the trial and once afterwards
  EXPECT_EQ(joined(questions, ", "), "try, apply");
}

TEST_F(RepairCommandTest, WithNoDateItStepsBackAndThenBisects) {
  install_hub();
  write_script("from hub import cached");
  const repair::Result result = repair_command();
  ASSERT_EQ(result.ending, Ending::applied) << reports;
  EXPECT_TRUE(Version::parse(result.proposal.plan.changes.at(0).to).meets(">=0.9,<=0.12")) << reports;
  EXPECT_LE(runs(), 12U);
}

TEST_F(RepairCommandTest, WhenTheDatedReleaseIsTooOldALaterOneIsFound) {
  for (int minor = 1; minor <= 40; ++minor)
    minor == 40 ? install(wheel_with("jit", "0.40", "")) : offer(wheel_with("jit", formatted("0.{}", minor), ""));
  offer(wheel_with("sound", "0.7", "from jit import gone\npad = 1", {"jit"}));
  offer(wheel_with("sound", "0.9", "pad = 1", {"jit"}));
  offer(wheel_with("sound", "0.10", "", {"jit"}));
  install(wheel_with("sound", "0.11", "", {"jit"}));
  for (const char* release : {"sound==0.9", "sound==0.10", "sound==0.11"})
    programs.release_dates[release] = "2023-01-01";
  project_date = "2020-02-12";
  write_script("from sound import pad");
  EXPECT_EQ(plan_of(repair_command()), "sound==0.9") << reports;
}

TEST_F(RepairCommandTest, AnUnclearFailureTriesThePreviousMajorVersionIfTheDatedOneCannotBeInstalled) {
  offer(wheel_with("nets", "2.2", "", {"gone"}));
  offer(wheel_with("nets", "2.15", ""));
  install(wheel_with("nets", "3.1", ""));
  programs.release_dates = {{"nets==2.15", "2023-01-01"}, {"nets==3.1", "2024-01-01"}};
  project_date = "2019-05-13";
  write_script("import nets");
  programs.intercept = [&](const Program& program) -> std::optional<FakePrograms::Reply> {
    if (!is_command(program) || is_in_trial(program) || std::ranges::count(questions, "apply") > 0) return std::nullopt;
    return failure("ValueError: The filepath must end in .nets",
                   "  File \"D:\\venv\\Lib\\site-packages\\nets\\__init__.py\", line 1, in save\n    x\n");
  };
  EXPECT_EQ(plan_of(repair_command()), "nets==2.15") << reports;
}

TEST_F(RepairCommandTest, AConflictIsNotSettledWithAPreRelease) {
  offer(wheel_with("nets", "2.0", "old = 1"));
  install(wheel_with("nets", "3.0", ""));
  install(wheel_with("flow", "2.21", "", {"nets>=3"}));
  offer(wheel_with("flow", "2.22rc1", ""));
  write_script("from nets import old");
  EXPECT_FALSE(contains(plan_of(repair_command()), "rc1")) << reports;
}

TEST_F(RepairCommandTest, APackageThatHasOnlyPreReleasesIsInstalled) {
  offer(wheel_with("tqdm", "0.2.dev5", ""));
  write_script("import tqdm");
  EXPECT_EQ(plan_of(repair_command()), "tqdm==0.2.dev5") << reports;
}

TEST_F(RepairCommandTest, AModuleThatTheOlderReleaseNeverHadMayGoUnlessAPackageNeedsIt) {
  offer(wheel_with("trainer", "1.0", "old = 1"));
  install(wheel_of("trainer", "2.0", {{"trainer/__init__.py", ""}, {"fabric/__init__.py", ""}}));
  write_script("from trainer import old");
  EXPECT_EQ(plan_of(repair_command()), "trainer==1.0") << reports;

  environment.undo();
  install(wheel_with("other", "1.0", "import fabric"));
  expect_command_changes_nothing();
  EXPECT_TRUE(contains(reports, "breaks other")) << reports;
}

TEST_F(RepairCommandTest, APackageThatIsTooOldIsUpgraded) {
  install(wheel_with("hub", "1.0", "old = 1"));
  offer(wheel_with("hub", "2.0", "new = 1"));
  write_script("from hub import new");
  EXPECT_EQ(plan_of(repair_command()), "hub==2.0") << reports;
}

TEST_F(RepairCommandTest, FailuresThatFollowEachOtherEndInOnePlan) {
  install_hub();
  offer(wheel_of("pyyaml", "6.0", {{"yaml/__init__.py", ""}}));
  offer(wheel_with("tqdm", "4.0", ""));
  project_date = "2020-06-15";
  write_script("import yaml\nimport tqdm\nfrom hub import cached\ntrain()");
  const repair::Result result = repair_command();
  EXPECT_EQ(plan_of(result), "hub==0.6 pyyaml==6.0 tqdm==4.0") << reports;
  EXPECT_EQ(result.after.command()->result(), "still-running");
  EXPECT_EQ(attempts, 2);
}

TEST_F(RepairCommandTest, AMissingModuleIsInstalledAsTheProjectListsIt) {
  programs.index = {wheel_of("oddname", "1.0", {{"odd/__init__.py", ""}}),
                    wheel_of("oddname", "2.0", {{"odd/__init__.py", ""}})};
  write_requirements("oddname<2\n");
  write_script("import odd");
  EXPECT_EQ(plan_of(repair_command()), "oddname==1.0") << reports;
}

TEST_F(RepairCommandTest, AnUnknownNameIsOnlyOffered) {
  offer(wheel_with("reqeusts", "1.0", ""));
  write_script("import reqeusts");
  answer = [](const std::string& question) { return question != "install reqeusts"; };
  expect_command_changes_nothing();
  EXPECT_TRUE(programs.runs_with("install").empty());
  answer = [](const std::string&) { return true; };
  EXPECT_EQ(plan_of(repair_command()), "reqeusts==1.0");
}

TEST_F(RepairCommandTest, AFolderOfTheProjectIsNotOfferedAsAPackage) {
  disk.put(join_path(kProject, "models/net.py"), "");
  write_script("import models");
  expect_command_changes_nothing();
  EXPECT_EQ(std::ranges::count(questions, "install models"), 0);
}

TEST_F(RepairCommandTest, ABugInTheProgramOrMissingDataChangesNothing) {
  install_hub();
  project_date = "2020-06-15";
  for (const auto& [error, fault] :
       {std::pair{"NameError: name 'epoch' is not defined", Fault::program},
        {"IndexError: list index out of range", Fault::program},
        {"FileNotFoundError: [Errno 2] No such file or directory: 'a.csv'", Fault::input}}) {
    programs.started.clear();
    write_script(formatted("import hub\nraise {}", error));
    EXPECT_EQ(expect_command_changes_nothing().leads.fault, fault) << error;
    EXPECT_EQ(programs.started.size(), 1U) << error;
  }
}

TEST_F(RepairCommandTest, DataThatAPackageHasNotDownloadedIsNoReasonToChangeIt) {
  install_hub();
  project_date = "2020-06-15";
  programs.intercept = [&](const Program& program) -> std::optional<FakePrograms::Reply> {
    if (!is_command(program)) return std::nullopt;
    return failure("LookupError: Resource punkt not found.",
                   "  File \"D:\\venv\\Lib\\site-packages\\hub\\__init__.py\", line 1, in <module>\n    x\n");
  };
  EXPECT_EQ(expect_command_changes_nothing().leads.fault, Fault::input);
  EXPECT_EQ(runs(), 1U);
}

TEST_F(RepairCommandTest, AMisusedPackageCostsTwoRunsAtMost) {
  install_hub();
  project_date = "2020-06-15";
  programs.intercept = [&](const Program& program) -> std::optional<FakePrograms::Reply> {
    if (!is_command(program)) return std::nullopt;
    if (is_in_trial(program)) disk.put(join_path(parent_of(program.variables.at("NVPE_TRIAL")), "entered"), "");
    return failure("RuntimeError: shapes cannot be multiplied",
                   "  File \"D:\\venv\\Lib\\site-packages\\hub\\__init__.py\", line 1, in load\n    x\n");
  };
  EXPECT_EQ(expect_command_changes_nothing().leads.fault, Fault::unclear);
  EXPECT_EQ(runs(), 2U);
}

TEST_F(RepairCommandTest, AFeatureThatAPackageCallsRetiredIsSearchedForInItsOlderReleases) {
  install_hub();
  for (const char* error :
       {"hub.error.DeprecatedEnv: Version v0 is deprecated.", "ValueError: Argument(s) not recognized: lr"}) {
    programs.started.clear();
    programs.intercept = [&](const Program& program) -> std::optional<FakePrograms::Reply> {
      if (!is_command(program)) return std::nullopt;
      if (is_in_trial(program)) disk.put(join_path(parent_of(program.variables.at("NVPE_TRIAL")), "entered"), "");
      return failure(error, "  File \"D:\\venv\\Lib\\site-packages\\hub\\__init__.py\", line 1, in load\n    x\n");
    };
    EXPECT_EQ(expect_command_changes_nothing().leads.fault, Fault::environment) << error;
    EXPECT_GT(runs(), 3U) << error;
  }
}

TEST_F(RepairCommandTest, AnOlderReleaseThatOnlyWordsItsErrorDifferentlyIsNotTakenForTooOld) {
  install_hub();
  programs.intercept = [&](const Program& program) -> std::optional<FakePrograms::Reply> {
    if (!is_command(program)) return std::nullopt;
    if (is_in_trial(program)) disk.put(join_path(parent_of(program.variables.at("NVPE_TRIAL")), "entered"), "");
    return failure(formatted("hub.error.DeprecatedEnv: {} is deprecated.", is_in_trial(program) ? "It" : "That"),
                   "  File \"D:\\venv\\Lib\\site-packages\\hub\\__init__.py\", line 1, in load\n    x\n");
  };
  expect_command_changes_nothing();
  EXPECT_FALSE(contains(reports, "another error")) << reports;
  EXPECT_GT(runs(), 3U);
}

TEST_F(RepairCommandTest, AllPackagesGoBackNoFurtherThanThisPythonsFirstWheels) {
  install_hub();
  project_date = "2018-01-01";
  write_script("from hub import never");
  expect_command_changes_nothing();
  EXPECT_FALSE(programs.runs_with(first_day_with_wheels("3.12") + "T23:59:59Z").empty());
}

TEST_F(RepairCommandTest, OnlyAPackageThatNeedsNoCompilerMayComeAsSource) {
  install(wheel_of("pyyaml", "6.0", {{"yaml/__init__.py", ""}, {"yaml/_yaml.pyd", ""}}));
  install(wheel_of("fast", "1.0", {{"fast/__init__.py", ""}, {"fast/core.pyd", ""}}));
  const auto inspect = [](const std::string&) { return Outcome{.state = State::no_fatbin}; };
  const ExaminedEnvironment examined(disk, inspect, machine, FakeEnvironment::kTop);
  EXPECT_EQ(repair::native_packages(examined), std::vector<std::string>{"fast"});
}

TEST_F(RepairCommandTest, AFailureThatDoesNotComeAgainMovesNothing) {
  install_hub();
  write_script("import hub");
  programs.intercept = [&](const Program& program) -> std::optional<FakePrograms::Reply> {
    if (!is_command(program) || runs() > 1) return std::nullopt;
    return failure("AttributeError: module 'hub' has no attribute 'cached'");
  };
  EXPECT_EQ(expect_command_changes_nothing().outcome, RunOutcome::passed);
  EXPECT_EQ(runs(), 2U);
}

TEST_F(RepairCommandTest, ReachingMissingDataIsAPartialResultThatNeedsConsent) {
  install_hub();
  project_date = "2020-06-15";
  write_script("from hub import cached\nraise FileNotFoundError: [Errno 2] No such file or directory: 'a.csv'");
  answer = [](const std::string& question) { return question != "apply"; };
  expect_command_changes_nothing();
  EXPECT_EQ(shown.command.value().leads.fault, Fault::input);
  answer = [](const std::string&) { return true; };
  const repair::Result result = repair_command();
  EXPECT_EQ(plan_of(result), "hub==0.6");
  EXPECT_FALSE(result.after.verdict().is_healthy());
}

TEST_F(RepairCommandTest, WaitingIsNoSuccess) {
  install_hub();
  project_date = "2020-06-15";
  write_script("from hub import cached\nhang()");
  const repair::Result result = repair_command();
  EXPECT_EQ(result.after.command()->result(), "failed");
  EXPECT_FALSE(result.after.verdict().is_healthy());
}

TEST_F(RepairCommandTest, RunningBeforeTheFailingLineIsNoSuccess) {
  install_hub();
  project_date = "2020-06-15";
  programs.intercept = [&](const Program& program) {
    if (is_command(program)) write_script(is_in_trial(program) ? "train()" : "import hub\nfrom hub import cached");
    return std::nullopt;
  };
  expect_command_changes_nothing();
}

TEST_F(RepairCommandTest, APlanThatBreaksAnotherPackageIsNotApplied) {
  offer(wheel_with("base", "1.0", "old = 1"));
  install(wheel_with("base", "2.0", "new = 1"));
  install(wheel_with("other", "1.0", "from base import new"));
  write_script("from base import old");
  expect_command_changes_nothing();
  EXPECT_TRUE(contains(reports, "breaks other")) << reports;
}

TEST_F(RepairCommandTest, APinIsLeftOnlyLastAndThePlanSaysSo) {
  offer(wheel_with("base", "1.0", "old = 1"));
  install(wheel_with("base", "2.0", "new = 1"));
  install(wheel_with("app", "1.0", "from base import old", {"base"}));
  write_requirements("base==2.0\napp\n");
  write_script("import app");
  repair::Result result = repair_command();
  ASSERT_EQ(plan_of(result), "base==1.0") << reports;
  EXPECT_EQ(result.proposal.plan.changes.front().overridden_pin, "base==2.0");

  environment.undo();
  offer(wheel_with("app", "1.1", "from base import new", {"base"}));
  EXPECT_EQ(plan_of(repair_command()), "app==1.1") << reports;
}

TEST_F(RepairCommandTest, APlainRepairAlsoNamesThePinThatItLeaves) {
  install_app_with_unmet_pin();
  write_requirements("base>=2\n");
  EXPECT_EQ(run().proposal.plan.changes.at(0).overridden_pin, "base>=2");
}

TEST_F(RepairCommandTest, TheCommandRunsTwelveTimesAtMost) {
  install_hub();
  project_date = "2022-01-15";
  for (int major = 1; major <= 9; ++major) offer(wheel_with("app", formatted("{}.0", major), "from hub import never"));
  install(wheel_with("app", "9.9", "from hub import never", {"hub"}));
  write_script("import app");
  expect_command_changes_nothing();
  EXPECT_GT(runs(), 6U);
  EXPECT_LE(runs(), 12U);
}

TEST_F(RepairCommandTest, ItAsksAgainAfterARunHasOverwrittenAFile) {
  install_hub();
  const std::string checkpoint = join_path(kProject, "runs/best.pt");
  disk.put(checkpoint, "weeks of work");
  write_script("from hub import cached");
  programs.intercept = [&](const Program& program) {
    if (is_command(program)) disk.put(checkpoint, "new");
    if (is_command(program)) disk.put(join_path(kProject, "log.txt"), std::string(runs(), '.'));
    return std::nullopt;
  };
  answer = [](const std::string& question) { return question != "again"; };
  EXPECT_THROW(repair_command(), Failure);
  EXPECT_EQ(changed_files, std::vector{checkpoint});
  EXPECT_EQ(runs(), 1U);
}

// The logs are of torch 2.11 on an H200. In both scripts the fault is in line 5, and first shows in line 7.
TEST_F(RepairCommandTest, AGpuErrorIsRunAgainWithBlockingLaunches) {
  for (const char* script : {"assert", "illegal"}) {
    programs.started.clear();
    programs.intercept = [&](const Program& program) {
      const bool blocks = program.variables.contains("CUDA_LAUNCH_BLOCKING");
      std::ifstream log(formatted("tests/data/gpu/{}{}.txt", script, blocks ? "-blocking" : ""));
      return std::optional(FakePrograms::Reply{1, {std::istreambuf_iterator<char>(log), {}}});
    };
    const repair::CommandRun ended = expect_command_changes_nothing();
    EXPECT_TRUE(ended.has_waited_for_launches) << script;
    EXPECT_EQ(ended.own_frames.at(0).line, 5) << script;
    EXPECT_EQ(runs(), 2U);
  }
}

TEST_F(RepairCommandTest, ACommandThatRunsInAnotherEnvironmentIsRefused) {
  programs.intercept = [&](const Program& program) {
    disk.put(join_path(program.variables.at("NVPE_RUN_NOTES"), "1.tsv"), "python\tC:\\other\n");
    return std::optional(failure("ModuleNotFoundError: No module named 'yaml'"));
  };
  EXPECT_TRUE(contains(failure_of([&] { repair_command(); }), "C:\\other"));
}

}  // namespace
}  // namespace nvpe::testing
