#include <gtest/gtest.h>

#include "core/base/path.h"
#include "repair/transaction/journal.h"
#include "repair/transaction/undo.h"
#include "tests/support/example_repair.h"
#include "tests/support/patch_fixture.h"

namespace nvpe::testing {
namespace {

struct RepairUndo : ::testing::Test {
  FakeEnvironment venv = example_environment();
  const Files before = venv.contents();
  const Committed committed = venv.repair({base_wheel("1.0"), plain_wheel("app", "2.0"), plain_wheel("new", "1.0")});
  const std::string journal = join_path(committed.backup, "applied.journal");

  UndoPlan plan() { return plan_undo(venv.disk, venv.kTop); }
};

void expect_refusal(FakeEnvironment& venv, const std::string& advice) {
  const Files contents = venv.contents();
  const std::size_t entries = venv.disk.volume().nodes.size();
  EXPECT_CONTAINS(failure_of([&] { plan_undo(venv.disk, venv.kTop); }), advice);
  EXPECT_CONTAINS(failure_of([&] { venv.undo(); }), advice);
  EXPECT_EQ(venv.contents(), contents);
  EXPECT_EQ(venv.disk.volume().nodes.size(), entries);
}

TEST_F(RepairUndo, RestoresEverythingAndRemovesNewBytecode) {
  venv.save(in_site("new/__pycache__/__init__.cpython-312.pyc"), "bytecode");
  venv.save(in_site("base/__pycache__/util.cpython-312.pyc"), "newer bytecode");
  EXPECT_EQ(plan().packages,
            (std::vector<PackageVersions>{{"base", "2.0", "1.0"}, {"app", "1.0", "2.0"}, {"new", "", "1.0"}}));
  EXPECT_TRUE(plan().user_files.empty());
  EXPECT_TRUE(venv.undo().empty());
  EXPECT_EQ(venv.contents(), before);
  EXPECT_FALSE(venv.has(".nvpe-repair"));
  expect_refusal(venv, "no repair to undo");
}

TEST_F(RepairUndo, WorksOnAFullDisk) {
  venv.save(in_site("new/__init__.py"), "an edit");
  venv.disk.volume().is_full = true;
  venv.undo();
  EXPECT_EQ(venv.contents(), before);
  EXPECT_TRUE(venv.holds(in_site("new/__init__.py"), "an edit"));
}

TEST_F(RepairUndo, WorksAfterTheUserDeletedOrEditedAKeptFile) {
  venv.disk.remove(committed.kept[0].kept_at);
  venv.disk.overwrite(committed.kept[1].kept_at, {'x'});
  EXPECT_EQ(venv.undo().size(), 1);
  EXPECT_EQ(venv.contents(), before);
  EXPECT_TRUE(venv.holds("README.md", "x"));
}

TEST_F(RepairUndo, LeavesALaterInstallWholeEvenWhereItSharesAFile) {
  venv.pip_install({"later", "1.0", {{in_site("later.py"), "later"}, {in_site("new/__init__.py"), "new 1.0"}}});
  venv.undo();
  EXPECT_EQ(venv.text(in_site("new/__init__.py")), "new 1.0");
  venv.pip_uninstall("later");
  EXPECT_EQ(venv.contents(), before);
}

TEST_F(RepairUndo, KeepsFilesThatChangedSince) {
  venv.edit_in_place(in_site("base/__init__.py"), "rewritten at import");
  venv.save(in_site("new-1.0.dist-info/notes"), "mine");
  EXPECT_EQ(plan().user_files, (std::vector{in_site("base/__init__.py"), in_site("new-1.0.dist-info/notes")}));
  EXPECT_EQ(venv.undo().size(), 2);
  EXPECT_EQ(venv.contents(), before);
  EXPECT_TRUE(venv.holds(in_site("base/__init__.py"), "rewritten at import"));
}

TEST_F(RepairUndo, LeavesPackagesThatTheUserChangedAgain) {
  venv.pip_install(plain_wheel("app", "3.0"));
  venv.pip_uninstall("base");
  EXPECT_EQ(plan().changed_since.size(), 2);
  venv.undo();
  EXPECT_EQ(venv.text(in_site("app/__init__.py")), "app 3.0");
  EXPECT_EQ(venv.records_of("app").size(), 1);
  EXPECT_FALSE(venv.has(in_site("base")) || venv.has(in_site("new")));
  EXPECT_EQ(venv.text("README.md"), "my readme");
  EXPECT_TRUE(venv.holds(in_site("base/util.py"), "my edit"));
}

TEST_F(RepairUndo, RefusesIfTheUserChangedEveryPackageAgain) {
  venv.pip_install(base_wheel("2.0"));
  venv.pip_install({"app", "2.0", {{in_site("app/__init__.py"), "my own build"}}});
  venv.pip_uninstall("new");
  expect_refusal(venv, "Install the versions that you want");
}

TEST_F(RepairUndo, RefusesADamagedJournal) {
  const std::string text = venv.disk.text(journal);
  backup::Journal leading_out = *backup::parse_journal(text);
  leading_out.files[0].path = "../outside";
  for (const std::string& damaged : {std::string(), text.substr(0, text.size() / 2), replaced(text, "util", "utik"),
                                     backup::journal_text(leading_out)}) {
    venv.disk.put(journal, damaged);
    expect_refusal(venv, "Move that folder out");
  }
  venv.disk.remove(journal);
  expect_refusal(venv, "Move that folder out");
}

TEST_F(RepairUndo, RefusesIfASavedFileIsMissingOrChanged) {
  const backup::Journal parsed = *backup::parse_journal(venv.disk.text(journal));
  const auto file = std::ranges::find(parsed.files, in_site("app/__init__.py"), &backup::JournalFile::path);
  const std::string saved = join_path(committed.backup, formatted("0/{}", file->saved->number));
  venv.disk.overwrite(saved, {'a', 'p', 'p', ' ', '1', '.', '1'});
  expect_refusal(venv, "base==2.0 app==1.0");
  FakeEnvironment repaired_again = venv;
  repaired_again.repair({plain_wheel("more", "1.0")});
  EXPECT_TRUE(repaired_again.holds(file->path, "app 1.1"));
  venv.disk.remove(saved);
  expect_refusal(venv, "base==2.0 app==1.0");
}

TEST_F(RepairUndo, WorksAfterTheEnvironmentWasCopiedWithNewFileTimes) {
  for (auto& [key, named] : venv.disk.volume().nodes) named.node->modified += 1000;
  EXPECT_TRUE(venv.undo().empty());
  EXPECT_EQ(venv.contents(), before);
}

TEST_F(RepairUndo, GoesNowhereThroughALink) {
  venv.disk.remove(venv.at(in_site("new")));
  venv.disk.link(venv.at(in_site("new")), R"(D:\checkout)");
  expect_refusal(venv, "Replace it with a copy");
}

TEST_F(RepairUndo, SaysWhatToDoIfAFileStaysLockedAndThenGoesOn) {
  Node& held = venv.disk.at(venv.at(in_site("new/__init__.py")));
  held.is_locked = true;
  EXPECT_CONTAINS(failure_of([&] { venv.undo(); }), "--undo again");
  held.is_locked = false;
  EXPECT_EQ(venv.last_repair(), LastRepair::interrupted);
  venv.undo();
  EXPECT_EQ(venv.contents(), before);
}

TEST_F(RepairUndo, ReportsAFileThatAKilledUndoKept) {
  venv.save(in_site("new/__init__.py"), "an edit");
  venv.while_locked = [&](const Step&) {
    if (!venv.has(in_site("new/__init__.py"))) throw ProcessKilled();
  };
  EXPECT_THROW(venv.undo(), ProcessKilled);
  venv.while_locked = nullptr;
  const KeptFiles kept = venv.undo();
  ASSERT_EQ(kept.size(), 1);
  EXPECT_EQ(kept[0].path, in_site("new/__init__.py"));
  EXPECT_EQ(venv.disk.text(kept[0].kept_at), "an edit");
}

TEST_F(RepairUndo, UndoesAllTransactionsOfTheLastRepair) {
  const Files repaired_once = venv.contents();
  venv.locked([&](RepairFolder& folder) {
    for (const char* version : {"3.0", "4.0"}) {
      Transaction transaction(folder, venv.stage({plain_wheel("app", version)}));
      transaction.begin();
      transaction.install_staged(venv.kStaged, StagedFiles::move);
      transaction.commit();
    }
  });
  EXPECT_EQ(plan().packages, (std::vector<PackageVersions>{{"app", "2.0", "4.0"}}));
  EXPECT_TRUE(plan().changed_since.empty() && plan().user_files.empty());
  venv.undo();
  EXPECT_EQ(venv.contents(), repaired_once);
  EXPECT_EQ(venv.last_repair(), LastRepair::none);
}

TEST_F(RepairUndo, AfterAKillItClearsWhatPipStashedAndLeavesTheEarlierRepair) {
  const Files repaired_once = venv.contents();
  venv.locked([&](RepairFolder& folder) { Transaction(folder, venv.stage({plain_wheel("app", "3.0")})).begin(); });
  venv.disk.move(venv.at(in_site("app")), venv.at(in_site("~pp")));
  venv.undo();
  EXPECT_EQ(venv.contents(), repaired_once);
  venv.undo();
  EXPECT_EQ(venv.contents(), before);
}

TEST_F(RepairUndo, AfterAKillItLeavesWhatTheUserInstalledSince) {
  const std::vector<Wheel> wheels{plain_wheel("app", "3.0"), plain_wheel("new", "3.0")};
  venv.locked([&](RepairFolder& folder) {
    Transaction transaction(folder, venv.stage(wheels));
    transaction.begin();
    venv.apply(transaction, wheels, InstalledBy::pip);
  });
  venv.pip_install(plain_wheel("app", "4.0"));
  venv.pip_install(plain_wheel("later", "1.0"));
  venv.undo();
  EXPECT_EQ(venv.text(in_site("app/__init__.py")), "app 4.0");
  EXPECT_EQ(venv.text(in_site("new/__init__.py")), "new 1.0");
  EXPECT_TRUE(venv.has(in_site("later/__init__.py")));
}

TEST_F(RepairUndo, AfterAKillDuringTheBackupItLeavesTheNewVersionIfTheUserInstalledThat) {
  venv.while_locked = [](const Step& step) {
    if (step.path.ends_with("applying.journal")) throw ProcessKilled();
  };
  EXPECT_THROW(venv.repair({plain_wheel("app", "3.0")}), ProcessKilled);
  venv.while_locked = nullptr;
  venv.pip_install(plain_wheel("app", "3.0"));
  const Files installed = venv.contents();
  venv.undo();
  EXPECT_EQ(venv.contents(), installed);
}

}  // namespace
}  // namespace nvpe::testing
