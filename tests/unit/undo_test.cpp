// Restoring everything leaves nothing patched, or names it.
#include "core/base/path.h"
#include "tests/support/engine_fixture.h"

namespace nvpe::testing {
namespace {

// The flag says whether it is restore mode that restores, or the uninstaller.
struct UndoTest : EngineFixture, ::testing::WithParamInterface<bool> {
  std::string patched;

  UndoTest() {
    settings = {};
    install_windows(disk);
    patched = join_path(install_environment(disk, R"(D:\x)", kAna), "a.dll");
    start();
  }

  // Empty if it has finished.
  std::string restore_all() {
    if (!GetParam()) return joined(uninstall().left, " ");
    settings.mode = Mode::restore;
    start();
    const Status found = status();
    EXPECT_EQ(status({false, {kBo}}).restore_finished, found.restore_finished);
    EXPECT_EQ(found.restore_finished, found.problems.empty());
    return joined(found.problems, " ") + (found.not_restored.empty() ? "" : found.not_restored[0].path);
  }
};

TEST_P(UndoTest, FindsAFileWhereverItWasMovedOrCopied) {
  disk.make_folder(R"(D:\$Recycle.Bin)", sddl("SY", kUsersRead));
  disk.make_folder(R"(D:\$Recycle.Bin\S-1-5-21-1)", sddl(kAna.text(), full_control(kAna.text())));
  std::vector<std::string> places{R"(D:\games\a.dll)",
                                  R"(D:\x\node_modules\a.dll)",
                                  R"(D:\y\.git\a.dll)",
                                  R"(D:\$Recycle.Bin\S-1-5-21-1\$R12AB.dll)",
                                  R"(D:\x\Lib\site-packages\~pu\a.dll)",
                                  R"(C:\Users\ana\Desktop\a.dll)"};
  for (const std::string& place : places) disk.put(place, disk.at(patched).bytes);
  places.emplace_back(R"(D:\Windows.old\renamed.bak)");
  disk.move(patched, places.back());
  EXPECT_EQ(restore_all(), "");
  for (const std::string& place : places) EXPECT_EQ(disk.at(place).bytes, make_dll()) << place;
  EXPECT_EQ(read_history(disk, kData, 0).edits.size(), 1 + places.size());
}

TEST_P(UndoTest, FindsAFileOutsideTheRootsOfToday) {
  settings = {.discover = false, .roots = {{R"(C:\Users\bo)"}}};
  EXPECT_EQ(restore_all(), "");
  EXPECT_EQ(disk.at(patched).bytes, make_dll());
}

TEST_P(UndoTest, AccountsForAFileThatIsGoneOrOverwritten) {
  disk.overwrite(patched, Bytes(10));
  disk.move(patched, R"(D:\notes.txt)");
  disk.at(R"(D:\notes.txt)").is_being_written = true;
  EXPECT_EQ(restore_all(), "");
  disk.remove(R"(D:\notes.txt)");
  EXPECT_EQ(restore_all(), "");
}

TEST_P(UndoTest, WaitsForAnAbsentVolumeUntilItIsGivenUp) {
  disk.remove(R"(D:\x)");
  const std::string ledger = disk.text(kLedger);
  disk.volume().tag = 9;
  EXPECT_CONTAINS(restore_all(), "1 file may still be patched on the volume 0000-0001");
  disk.volume().is_mounted = false;
  EXPECT_CONTAINS(restore_all(), "1 file may still be patched on the volume 0000-0001");

  settings.give_up_volumes = {"0000-0001"};
  EXPECT_EQ(restore_all(), "");
  settings.give_up_volumes.clear();
  give_up_volume(disk, kData, 1);
  EXPECT_EQ(restore_all(), "");
  EXPECT_EQ(disk.text(kLedger), ledger);
}

TEST_P(UndoTest, TakesAFileOnACloneForTheRecordedOneOnlyIfItIsThatBuild) {
  disk.volume().tag = 9;
  EXPECT_EQ(restore_all(), "");
  disk.overwrite(patched, healthy_dll());
  EXPECT_CONTAINS(restore_all(), "on the volume 0000-0001");
}

TEST_P(UndoTest, DoesNotFinishWhileTheLedgerCannotBeRead) {
  disk.remove(R"(D:\x)");
  disk.at(kLedger).is_locked = true;
  EXPECT_CONTAINS(restore_all(), "ledger.jsonl");
  disk.put(kLedger, "garbage\n");
  EXPECT_CONTAINS(restore_all(), "damaged");
}

INSTANTIATE_TEST_SUITE_P(By, UndoTest, ::testing::Bool(),
                         [](const auto& test) { return test.param ? "RestoreMode" : "Uninstalling"; });

TEST(Undo, OnlyARecordedFileThatIsLeftOrAnUnreadLedgerStopsTheUninstall) {
  EngineRig rig;
  const std::vector<std::string> files{R"(D:\env\loaded.dll)", R"(D:\env\locked.dll)", R"(D:\env\moved.dll)"};
  for (const std::string& file : files) rig.disk.put(file, make_dll());
  rig.start();
  rig.disk.at(files[0]).is_loaded = true;
  rig.disk.at(files[1]).is_locked = true;
  rig.disk.at(files[2]).read_only = true;
  rig.disk.move(files[2], R"(D:\moved.bak)");
  rig.disk.put(R"(D:\env\never patched.dll)", make_dll()).is_locked = true;
  const RestoreResult first = rig.uninstall();
  EXPECT_EQ(first.unfinished.size(), 3);
  for (const char* name : {"loaded.dll", "locked.dll", "moved.bak"})
    EXPECT_CONTAINS(joined(first.unfinished, " "), name);

  rig.disk.volume().is_mounted = false;
  rig.disk.remove(R"(D:\moved.bak)");
  rig.disk.at(files[0]).is_loaded = rig.disk.at(files[1]).is_locked = false;
  const RestoreResult second = rig.uninstall();
  EXPECT_EQ(second.left.size(), 2) << joined(second.left, "\n");
  EXPECT_TRUE(second.unfinished.empty());

  rig.disk.at(kLedger).is_locked = true;
  EXPECT_CONTAINS(joined(rig.uninstall().unfinished, " "), "ledger.jsonl");
}

TEST(Undo, ADamagedLineInTheHoldsDoesNotStandInTheWay) {
  Runs runs;
  runs.disk.put(kDll, make_dll());
  runs.patch();
  runs.disk.put(R"(C:\nvpe\holds.jsonl)", "garbage");
  EXPECT_TRUE(runs.restore().edited);
  const std::string holds = runs.disk.text(R"(C:\nvpe\holds.jsonl)");
  EXPECT_TRUE(holds.starts_with("garbage\n{") && contains(holds, R"("held":true)")) << holds;
}

}  // namespace
}  // namespace nvpe::testing
