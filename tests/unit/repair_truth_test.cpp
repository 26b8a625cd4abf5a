// "Repaired" is true, and nothing moves without a reason.
#include <gtest/gtest.h>

#include "tests/support/repair_fixture.h"

namespace nvpe::testing {
namespace {

struct RepairTruthTest : RepairFixture {
  // No metadata says that app needs an older hub.
  void install_app_with_unknown_bound() {
    for (int minor = 3; minor < 9; ++minor)
      offer(wheel_with("hub", formatted("0.{}", minor), minor <= 6 ? "cached = 1" : "a = 1"));
    install(wheel_with("hub", "0.9", "a = 1"));
    install(wheel_with("app", "1.0", "from hub import cached", {"hub"}));
  }
};

TEST_F(RepairTruthTest, OlderReleasesAreTriedWhereNoMetadataKnowsTheBound) {
  install_app_with_unknown_bound();
  EXPECT_EQ(plan_of(run()), "hub==0.6") << reports;
}

TEST_F(RepairTruthTest, OneProblemThatHidesAnotherEndsInOnePlan) {
  install_app_with_unknown_bound();
  install_app_with_unmet_pin();
  install(wheel_with("app", "1.0", "from base import old\nfrom hub import cached", {"base<2", "hub"}));
  EXPECT_EQ(plan_of(run()), "base==1.0 hub==0.6") << reports;
  EXPECT_EQ(joined(questions, ", "), "try, apply");
  EXPECT_EQ(programs.runs_with("base==1.0").size(), 1U);
}

TEST_F(RepairTruthTest, AModuleThatNoCheckedPackageImportsMustStillImport) {
  install_app_with_unmet_pin();
  install(wheel_of("helper", "1.0", {{"helper/__init__.py", ""}, {"extra.py", "from base import new"}}));
  install(wheel_with("tool", "1.0", "", {"helper"}));
  EXPECT_TRUE(contains(expect_no_change(), "breaks helper")) << reports;
}

TEST_F(RepairTruthTest, AModuleThatNeverImportedStandsInNoRepairsWay) {
  install_app_with_unmet_pin();
  install(wheel_of("helper", "1.0", {{"helper/__init__.py", ""}, {"extra.py", "import absent"}}));
  const repair::Result result = run();
  EXPECT_EQ(plan_of(result), "base==1.0");
  EXPECT_FALSE(result.after.diagnosis().has_problem());
}

TEST_F(RepairTruthTest, AnEggMustStillImport) {
  install_app_with_unmet_pin();
  environment.save("Lib/site-packages/easy-install.pth", "./tool-1.0-py3.12.egg");
  environment.save("Lib/site-packages/tool-1.0-py3.12.egg/EGG-INFO/PKG-INFO", "Name: tool\nVersion: 1.0\n");
  environment.save("Lib/site-packages/tool-1.0-py3.12.egg/EGG-INFO/top_level.txt", "tool\n");
  environment.save("Lib/site-packages/tool-1.0-py3.12.egg/tool/__init__.py", "from base import new");
  EXPECT_TRUE(contains(expect_no_change(), "breaks tool")) << reports;
}

TEST_F(RepairTruthTest, AnEditableInstallMustStillImportThoughItsModuleHasAnotherName) {
  install_app_with_unmet_pin();
  environment.pip_install(wheel_of(
      "thesis", "1.0",
      {{"__editable__.thesis-1.0.pth", R"(D:\code\src)"},
       {"thesis-1.0.dist-info/direct_url.json", R"({"url": "file:///D:/code", "dir_info": {"editable": true}})"}}));
  disk.put(R"(D:\code\src\models\__init__.py)", "from base import new");
  EXPECT_TRUE(contains(expect_no_change(), "breaks thesis")) << reports;
}

TEST_F(RepairTruthTest, AReleaseThatIsAStubOrHasAnotherModuleIsNoFix) {
  install(wheel_with("base", "2.0", "new = 1"));
  install(wheel_with("app", "1.0", "from base import old\n" + std::string(3000, '#'), {"base<2"}));
  for (const Files& files : {Files{{"app/__init__.py", ""}}, Files{{"app/__init__.py", "# renamed"}},
                             Files{{"app2/__init__.py", std::string(3000, '#')}}, Files{}}) {
    offer(wheel_of("app", "2.0", files));
    reports.clear();
    EXPECT_TRUE(contains(expect_no_change(), "app 2.0 lacks the modules")) << reports;
    programs.index.pop_back();
  }
}

TEST_F(RepairTruthTest, ANewReleaseMayDropASecondModuleThatNeverImported) {
  install(wheel_with("base", "2.0", "new = 1"));
  install(wheel_of("app", "1.0", {{"core/__init__.py", "from base import old"}, {"lint/__init__.py", "import absent"}},
                   {"base<2"}));
  offer(wheel_of("app", "2.0", {{"core/__init__.py", "from base import new"}}));
  EXPECT_EQ(plan_of(run()), "app==2.0") << reports;
}

TEST_F(RepairTruthTest, ASecondModuleThatANewReleaseDropsIsMissed) {
  offer(wheel_with("base", "1.0", "old = 1"));
  install(wheel_of("base", "2.0", {{"base/__init__.py", "new = 1"}, {"base_tools.py", ""}}));
  install(wheel_with("app", "1.0", "from base import old", {"base<2"}));
  EXPECT_TRUE(contains(expect_no_change(), "breaks base")) << reports;
}

TEST_F(RepairTruthTest, NeitherOfTwoPackagesThatShareAFolderIsRemoved) {
  for (const std::string name : {"first", "second"}) {
    const std::string text = "# " + name;
    install(wheel_of(name, "1.0", {{"utils/__init__.py", text}, {"utils/a.py", text}, {"utils/b.py", text}}));
  }
  EXPECT_TRUE(contains(expect_no_change(), "is not removed"));
}

TEST_F(RepairTruthTest, APackageFromALocalWheelIsNotReplaced) {
  install(wheel_of("vision", "2.0", {{"vision/__init__.py", ""}, {"vision-2.0.dist-info/direct_url.json", "{}"}}));
  offer(wheel_with("vision", "1.0", "old = 1"));
  install(wheel_with("app", "1.0", "from vision import old", {"vision<2"}));
  expect_no_change();
  // Nor where a resolver would have it go.
  offer(wheel_with("app", "2.0", "from vision import old"));
  programs.intercept = [&](const Program& program) -> std::optional<FakePrograms::Reply> {
    const auto report = std::ranges::find(program.arguments, "--report");
    if (report == program.arguments.end()) return std::nullopt;
    disk.put(*(report + 1), R"({"install": [{"metadata": {"name": "vision", "version": "1.0"}}]})");
    return FakePrograms::Reply{};
  };
  EXPECT_TRUE(contains(expect_no_change(), "vision 2.0 was installed from a folder or URL"));
}

TEST_F(RepairTruthTest, AnImportThatFailsOnlyOnceMovesNothing) {
  offer(wheel_with("app", "0.9", "a = 1"));
  install(wheel_with("app", "1.0", "a = 1"));
  for (const FakePrograms::Reply& once : {FakePrograms::Reply{1, "", EndedProgram::How::out_of_time},
                                          FakePrograms::Reply{1, "TimeoutError: timed out"}}) {
    programs.started.clear();
    programs.intercept = [&](const Program&) {
      return programs.started.size() == 1 ? std::optional(once) : std::nullopt;
    };
    EXPECT_FALSE(run().before.diagnosis().has_problem());
  }
}

TEST_F(RepairTruthTest, AnImportThatWaitsMovesNothingAndIsNotCalledHealthy) {
  offer(wheel_with("app", "0.9", "a = 1"));
  offer(wheel_with("app", "2.0", "a = 1"));
  for (const char* code : {"input()", "hang()"}) {
    environment.pip_install(wheel_with("app", "1.0", code));
    EXPECT_FALSE(run().after.diagnosis().is_healthy()) << code;
    EXPECT_TRUE(questions.empty()) << code;
  }
}

TEST_F(RepairTruthTest, NeitherAReadmeNorATracebackNamesAPackageToInstall) {
  offer(wheel_with("lure", "1.0", ""));
  Wheel app = wheel_with("app", "1.0", "import lure");
  app.files[app.record() + "/METADATA"] += "\nAn example:\nRequires-Dist: lure\n";
  install(app);
  expect_no_change();
  EXPECT_FALSE(contains(reports, "lure")) << reports;
}

TEST_F(RepairTruthTest, AFailedDownloadIsQuotedAndEndsTheSearchSoon) {
  install_app_with_unknown_bound();
  programs.intercept = [](const Program& program) -> std::optional<FakePrograms::Reply> {
    if (std::ranges::count(program.arguments, "--ignore-installed") == 0) return std::nullopt;
    return FakePrograms::Reply{1, "ERROR: the line is down"};
  };
  EXPECT_TRUE(contains(expect_no_change(), "the line is down"));
  EXPECT_LE(programs.runs_with("--ignore-installed").size(), 2U);
}

TEST_F(RepairTruthTest, AnErrorIsFixedBeforeAWarningIsLookedAt) {
  install_app_with_unknown_bound();
  offer(wheel_with("optional", "1.0", ""));
  install(wheel_with("tool", "1.0", "", {"optional"}));
  EXPECT_EQ(plan_of(run()), "hub==0.6 optional==1.0") << reports;
  EXPECT_LT(reports.find("[hub==0.6]"), reports.find("optional"));
}

TEST_F(RepairTruthTest, NothingIsInstalledForAGpuThatIsNotThere) {
  offer(wheel_of("nvidia_cudnn_cu12", "9.0", {}));
  install(wheel_with("app", "1.0", "", {"nvidia-cudnn-cu12"}));
  expect_no_change();
  EXPECT_TRUE(questions.empty());
  gpus = {{"RTX 3060", 86}};
  run();
  EXPECT_EQ(questions.at(0), "try");
}

}  // namespace
}  // namespace nvpe::testing
