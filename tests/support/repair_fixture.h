// A whole repair of a venv on the fake disk, with a user who agrees to everything unless a test says otherwise.
#pragma once

#include "core/base/path.h"
#include "core/base/text.h"
#include "repair/import_judge.h"
#include "repair/repair.h"
#include "tests/support/fake_programs.h"

namespace nvpe::testing {

struct RepairFixture : ::testing::Test, repair::Dialogue {
  using Ending = repair::Result::Ending;
  static inline const std::string kTemporary = R"(C:\Temp\nvpe-1\.nvpe-repair)";
  static inline const std::string kProject = R"(D:\work)";

  FakeEnvironment environment;
  FakeDisk& disk = environment.disk;
  FakePrograms programs{environment};
  std::map<std::string, std::string> variables;
  MachineFacts machine{.is_windows = true,
                       .variable = [this](const std::string& name) { return variables[name]; },
                       .is_open = [](const std::string&) { return false; },
                       .system_folder = R"(C:\Windows\System32)"};
  std::vector<Gpu> gpus;
  std::optional<std::string> project_date;
  // The questions are "try", "in place" and "apply".
  std::function<bool(const std::string& question)> answer = [](const std::string&) { return true; };
  std::vector<std::string> questions;
  repair::Proposal shown;
  std::string reports;

  RepairFixture() {
    environment.save("pyvenv.cfg", "home = C:\\Python\nversion = 3.12.1\n");
    disk.put(R"(C:\Python\python.exe)", "");
    disk.put(R"(C:\Python\Lib\site-packages\pip\__pip-runner__.py)", "");
    disk.put(R"(C:\Python\Lib\site-packages\pip-25.3.dist-info\METADATA)", "");
  }

  void offer(Wheel wheel) { programs.index.push_back(std::move(wheel)); }
  void install(const Wheel& wheel) {
    offer(wheel);
    environment.pip_install(wheel);
  }
  // Only base 1.0 fixes app.
  void install_app_with_unmet_pin() {
    offer(wheel_with("base", "1.0", "old = 1"));
    install(wheel_with("base", "2.0", "new = 1"));
    install(wheel_with("app", "1.0", "from base import old", {"base<2"}));
  }

  repair::Result run(bool only_previews = false) {
    return with_context([&](const repair::Context& context) {
      repair::ImportJudge judge(context);
      if (only_previews) return repair::preview(context, judge, *this);
      RepairFolder folder(disk, FakeEnvironment::kTop);
      return repair::carry_out(context, folder, judge, *this);
    });
  }

  repair::Result with_context(const std::function<repair::Result(const repair::Context&)>& work) {
    const auto patch = [](const std::string&, bool = true) { return Outcome{.state = State::no_fatbin}; };
    const ExaminedEnvironment examined(disk, patch, machine, FakeEnvironment::kTop);
    const repair::Context context{{disk, machine, examined, gpus, {}, true},
                                  disk,
                                  programs,
                                  {examined.python.program},
                                  kTemporary,
                                  diagnose,
                                  patch,
                                  [this](const std::string& lock) { disk.remove(lock); },
                                  [] {},
                                  [](repair::Manager, const std::string&) {},
                                  [](const Message&) {},
                                  project_with_date(examined.python)};
    return work(context);
  }

  std::string plan_of(const repair::Result& result) { return joined(result.proposal.plan.results(), " "); }

  // Returns all that the user was told about why.
  std::string expect_no_change() {
    const Files before = environment.contents();
    const repair::Result result = run();
    EXPECT_NE(result.ending, Ending::applied) << plan_of(result);
    EXPECT_EQ(environment.contents(), before);
    EXPECT_FALSE(environment.has(".nvpe-repair"));
    return reports + result.obstacle.english();
  }

  void show_problems(const Findings& /*findings*/) override {}
  void show_attempt(const repair::Plan& plan) override { reports += formatted("[{}] ", joined(plan.results(), " ")); }
  void report(const Message& news) override { reports += news.english() + '\n'; }
  bool may_try() override { return ask("try", {}); }
  bool may_try_in_place(const repair::Proposal& proposal, const Message& /*reason*/) override {
    return ask("in place", proposal);
  }
  bool may_apply(const repair::Proposal& proposal) override { return ask("apply", proposal); }

 private:
  Project project_with_date(const Python& python) {
    Project project = read_project_files(disk, kProject, python);
    project.date = project_date;
    return project;
  }

  bool ask(const std::string& question, const repair::Proposal& proposal) {
    questions.push_back(question);
    shown = proposal;
    return answer(question);
  }
};

}  // namespace nvpe::testing
