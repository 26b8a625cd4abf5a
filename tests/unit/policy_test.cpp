// The settings in force, while Group Policy refreshes and users lock the file.
#include "service/engine/settings_keeper.h"
#include "tests/support/engine_fixture.h"

namespace nvpe::testing {
namespace {

Assignment value(const std::string& name, const std::string& text) { return {name, {{text, "policy"}}, "policy"}; }

const std::vector<Assignment> kStrict{value("mode", "audit"), value("exclude", "frozen")};

struct SettingsKeeperTest : EngineFixture {
  std::optional<std::string> file = "";
  bool is_file_locked = false;
  bool was_just_written = false;
  std::vector<Assignment> policy;
  std::optional<std::string> app_control;
  std::optional<SavedState> memory;
  std::optional<SettingsKeeper> keeper;

  void restart() {
    const auto read_file = [this] {
      if (is_file_locked) throw IoError(Fault::busy, "open", "nvpe.toml", "sharing violation");
      return file;
    };
    memory.emplace(disk, kData);
    keeper.emplace(SettingsSource{.file_name = "nvpe.toml",
                                  .read_file = read_file,
                                  .file_stamp = [this] { return Stamp{file.value_or("").size(), 1}; },
                                  .read_policy = [this] { return policy; },
                                  .was_policy_just_written = [this] { return was_just_written; },
                                  .variables = [](const std::string&) { return std::nullopt; }},
                   *memory, reporter);
    hear();
  }

  void hear() { keeper->refresh(app_control, PolicyWait::until_settled, now); }

  void set_policy(std::vector<Assignment> values) {
    policy = std::move(values);
    hear();
  }

  // It wakes only when it has asked to.
  void wait(Clock::duration time) {
    const Time end = now + time;
    while (keeper->next_refresh().value_or(Time::max()) <= end) {
      now = keeper->next_refresh().value();
      hear();
    }
    now = end;
  }

  std::string mode() const { return keeper->settings() ? std::string(kModes.name(keeper->settings()->mode)) : "none"; }
};

TEST_F(SettingsKeeperTest, AValueThatVanishesForTwentySecondsChangesNothing) {
  policy = kStrict;
  app_control = "AppLocker";
  restart();
  for (int refreshes = 0; refreshes < 5; ++refreshes) {
    app_control.reset();
    set_policy({});
    wait(19s);
    EXPECT_TRUE(keeper->app_control());
    app_control = "AppLocker";
    set_policy({value("mode", "patch")});  // an earlier GPO's
    wait(1s);
    set_policy(kStrict);
    wait(3s);
  }
  EXPECT_EQ(mode(), "audit");
  EXPECT_EQ(messages(EventId::settings_applied).size(), 1);
}

TEST_F(SettingsKeeperTest, AValueAppliesOnceTheKeyIsQuietAndStopsWithinAMinute) {
  restart();
  set_policy(kStrict);
  wait(1900ms);
  EXPECT_EQ(mode(), "patch");
  wait(100ms);
  EXPECT_EQ(mode(), "audit");
  set_policy({});
  wait(1min);
  EXPECT_EQ(keeper->settings(), Settings{});
  EXPECT_FALSE(keeper->next_refresh());
}

TEST_F(SettingsKeeperTest, AnUnknownPolicyValueIsReportedOnceAndTheOthersApply) {
  for (const char* name : {"send_telemetry", "notify_admins", "max_size", "root_depth", "boost"}) {
    events.clear();
    policy = {value(name, "1"), value("exclude", "frozen")};
    restart();
    wait(1min);
    hear();
    EXPECT_FALSE(keeper->problem());
    EXPECT_EQ(keeper->settings(), Settings{.exclude = {R"(**\frozen)"}}) << name;
    EXPECT_CONTAINS(joined(keeper->warnings(), ""), "has no such setting, and ignores it");
    EXPECT_FALSE(messages(EventId::settings_warning).empty());
    events.clear();
    hear();
    EXPECT_TRUE(messages(EventId::settings_warning).empty());
  }
}

TEST_F(SettingsKeeperTest, AMisspelledPolicyValueForcesAuditModeButStopsNoRestoring) {
  file = "[[root]]\npath = 'D:\\env'\nmode = 'patch'";
  restart();
  for (const char* name : {"mdoe", "Excludes", "exlcude", "roots", "HardLinks", "hard-link", "singed"}) {
    set_policy({value(name, "x")});
    wait(1min);
    const Scope scope(keeper->settings().value(), machine);
    EXPECT_EQ(scope.mode_at(kDll), Mode::audit) << name;
    EXPECT_CONTAINS(scope.audit_reason().value_or(""), "looks like a misspelling");
  }
  set_policy({value("mode", "restore"), value("roots", "x")});
  wait(1min);
  EXPECT_EQ(Scope(keeper->settings().value(), machine).mode(), Mode::restore);
  set_policy({});
  wait(1min);
  EXPECT_EQ(Scope(keeper->settings().value(), machine).mode(), Mode::patch);
}

TEST_F(SettingsKeeperTest, ReloadTakesWhatIsThere) {
  policy = kStrict;
  app_control = "AppLocker";
  restart();
  policy.clear();
  keeper->refresh(std::nullopt, PolicyWait::none, now);
  EXPECT_FALSE(keeper->app_control());
  restart();
  EXPECT_EQ(keeper->settings(), Settings{});
}

TEST_F(SettingsKeeperTest, AStartInsideTheGapChangesNothing) {
  policy = kStrict;
  restart();
  const Settings before = keeper->settings().value();
  policy.clear();
  restart();
  wait(20s);
  EXPECT_EQ(keeper->settings(), before);

  policy = {value("mode", "patch")};
  restart();
  EXPECT_TRUE(keeper->is_waiting_for_policy());
  EXPECT_EQ(mode(), "none");
  wait(1s);
  set_policy(kStrict);
  wait(2s);
  EXPECT_EQ(keeper->settings(), before);
}

TEST_F(SettingsKeeperTest, AFirstStartBesideAFreshKeyOnlyAudits) {
  was_just_written = true;
  restart();
  EXPECT_EQ(mode(), "audit");
  wait(1min);
  EXPECT_EQ(mode(), "patch");
}

TEST_F(SettingsKeeperTest, BadOrMissingSettingsAreReportedOnceAndLeaveTheLastGoodOnes) {
  file = "mode = 'restore'";
  restart();
  for (const std::optional<std::string>& bad : {std::optional<std::string>("mdoe = 'patch'"), {}}) {
    file = bad;
    hear();
    hear();
    EXPECT_EQ(mode(), "restore");
    EXPECT_CONTAINS(keeper->problem().value(), "The last valid settings stay in effect");
  }
  EXPECT_EQ(messages(EventId::bad_settings).size(), 2);
  set_policy(kStrict);
  wait(2s);
  EXPECT_EQ(mode(), "audit");
  file = "";
  hear();
  EXPECT_FALSE(keeper->problem());
}

TEST_F(SettingsKeeperTest, AFileThatIsMissingAfterARestartDoesNotBringBackTheDefaults) {
  file.reset();
  restart();
  EXPECT_EQ(mode(), "patch");
  file = "mode = 'audit'";
  hear();
  file.reset();
  for (int restarts = 0; restarts < 2; ++restarts) {
    restart();
    EXPECT_EQ(mode(), "none");
    EXPECT_CONTAINS(keeper->problem().value_or(""), "nvpe.toml does not exist");
  }
  file = "";
  hear();
  EXPECT_EQ(mode(), "patch");
}

TEST_F(SettingsKeeperTest, NothingIsInForceUntilTheSettingsAreGood) {
  file = "mode = 'fast'";
  restart();
  EXPECT_EQ(mode(), "none");
  EXPECT_CONTAINS(keeper->problem().value(), "Nothing is covered");
}

TEST_F(SettingsKeeperTest, ALockedFileStopsNothingUnlessItHasChanged) {
  file = "mode = 'restore'";
  restart();
  is_file_locked = true;
  restart();
  EXPECT_EQ(mode(), "restore");
  EXPECT_FALSE(keeper->problem());

  file = "mode = 'audit'";
  restart();
  EXPECT_EQ(mode(), "none");
  EXPECT_CONTAINS(keeper->problem().value(), "nvpe.toml: sharing violation. Close the program that has it open");
  is_file_locked = false;
  wait(5s);
  EXPECT_EQ(mode(), "audit");
}

TEST_F(SettingsKeeperTest, ADamagedMemoryCountsAsNone) {
  for (const char* text : {"", "[", R"({"format":1})", R"({"format":1,"paths":[1],"file_stamp":7})"}) {
    disk.put(R"(C:\nvpe\state\settings.json)", text);
    disk.put(R"(C:\nvpe\state\environments.json)", text);
    const SavedState damaged(disk, kData);
    EXPECT_FALSE(damaged.settings());
    EXPECT_TRUE(damaged.environments().empty());
  }
}

}  // namespace
}  // namespace nvpe::testing
