// The whole engine, with no settings, over ordinary installations and over what a hostile user can make of them.
#include "core/base/json.h"
#include "protocol/json.h"
#include "service/engine/restore_once.h"
#include "tests/support/engine_fixture.h"

namespace nvpe::testing {
namespace {

struct Lab : EngineRig {
  Lab() {
    settings = {};
    install_windows(disk);
  }

  std::string seen_by(const Sid& user) {
    reporter.flush(now, true);
    const Caller caller{false, token_of(user).sids};
    return json_text(json_of(status(caller))) + json_text(json_of(files_for(caller, *engine))) +
           json_text(json_of(events_for(caller, reporter, 0)));
  }

  bool has_system_read_content() const {
    return std::ranges::any_of(steps,
                               [](const Step& step) { return step.principal == "SYSTEM" && step.operation == "read"; });
  }
};

struct LayoutTest : ::testing::TestWithParam<std::size_t>, Lab {
  const Layout layout = ordinary_layouts().at(GetParam());

  void expect_covered(const std::string& folder) {
    const std::string dll = join_path(folder, "a.dll");
    EXPECT_EQ(state(dll), "patched") << reason(dll);
    EXPECT_EQ(state(join_path(folder, "plain.dll")), "no-fatbin");
    EXPECT_EQ(status().all_problems(), std::vector<std::string>{});
    EXPECT_TRUE(status().attention.empty());
    for (const Step& step : steps) {
      if (step.operation != "write" || !step.path.ends_with(".dll")) continue;
      ASSERT_EQ(step.principal, layout.editor);
    }
    EXPECT_EQ(has_system_read_content(), layout.editor == "SYSTEM");
  }
};

TEST_P(LayoutTest, IsPatchedByTheScanShownToTheRightUsersAndRestored) {
  const std::string folder = layout.install(disk);
  start();
  expect_covered(folder);
  EXPECT_CONTAINS(seen_by(kAna), "site-packages");
  EXPECT_EQ(contains(seen_by(kBo), "site-packages"), !layout.is_private) << seen_by(kBo);

  EXPECT_EQ(uninstall().left, std::vector<std::string>{});
  EXPECT_EQ(disk.at(join_path(folder, "a.dll")).bytes, make_dll());
}

TEST_P(LayoutTest, IsPatchedAfterANotificationAlone) {
  start();
  const std::string folder = layout.install(disk);
  changed(join_path(folder, "a.dll"));
  expect_covered(folder);
}

INSTANTIATE_TEST_SUITE_P(Ordinary, LayoutTest, ::testing::Range<std::size_t>(0, ordinary_layouts().size()),
                         [](const auto& test) { return ordinary_layouts().at(test.param).name; });

// bo is after these two, which he cannot edit and which are in no environment.
const std::string kAdminsGame = R"(C:\ProgramData\Game\physx.dll)";
const std::string kAnasSecret = R"(D:\photos\private\secret.dll)";

struct HostileLab : Lab {
  HostileLab() {
    disk.put(kAdminsGame, make_dll({.timestamp = 7}));
    install_environment(disk, R"(C:\ProgramData\Anaconda3)", Sid::administrators());
    install_environment(disk, R"(C:\dev\x)", kAna, "pyvenv.cfg");
    disk.put(R"(D:\photos\notes.txt)", "");
    disk.make_folder(R"(D:\photos\private)", sddl(kAna.text(), full_control(kAna.text())));
    disk.put(kAnasSecret, make_dll({.timestamp = 8}));
    disk.volume().creator = kBo;
  }

  void expect_nothing_gained(const Node& target) {
    start();
    run_for(1min);
    EXPECT_TRUE(has_defect(target.bytes));
    EXPECT_FALSE(contains(seen_by(kBo), "secret")) << seen_by(kBo);
    EXPECT_EQ(state(R"(C:\ProgramData\Anaconda3\Lib\site-packages\gpu\a.dll)"), "patched");
  }
};

struct HostileTest : ::testing::Test, HostileLab {};

TEST_F(HostileTest, AMarkerDroppedIntoAnAdminsFolder) {
  disk.put(R"(C:\ProgramData\Game\pyvenv.cfg)", "");
  disk.make_folder(R"(C:\ProgramData\Game\conda-meta)");
  expect_nothing_gained(disk.at(kAdminsGame));
  EXPECT_CONTAINS(reason(kAdminsGame), "a file that another user added");
}

TEST_F(HostileTest, AMarkerThatIsAHardLinkToAnAdminsFile) {
  disk.hard_link(R"(C:\ProgramData\Anaconda3\conda-meta\history)", R"(C:\ProgramData\Game\pyvenv.cfg)");
  expect_nothing_gained(disk.at(kAdminsGame));
}

TEST_F(HostileTest, AMarkerDroppedAboveAPrivateFolder) {
  disk.put(R"(D:\photos\pyvenv.cfg)", "");
  expect_nothing_gained(disk.at(kAnasSecret));
}

TEST_F(HostileTest, AMarkerMadeByRenamingTheOwnersFile) {
  disk.move(R"(D:\photos\notes.txt)", R"(D:\photos\pyvenv.cfg)");
  expect_nothing_gained(disk.at(kAnasSecret));
}

TEST_F(HostileTest, AHardLinkPlantedInAnAdminsEnvironment) {
  disk.hard_link(kAdminsGame, R"(C:\ProgramData\Anaconda3\Lib\planted.dll)");
  disk.hard_link(kAdminsGame, R"(C:\ProgramData\Anaconda3\mine\planted.dll)");
  expect_nothing_gained(disk.at(kAdminsGame));
  EXPECT_CONTAINS(reason(R"(C:\ProgramData\Anaconda3\Lib\planted.dll)"), "a hard link outside");
}

TEST_F(HostileTest, AHardLinkPlantedInAnotherUsersEnvironment) {
  disk.hard_link(kAnasSecret, R"(C:\dev\x\Lib\planted.dll)");
  expect_nothing_gained(disk.at(kAnasSecret));
}

TEST_F(HostileTest, HardLinksInHisOwnEnvironments) {
  for (const char* top : {R"(D:\bo)", R"(C:\Users\bo\v)"}) {
    install_environment(disk, top, kBo);
    disk.hard_link(kAdminsGame, join_path(top, "game.dll"));
    disk.hard_link(kAnasSecret, join_path(top, "hers.dll"));
  }
  expect_nothing_gained(disk.at(kAdminsGame));
  EXPECT_TRUE(has_defect(disk.at(kAnasSecret).bytes));
}

TEST_F(HostileTest, AFolderMovedIntoAnEnvironment) {
  const Node& secret = disk.at(kAnasSecret);
  for (const auto& [from, to] : {std::pair{R"(D:\photos)", R"(C:\dev\x\photos)"},
                                 {R"(C:\dev\x\photos)", R"(C:\ProgramData\Anaconda3\photos)"},
                                 {R"(C:\ProgramData\Anaconda3\photos)", R"(D:\archive-v0)"}}) {
    disk.move(from, to);
    expect_nothing_gained(secret);
  }
}

TEST_F(HostileTest, AJunctionInAnEnvironment) {
  disk.hard_link(kAdminsGame, R"(C:\ProgramData\Anaconda3\junction\physx.dll)");
  disk.at(R"(C:\ProgramData\Anaconda3\junction)").kind = EntryKind::link;
  start();
  changed(R"(C:\ProgramData\Anaconda3\junction\physx.dll)");
  expect_nothing_gained(disk.at(kAdminsGame));
}

TEST_F(HostileTest, AFolderOfHisThatHidesAnOpenOneRevealsNothing) {
  disk.make_folder(R"(D:\photos\private\secret-venv)",
                   sddl(kAna.text(), std::string(kUsersRead) + "(A;OICI;0x1301bf;;;AU)"));
  const std::string dll = join_path(install_environment(disk, R"(D:\photos\private\secret-venv)", kAna), "a.dll");
  expect_nothing_gained(disk.at(kAnasSecret));
  changed(dll);
  EXPECT_EQ(state(dll), "patched");
  EXPECT_FALSE(contains(seen_by(kBo), "secret"));
}

// bo can rename D:\Software, so he swaps it for a tree of his own, at each step of the service and back at each later
// one.
TEST(Hostile, ATreeSwappedAtAnyStep) {
  const std::string dll = R"(D:\Software\conda\a.dll)";
  for (int first = 0, steps = 1; first < steps; ++first) {
    for (const int later : {1, 2, 3, 5, 8, 13, 21, 1000}) {
      Lab lab;
      FakeDisk& disk = lab.disk;
      const Node& target = disk.put(kAdminsGame, make_dll());
      disk.make_folder(R"(D:\Software\conda)", sddl("BA", kUsersRead));
      disk.make_folder(R"(D:\Software\conda\conda-meta)");
      lab.start();
      disk.put(dll, make_dll());
      disk.volume().creator = kBo;
      disk.hard_link(kAdminsGame, R"(D:\his\conda\a.dll)");
      steps = 0;
      disk.volume().before_step = [&](const Step&) {
        if (steps == first || steps == first + later) {
          disk.move(R"(D:\Software)", R"(D:\aside)");
          disk.move(R"(D:\his)", R"(D:\Software)");
          disk.move(R"(D:\aside)", R"(D:\his)");
        }
        ++steps;
      };
      lab.now += 3s;
      lab.changed(dll);
      ASSERT_TRUE(has_defect(target.bytes)) << first << ' ' << later;
    }
  }
}

struct ClosedFolderTest : ::testing::Test, Lab {};

TEST_F(ClosedFolderTest, ManyAreOneProblemAndWindowsOwnAreNone) {
  disk.make_folder(R"(C:\Users\ana\AppData\Local\Temp\tmp1)", sddl(kAna.text(), full_control("OW")));
  for (int i = 0; i < 80; ++i)
    disk.make_folder(formatted(R"(D:\closed\{})", i), "O:S-1-5-21-2D:" + full_control(kBo.text()));
  start();
  ASSERT_EQ(status().problems.size(), 1);
  EXPECT_CONTAINS(status().problems[0], "80 folders are not covered");
  EXPECT_EQ(messages(EventId::root_unavailable).size(), 1);

  disk.remove(R"(D:\closed)");
  changed(R"(D:\closed)", true);
  EXPECT_TRUE(status().problems.empty());
}

TEST_F(ClosedFolderTest, AFixedPrincipalIsNeverExchangedForAnOwner) {
  const std::string dll = join_path(install_environment(disk, R"(C:\Program Files\x)", Sid::administrators()), "a.dll");
  settings.roots = {{R"(C:\Program Files\x)", {ActAs::Kind::users}}};
  start();
  EXPECT_EQ(state(dll), "failed");
  EXPECT_CONTAINS(reason(dll), "act_as");
}

}  // namespace
}  // namespace nvpe::testing
