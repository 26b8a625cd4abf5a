// Nothing changes without consent, and nothing outside the environment changes at all.
#include <gtest/gtest.h>

#include "core/base/failure.h"
#include "tests/support/repair_fixture.h"

namespace nvpe::testing {
namespace {

struct RepairConsentTest : RepairFixture {
  static bool is_in_a_trial(const Program& program) { return !program.variables.at("NVPE_TRIAL").empty(); }
};

TEST_F(RepairConsentTest, NoFileChangesUntilAPlanThatWorkedIsAccepted) {
  install_app_with_unmet_pin();
  const Files before = environment.contents();
  answer = [&](const std::string& question) {
    EXPECT_EQ(environment.contents(), before);
    EXPECT_EQ(programs.runs_with("install").empty(), question == "try");
    return true;
  };
  const repair::Result result = run();
  EXPECT_EQ(joined(questions, ", "), "try, apply");
  EXPECT_EQ(plan_of(result), "base==1.0");
  EXPECT_FALSE(result.after.diagnosis().has_problem());
  EXPECT_EQ(environment.text("Lib/site-packages/base/__init__.py"), "old = 1");
  EXPECT_FALSE(environment.has(".nvpe-repair/trial"));
  environment.undo();
  EXPECT_EQ(environment.contents(), before);
}

TEST_F(RepairConsentTest, EitherQuestionCanBeDeclined) {
  install_app_with_unmet_pin();
  for (const std::string declined : {"try", "apply"}) {
    answer = [&](const std::string& question) { return question != declined; };
    expect_no_change();
    EXPECT_EQ(questions.back(), declined);
  }
}

TEST_F(RepairConsentTest, APlanGivesEachPackagesReasonAndSize) {
  offer(wheel_with("helper", "1.0", ""));
  offer(wheel_with("base", "1.0", "old = 1", {"helper"}));
  install(wheel_with("base", "2.0", "new = 1"));
  install(wheel_with("app", "1.0", "from base import old", {"base<2"}));
  const repair::Result result = run();
  ASSERT_EQ(plan_of(result), "base==1.0 helper==1.0");
  EXPECT_EQ(shown.plan.change_of("base")->reason, result.before.diagnosis().findings.front().summary);
  EXPECT_TRUE(shown.plan.change_of("helper")->reason.empty());
  EXPECT_EQ(shown.plan.change_of("base")->bytes, std::string_view("file:///base==1.0").size());
}

TEST_F(RepairConsentTest, AnEditedFileIsNamedInThePlanAndKept) {
  install_app_with_unmet_pin();
  environment.save("Lib/site-packages/base/__init__.py", "mine = 1");
  const repair::Result result = run();
  ASSERT_EQ(shown.user_files.size(), 1U);
  EXPECT_EQ(shown.user_files.front().path, "Lib/site-packages/base/__init__.py");
  ASSERT_EQ(result.kept.size(), 1U);
  EXPECT_EQ(disk.text(result.kept.front().kept_at), "mine = 1");
}

TEST_F(RepairConsentTest, APreviewBuildsAndInstallsNothing) {
  install_app_with_unmet_pin();
  install(wheel_of("half", "1.0", {{"half/__init__.py", ""}, {"half/part.py", ""}}));
  disk.remove(FakeEnvironment::at("Lib/site-packages/half/part.py"));
  const Files before = environment.contents();
  EXPECT_EQ(plan_of(run(true)), "base==1.0 half==1.0");
  EXPECT_EQ(programs.runs_with("--dry-run").size(), programs.runs_with("install").size());
  EXPECT_EQ(programs.runs_with("--only-binary").size(), programs.runs_with("install").size());
  EXPECT_EQ(environment.contents(), before);
  EXPECT_TRUE(questions.empty());
  EXPECT_FALSE(environment.has(".nvpe-repair") || disk.has_entry(kTemporary));
}

TEST_F(RepairConsentTest, APreviewDoesNotResolveWithAPipThatWouldDownloadWholeWheels) {
  install_app_with_unmet_pin();
  disk.move(R"(C:\Python\Lib\site-packages\pip-25.3.dist-info)", R"(C:\Python\Lib\site-packages\pip-25.2.dist-info)");
  offer(wheel_of("pip", "26.0", {{"pip/__pip-runner__.py", ""}}));
  EXPECT_EQ(plan_of(run(true)), "base==1.0");
  EXPECT_TRUE(is_within(programs.runs_with("--dry-run").at(0).arguments.at(1), kTemporary));
}

TEST_F(RepairConsentTest, WhereNoTrialIsPossibleItAsksSeparately) {
  install_app_with_unmet_pin();
  programs.enters_trials = false;
  answer = [](const std::string& question) { return question == "try"; };
  expect_no_change();
  EXPECT_EQ(joined(questions, ", "), "try, in place");
  answer = [](const std::string&) { return true; };
  EXPECT_EQ(plan_of(run()), "base==1.0");
  EXPECT_EQ(environment.text("Lib/site-packages/base/__init__.py"), "old = 1");
}

TEST_F(RepairConsentTest, AnAttemptWithoutATrialIsRolledBackIfItBreaksAModule) {
  install_app_with_unmet_pin();
  install(wheel_with("helper", "1.0", "from base import new"));
  install(wheel_with("tool", "1.0", "", {"helper"}));
  environment.save("python312._pth", "Lib/site-packages\n");
  EXPECT_TRUE(contains(expect_no_change(), "breaks helper")) << reports;
  EXPECT_EQ(questions.at(1), "in place");
}

TEST_F(RepairConsentTest, APlanThatFailsInTheRealEnvironmentIsRolledBack) {
  install_app_with_unmet_pin();
  programs.intercept = [&](const Program& program) -> std::optional<FakePrograms::Reply> {
    if (questions.size() == 2 && program.arguments.back() == "app") return FakePrograms::Reply{1, "OSError: no"};
    return std::nullopt;
  };
  EXPECT_TRUE(contains(expect_no_change(), "rolled back"));
}

TEST_F(RepairConsentTest, CtrlCAtAnyProgramLeavesTheEnvironmentAsItWas) {
  install_app_with_unmet_pin();
  const Files before = environment.contents();
  for (std::size_t count = 1;; ++count) {
    programs.started.clear();
    programs.intercept = [&](const Program&) -> std::optional<FakePrograms::Reply> {
      if (programs.started.size() < count) return std::nullopt;
      return FakePrograms::Reply{1, "", EndedProgram::How::interrupted};
    };
    try {
      EXPECT_EQ(run().ending, Ending::applied);
      EXPECT_GT(count, 6U);
      return;
    } catch (const Interrupted&) {
      ASSERT_EQ(environment.contents(), before) << count;
      ASSERT_FALSE(environment.has(".nvpe-repair")) << count;
    }
  }
}

TEST_F(RepairConsentTest, APlanIsNotAppliedAfterTheUserHasInstalledSomething) {
  install_app_with_unmet_pin();
  answer = [&](const std::string& question) {
    if (question == "apply") environment.pip_install(wheel_with("later", "1.0", "from base import new"));
    return true;
  };
  EXPECT_TRUE(contains(failure_of([&] { run(); }), "during the repair"));
  EXPECT_EQ(environment.text("Lib/site-packages/base/__init__.py"), "new = 1");
}

TEST_F(RepairConsentTest, WhatAnImportWritesInATrialReachesNeitherTheEnvironmentNorTheRepair) {
  install_app_with_unmet_pin();
  environment.save("Lib/site-packages/base/settings.ini", "mine");
  programs.intercept = [&](const Program& program) -> std::optional<FakePrograms::Reply> {
    const std::string base = join_path(parent_of(program.variables.at("NVPE_TRIAL")), "env/Lib/site-packages/base");
    if (!is_in_a_trial(program)) return std::nullopt;
    disk.overwrite(join_path(base, "settings.ini"), {'x'});
    const std::string code = "old = 1\ntrial = 1";
    disk.overwrite(join_path(base, "__init__.py"), {code.begin(), code.end()});
    return std::nullopt;
  };
  EXPECT_EQ(plan_of(run()), "base==1.0");
  EXPECT_EQ(environment.text("Lib/site-packages/base/settings.ini"), "mine");
  EXPECT_EQ(environment.text("Lib/site-packages/base/__init__.py"), "old = 1");
}

TEST_F(RepairConsentTest, ATrialThatAKillLeftIsDeletedByTheNextRun) {
  environment.save(".nvpe-repair/trial/1/env/Lib/site-packages/base/__init__.py", "");
  expect_no_change();
  for (const std::string folder : {R"(C:\Temp\nvpe-0\.nvpe-repair\trial)", R"(C:\thesis\trial)"}) {
    disk.put(join_path(folder, "1/file"), "");
    environment.save(".nvpe-repair/trial.txt", folder);
    expect_no_change();
    EXPECT_EQ(disk.has_entry(folder), contains(folder, "thesis"));
  }
}

TEST_F(RepairConsentTest, APackageOutsideTheEnvironmentIsNeverChanged) {
  disk.remove(FakeEnvironment::at("pyvenv.cfg"));
  variables["PYTHONPATH"] = R"(D:\user\Lib\site-packages)";
  install(wheel_with("pip", "25.3", ""));
  install_app_with_unmet_pin();
  environment.pip_install(wheel_with("base", "2.0", "new = 1"), R"(D:\user)");
  EXPECT_TRUE(contains(expect_no_change(), "outside this environment"));
  EXPECT_EQ(disk.text(R"(D:\user\Lib\site-packages\base\__init__.py)"), "new = 1");
}

TEST_F(RepairConsentTest, InAnElevatedPromptNoProgramGetsAdminRightsAndTheTrialLiesElsewhere) {
  install_app_with_unmet_pin();
  machine.is_elevated = true;
  EXPECT_EQ(plan_of(run()), "base==1.0");
  for (const Program& program : programs.started) EXPECT_FALSE(program.keeps_admin_rights);
  EXPECT_TRUE(is_within(programs.started.front().variables.at("PYTHONPATH"), kTemporary));
  EXPECT_FALSE(disk.has_entry(kTemporary));
}

}  // namespace
}  // namespace nvpe::testing
