// A repair that is judged by the project's train.py, on the fake disk.
#pragma once

#include "repair/command/command_judge.h"
#include "tests/support/repair_fixture.h"

namespace nvpe::testing {

struct CommandFixture : RepairFixture, repair::CommandDialogue {
  using RunOutcome = repair::CommandRun::Outcome;
  using Fault = repair::Leads::Fault;

  int attempts = 0;
  std::vector<std::string> changed_files;

  void write_script(const std::string& code) { disk.put(join_path(kProject, "train.py"), code); }
  void write_requirements(const std::string& lines) { disk.put(join_path(kProject, "requirements.txt"), lines); }
  std::size_t runs() const { return programs.runs_with("train.py").size(); }
  static bool is_command(const Program& program) { return std::ranges::count(program.arguments, "train.py") > 0; }
  static bool is_in_trial(const Program& program) { return !program.variables.at("NVPE_TRIAL").empty(); }

  // The answer of a command that has failed in the script's second line, or below it in `frames`.
  static FakePrograms::Reply failure(const std::string& error, const std::string& frames = "") {
    return {1, formatted("Traceback (most recent call last):\n  File \"{}\", line 2, in <module>\n    work()\n{}{}\n",
                         join_path(kProject, "train.py"), frames, error)};
  }

  repair::Result repair_command() {
    return with_context([&](const repair::Context& context) {
      const Program command{context.python.path, {"train.py"}, {}, kProject};
      repair::CommandJudge judge(context, {command, {}, [] { return Time(); }}, *this);
      RepairFolder folder(disk, FakeEnvironment::kTop);
      repair::Result result = repair::carry_out(context, folder, judge, *this);
      attempts = judge.attempts();
      return result;
    });
  }

  repair::CommandRun expect_command_changes_nothing() {
    const Files before = environment.contents();
    const repair::Result result = repair_command();
    EXPECT_NE(result.ending, Ending::applied) << plan_of(result) << reports;
    EXPECT_EQ(environment.contents(), before);
    return *result.after.command();
  }

  void show_first_run(const repair::CommandRun& /*run*/) override {}
  bool may_run_again(const std::vector<std::string>& changed) override {
    changed_files = changed;
    questions.emplace_back("again");
    return answer("again");
  }
  bool may_install_by_name(const std::string& module) override {
    questions.push_back("install " + module);
    return answer("install " + module);
  }
};

}  // namespace nvpe::testing
