// Which installs the service reports to whose nvpenotify.
#include "tests/support/engine_fixture.h"

namespace nvpe::testing {
namespace {

struct InstallsTest : EngineFixture {
  const Caller ana{false, {kAna}};
  const std::string venv = R"(C:\Users\ana\venv)";
  const std::string site = venv + R"(\Lib\site-packages)";

  InstallsTest() {
    settings = {};
    install_windows(disk);
    install_environment(disk, venv, kAna, "pyvenv.cfg");
  }

  void hear(const std::string& path) { engine->on_change({path, false, false}, now); }
  std::vector<Install> installs(const Caller& caller) const { return installs_for(caller, *engine, now).installs; }
};

TEST_F(InstallsTest, OnlyAChangeOfRecordsIsAnInstallAndItEndsAfterTheQuietPeriod) {
  start();
  for (const char* name : {R"(\gpu\a.py)", R"(\gpu\vendored.dist-info\RECORD)", R"(\dist-info)"}) hear(site + name);
  EXPECT_TRUE(installs(ana).empty());
  hear(site + R"(\Pure-1.0.DIST-INFO\RECORD)");
  run_for(19s);
  ASSERT_EQ(installs(ana).size(), 1);
  EXPECT_EQ(installs(ana)[0].environment, venv);
  EXPECT_FALSE(installs(ana)[0].has_ended());
  run_for(1s);
  EXPECT_TRUE(installs(ana)[0].has_ended());
  const std::int64_t stamp = installs(ana)[0].stamp;
  hear(site + R"(\gpu\__pycache__\a.pyc)");
  EXPECT_EQ(installs(ana)[0].stamp, stamp);
  run_for(kInstallsAreKeptFor);
  EXPECT_TRUE(installs(ana).empty());
}

TEST_F(InstallsTest, UnpackingKeepsAnInstallGoingButNotForEver) {
  start();
  const Time begun = now;
  hear(site + R"(\~orch-1.0.dist-info)");
  while (!installs(ana).at(0).has_ended()) {
    hear(site + R"(\torch\lib\large.bin)");
    run_for(10s);
  }
  EXPECT_GT(now - begun, kLongestUnpacking);
  EXPECT_LT(now - begun, kLongestUnpacking + 1min);
}

TEST_F(InstallsTest, ACondaEnvironmentCountsEvenIfItsPackagesCameBeforeItWasKnown) {
  start();
  const std::string top = R"(D:\conda)";
  hear(top + R"(\conda-meta\numpy-1.json)");
  EXPECT_TRUE(installs(ana).empty());
  install_environment(disk, top, kAna);
  changed(top, true);
  run_for(15s);
  hear(top + R"(\Library\bin\large.bin)");
  run_for(15s);
  hear(top + R"(\pkgs\download.partial)");
  ASSERT_EQ(installs(ana).size(), 1);
  EXPECT_EQ(installs(ana)[0].environment, top);
  EXPECT_EQ(installs(ana)[0].quiet_ms, 15'000);
}

TEST_F(InstallsTest, NeitherAnotherUserNorAnAdminLearnsOfAPrivateOne) {
  start();
  hear(site + R"(\a-1.dist-info)");
  EXPECT_EQ(installs(ana).size(), 1);
  for (const Caller& other : {Caller{false, {kBo}}, Caller{true, {kBo, Sid::administrators()}}, Caller{}})
    EXPECT_TRUE(installs(other).empty());
}

TEST_F(InstallsTest, AFloodIsBoundedAndCrowdsOutNobodyElse) {
  start();
  hear(site + R"(\a-1.dist-info)");
  for (std::size_t i = 0; i < 2 * kMaxInstallFolders; ++i) {
    now += 1ms;
    hear(formatted(R"(C:\Users\bo\{}\site-packages\a.dist-info)", i));
  }
  EXPECT_EQ(engine->installs().folders().size(), kMaxInstallFolders + 1);
  EXPECT_EQ(installs(ana).size(), 1);
}

TEST_F(InstallsTest, OnASharedVolumeAFloodCrowdsOutOnlyItsOwnUser) {
  install_environment(disk, R"(D:\envs\ana)", kAna);
  for (std::size_t i = 0; i <= kMaxInstallFolders; ++i) install_environment(disk, formatted(R"(D:\envs\{})", i), kBo);
  start();
  hear(R"(D:\envs\ana\Lib\site-packages\a-1.dist-info)");
  for (std::size_t i = 0; i <= kMaxInstallFolders; ++i) {
    now += 1ms;
    hear(formatted(R"(D:\envs\{}\Lib\site-packages\a.dist-info)", i));
    hear(formatted(R"(D:\no environment\{}\site-packages\a.dist-info)", i));
  }
  EXPECT_EQ(engine->installs().folders().size(), 2 * kMaxInstallFolders + 1);
  EXPECT_EQ(std::ranges::count(installs(ana), R"(D:\envs\ana)", &Install::environment), 1);
}

TEST_F(InstallsTest, AFloodInOneOfAUsersEnvironmentsSparesTheOthers) {
  for (const char* top : {R"(C:\ProgramData\a)", R"(C:\ProgramData\b)"}) install_environment(disk, top, kAna);
  start();
  hear(R"(C:\ProgramData\a\Lib\site-packages\a-1.dist-info)");
  for (std::size_t i = 0; i <= kMaxInstallFolders; ++i) {
    now += 1ms;
    hear(formatted(R"(C:\ProgramData\b\{}\site-packages\a.dist-info)", i));
  }
  EXPECT_EQ(engine->installs().folders().size(), kMaxInstallFolders);
  EXPECT_EQ(installs(ana).size(), 2);
}

TEST_F(InstallsTest, NobodyIsNotifiedOfWhatWasInstalledWhileOffInAuditModeOrExcluded) {
  start();
  EXPECT_TRUE(installs_for(ana, *engine, now).may_warn_of_commit);
  for (const Settings& quiet : {Settings{.notify = false}, Settings{.mode = Mode::audit}, Settings{.exclude = {venv}},
                                Settings{.roots = {{.path = venv, .mode = Mode::audit}}}}) {
    settings = quiet;
    reconfigure();
    hear(site + R"(\a-1.dist-info)");
    EXPECT_TRUE(installs(ana).empty());
    EXPECT_EQ(installs_for(ana, *engine, now).may_warn_of_commit, quiet.notify && quiet.mode != Mode::audit);
    settings = {};
    reconfigure();
    EXPECT_TRUE(installs(ana).empty());
  }
  hear(site + R"(\a-1.dist-info)");
  EXPECT_EQ(installs(ana).size(), 1);
  machine.app_control = "Smart App Control is on";
  reconfigure();
  EXPECT_TRUE(installs(ana).empty());
  EXPECT_FALSE(installs_for(ana, *engine, now).may_warn_of_commit);
}

}  // namespace
}  // namespace nvpe::testing
