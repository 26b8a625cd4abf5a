// Kills and I/O errors at every step, and random histories in which no text of the user's may be lost.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "core/base/failure.h"
#include "tests/support/example_repair.h"

namespace nvpe::testing {
namespace {

void finish_undo(FakeEnvironment& venv) {
  if (venv.last_repair() != LastRepair::none) venv.undo();
}

using Work = std::function<void(FakeEnvironment&)>;

// With NVPE_EXHAUSTIVE=1 these tests take minutes.
bool is_exhaustive() { return std::getenv("NVPE_EXHAUSTIVE") != nullptr; }

// Goes through the steps of the work, each time from the same start. Returns how many there were.
int for_each_accident(const FakeEnvironment& start, Accident accident, const Work& work, const Work& check,
                      int first_step = 0, int stride = 1) {
  for (int step = first_step;; step += stride) {
    SCOPED_TRACE(step);
    FakeEnvironment venv = start;
    if (!run_with_accident(venv, accident, step, [&] { work(venv); }) || ::testing::Test::HasFailure()) return step;
    check(venv);
  }
}

// Each first kill is paired with every 16th step of its recovery, starting one step later each time.
int for_each_two_kills(const FakeEnvironment& start, const Work& work, const Work& check) {
  const int stride = is_exhaustive() ? 1 : 16;
  int kills = 0;
  return for_each_accident(start, Accident::kill, work, [&](FakeEnvironment& venv) {
    for_each_accident(venv, Accident::kill, finish_undo, check, kills++ % stride, stride);
    check(venv);
  });
}

struct TransactionFaults : ::testing::Test {
  FakeEnvironment start = example_environment();
  const Files before = start.contents();
  const Work is_undone_fully = [&](FakeEnvironment& venv) {
    finish_undo(venv);
    EXPECT_EQ(venv.contents(), before);
    EXPECT_EQ(venv.last_repair(), LastRepair::none);
  };

  static void repair_by_nvpe(FakeEnvironment& venv) { venv.repair({base_wheel("1.0")}); }
  static void repair_by_pip(FakeEnvironment& venv) { venv.repair({base_wheel("1.0")}, InstalledBy::pip); }
};

TEST_F(TransactionFaults, AKillAtAnyStepOfARepairAndAnotherInItsRecovery) {
  EXPECT_GT(for_each_two_kills(start, repair_by_nvpe, is_undone_fully), 40);
}

TEST_F(TransactionFaults, AKillAtAnyStepOfAnUndoAndAnotherInItsRecovery) {
  repair_by_nvpe(start);
  start.save(in_site("base/__init__.py"), "edited since");
  const auto is_undone_with_the_edit = [&](FakeEnvironment& venv) {
    is_undone_fully(venv);
    EXPECT_TRUE(venv.holds(in_site("base/__init__.py"), "edited since"));
  };
  EXPECT_GT(for_each_two_kills(start, finish_undo, is_undone_with_the_edit), 20);
}

TEST_F(TransactionFaults, AKillAtAnyStepOfPipWithAndWithoutHardLinks) {
  for (const bool has_hard_links : {true, false}) {
    start.disk.volume().has_hard_links = has_hard_links;
    EXPECT_GT(for_each_accident(start, Accident::kill, repair_by_pip, is_undone_fully), 40);
  }
}

TEST_F(TransactionFaults, ARepairThatMeetsAnErrorIsWholeOrRolledBack) {
  FakeEnvironment repaired = start;
  repair_by_nvpe(repaired);
  const Files after = repaired.contents();
  const auto check = [&](FakeEnvironment& venv) {
    EXPECT_EQ(venv.contents(), venv.last_repair() == LastRepair::finished ? after : before);
    is_undone_fully(venv);
  };
  EXPECT_GT(for_each_accident(start, Accident::failure, repair_by_nvpe, check), 200);
}

TEST_F(TransactionFaults, AnUndoThatMeetsAnErrorCanBeRunAgain) {
  repair_by_nvpe(start);
  EXPECT_GT(for_each_accident(start, Accident::failure, finish_undo, is_undone_fully), 100);
}

TEST_F(TransactionFaults, AnEditAfterAKilledUndoSurvives) {
  repair_by_nvpe(start);
  const auto edit_and_finish = [&](FakeEnvironment& venv) {
    const std::string module = in_site("base/__init__.py");
    const bool can_edit = venv.has(module);
    if (can_edit) venv.edit_in_place(module, "in place");
    venv.save("README.md", "saved anew");
    finish_undo(venv);
    EXPECT_TRUE(!can_edit || venv.holds(module, "in place"));
    EXPECT_TRUE(venv.holds("README.md", "saved anew"));
    EXPECT_EQ(venv.records_of("base"), std::vector{venv.at(base_wheel("2.0").record())});
  };
  for_each_accident(start, Accident::kill, finish_undo, edit_and_finish);
}

class RandomHistory {
 public:
  explicit RandomHistory(unsigned seed) : random_(seed) {
    venv_.disk.volume().has_hard_links = seed % 4 != 0;
    for (const char* name : {"a", "b"}) venv_.pip_install(any_wheel(name));
  }

  const std::string& log() const { return log_; }

  void take_step() {
    const int choice = below(10);
    if (choice < 3) return write_as_user();
    if (choice < 4) return install_as_user();
    const bool undoes = choice > 7 || venv_.last_repair() == LastRepair::interrupted;
    const Accident accident = below(3) == 0 ? Accident::failure : Accident::kill;
    const int step = below(accident == Accident::kill ? 120 : 800);
    log_ += formatted("\n{} with {} at {}", undoes ? "undo" : "repair", accident == Accident::kill ? "kill" : "error",
                      step);
    run_with_accident(venv_, accident, step, [&] {
      try {
        undoes ? finish_undo(venv_) : repair();
      } catch (const Failure& failure) {
        if (accident == Accident::kill) {
          EXPECT_PRED2(contains, failure.what(), "changed again since");
        }
      }
    });
  }

  // Halfway through, a file may be in the backup only.
  void expect_no_loss() {
    if (venv_.last_repair() == LastRepair::interrupted) return;
    for (const auto& [text, path] : work_) EXPECT_TRUE(venv_.holds(path, text)) << path << " lost " << text;
    for (const char* name : {"a", "b", "c"}) EXPECT_LE(venv_.records_of(name).size(), 1) << name;
  }

  void finish() {
    while (venv_.last_repair() == LastRepair::interrupted) venv_.undo();
    expect_no_loss();
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  std::string any_name() { return {static_cast<char>('a' + below(3))}; }

  std::string any_path(const std::string& name) {
    const std::vector<std::string> paths{in_site(name + "/__init__.py"), in_site(name + "/sub/x.py"),
                                         in_site("common/y.py"), "README.md", "Scripts/" + name + ".exe"};
    return paths[static_cast<std::size_t>(below(5))];
  }

  Wheel any_wheel(const std::string& name) {
    Wheel wheel = plain_wheel(name, formatted("{}.0", below(3)));
    for (int count = 0; count < 2; ++count) wheel.files[any_path(name)] = name + wheel.version;
    log_ += formatted(" [{} {}]", name, wheel.version);
    return wheel;
  }

  // What users overwrite themselves, or with their own pip, is not nvpe's loss.
  void forget_overwritten(const std::function<void()>& change) {
    const Files earlier = venv_.contents();
    change();
    const Files now = venv_.contents();
    for (const auto& [path, text] : earlier) {
      if (!now.contains(path) || now.at(path) != text) work_.erase(text);
    }
  }

  void write_as_user() {
    const std::string path = any_path(any_name());
    const std::string text = formatted("work {}", ++writes_);
    const bool is_in_place = venv_.has(path) && below(2) == 0;
    forget_overwritten([&] { is_in_place ? venv_.edit_in_place(path, text) : venv_.save(path, text); });
    work_[text] = path;
    log_ += formatted("\n{} to {}{}", text, path, is_in_place ? " in place" : "");
  }

  void install_as_user() {
    const std::string name = any_name();
    log_ += "\npip " + name;
    forget_overwritten([&] { below(3) == 0 ? venv_.pip_uninstall(name) : venv_.pip_install(any_wheel(name)); });
  }

  void repair() {
    std::vector<Wheel> wheels{any_wheel(any_name())};
    if (const std::string other = any_name(); other != wheels[0].name)
      wheels.push_back(below(3) == 0 ? Wheel{other, "", {}} : any_wheel(other));
    venv_.repair(wheels, below(2) == 0 ? InstalledBy::nvpe : InstalledBy::pip);
  }

  std::mt19937 random_;
  FakeEnvironment venv_;
  Files work_;  // the path of each text that the user wrote
  int writes_ = 0;
  std::string log_;
};

TEST(TransactionProperty, NoTextOfTheUsersIsEverLost) {
  const unsigned seeds = is_exhaustive() ? 500 : 20;
  for (unsigned seed = 0; seed < seeds && !HasFailure(); ++seed) {
    RandomHistory history(seed);
    for (int step = 0; step < 30 && !HasFailure(); ++step) {
      history.take_step();
      history.expect_no_loss();
    }
    history.finish();
    if (HasFailure()) ADD_FAILURE() << "seed " << seed << history.log();
  }
}

}  // namespace
}  // namespace nvpe::testing
