#include "repair/transaction/transaction.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "core/base/json.h"
#include "repair/transaction/contents.h"
#include "tests/support/example_repair.h"
#include "tests/support/patch_fixture.h"

namespace nvpe::testing {
namespace {

using KeptTexts = std::multimap<std::string, std::string>;

struct RepairTransaction : ::testing::TestWithParam<InstalledBy> {
  FakeEnvironment venv = example_environment();
  const Files before = venv.contents();
  const std::vector<Wheel> wheels{base_wheel("1.0")};

  // `then` runs once the new files are in place, and `first` before that.
  void attempt(const std::function<void(Transaction&)>& then, const std::function<void()>& first = [] {}) {
    const FileChanges changes = venv.stage(wheels);
    venv.locked([&](RepairFolder& folder) {
      Transaction transaction(folder, changes);
      transaction.begin();
      first();
      venv.apply(transaction, wheels, GetParam());
      then(transaction);
    });
  }
};

INSTANTIATE_TEST_SUITE_P(By, RepairTransaction, ::testing::Values(InstalledBy::nvpe, InstalledBy::pip));

TEST_P(RepairTransaction, NamesTheUsersFilesBeforeItChangesAnything) {
  const FileChanges changes = venv.stage(wheels);
  venv.locked([&](RepairFolder& folder) {
    const std::vector<UserFile> files = Transaction(folder, changes).user_files();
    ASSERT_EQ(files.size(), 2);
    EXPECT_EQ(std::tie(files[0].path, files[0].kind), std::tuple(in_site("base/util.py"), UserFile::Kind::edited));
    EXPECT_EQ(std::tie(files[1].path, files[1].kind), std::tuple("README.md", UserFile::Kind::unrecorded));
    EXPECT_EQ(files[1].package, "base");
  });
  EXPECT_EQ(venv.contents(), before);
  EXPECT_FALSE(venv.has(".nvpe-repair"));
}

TEST_P(RepairTransaction, KeepsTheUsersFilesUnderTheirNamesThroughLaterRepairs) {
  const Committed committed = venv.repair(wheels, GetParam());
  EXPECT_EQ(venv.text(in_site("base/__init__.py")), "base 1.0");
  EXPECT_FALSE(venv.has(in_site("base/extra")));
  ASSERT_EQ(committed.kept.size(), 2);
  EXPECT_EQ(committed.kept[1].kept_at, venv.at(".nvpe-repair/kept-1/README.md"));
  venv.repair({plain_wheel("app", "2.0")}, GetParam());
  EXPECT_FALSE(venv.disk.has_entry(committed.backup));
  EXPECT_EQ(venv.kept(), (KeptTexts{{in_site("base/util.py"), "my edit"}, {"README.md", "my readme"}}));
}

TEST_P(RepairTransaction, AKeptFileThatTheUserDeletedDoesNotComeBack) {
  venv.repair(wheels, GetParam());
  venv.disk.remove(venv.at(".nvpe-repair/kept-1"));
  venv.repair({plain_wheel("app", "2.0")}, GetParam());
  EXPECT_EQ(venv.kept(), KeptTexts{});
}

TEST_P(RepairTransaction, ARollbackLeavesNoTrace) {
  attempt([](Transaction& transaction) { EXPECT_TRUE(transaction.roll_back().empty()); });
  EXPECT_EQ(venv.contents(), before);
  EXPECT_FALSE(venv.has(".nvpe-repair"));
}

TEST_P(RepairTransaction, ARollbackLeavesFilesThatWereSavedMeanwhile) {
  const Files saved{{"Scripts/mine.py", "1"}, {in_site("app/notes.txt"), "2"}, {in_site("base/notes.txt"), "3"}};
  attempt([&](Transaction& transaction) {
    for (const auto& [path, text] : saved) venv.save(path, text);
    venv.save(in_site("base/__init__.py"), "an edit of the new file");
    EXPECT_EQ(transaction.roll_back().size(), 1);
  });
  Files expected = before;
  expected.insert(saved.begin(), saved.end());
  EXPECT_EQ(venv.contents(), expected);
  EXPECT_EQ(venv.kept(), (KeptTexts{{in_site("base/__init__.py"), "an edit of the new file"}}));
}

TEST_P(RepairTransaction, KeepsAnEditMadeAfterThePlanOrAfterTheBackup) {
  const FileChanges changes = venv.stage(wheels);
  venv.locked([&](RepairFolder& folder) {
    Transaction transaction(folder, changes);
    venv.save(in_site("base/extra/new.py"), "after the plan");
    transaction.begin();
    venv.edit_in_place(in_site("base/__init__.py"), "after the backup");
    venv.apply(transaction, wheels, GetParam());
    EXPECT_EQ(transaction.commit().kept.size(), 4);
  });
  EXPECT_TRUE(venv.holds(in_site("base/extra/new.py"), "after the plan"));
  EXPECT_TRUE(venv.holds(in_site("base/__init__.py"), "after the backup"));
  venv.undo();
  EXPECT_EQ(venv.text(in_site("base/__init__.py")), "after the backup");
}

TEST_P(RepairTransaction, WorksWhereThereAreNoHardLinks) {
  venv.disk.volume().has_hard_links = false;
  venv.repair(wheels, GetParam());
  venv.undo();
  EXPECT_EQ(venv.contents(), before);
  EXPECT_FALSE(venv.has(".nvpe-repair"));
}

TEST_P(RepairTransaction, WaitsForAntivirusSoftware) {
  std::map<std::string, int> attempts;
  venv.while_locked = [&](const Step& step) {
    if ((step.operation == "move" || step.operation == "rename") && ++attempts[step.path] % 4 != 0)
      throw IoError(Fault::busy, "move", step.path, "sharing violation");
  };
  venv.repair(wheels, GetParam());
  venv.undo();
  EXPECT_EQ(venv.contents(), before);
  EXPECT_GT(venv.disk.volume().paused.count(), 0);
}

TEST_P(RepairTransaction, ReplacesADllThatAnotherEnvironmentHasLoaded) {
  const std::string dll = in_site("gpu/core.dll");
  venv.pip_install({"gpu", "2.0", {{dll, "two"}}});
  const Files with_dll = venv.contents();
  venv.disk.hard_link(venv.at(dll), R"(D:\other\core.dll)");
  venv.disk.at(venv.at(dll)).is_loaded = true;
  venv.repair({{"gpu", "1.0", {{dll, "one"}}}}, GetParam());
  EXPECT_EQ(venv.text(dll), "one");
  venv.disk.at(venv.at(dll)).is_loaded = true;
  venv.undo();
  EXPECT_EQ(venv.contents(), with_dll);
  EXPECT_EQ(venv.last_repair(), LastRepair::none);

  venv.repair({{"gpu", "1.0", {{dll, "one"}}}}, GetParam());
  const Committed later = venv.repair({plain_wheel("app", "2.0")}, GetParam());
  for (auto& [key, named] : venv.disk.volume().nodes) named.node->is_loaded = false;
  venv.undo();
  EXPECT_FALSE(venv.has(".nvpe-repair")) << later.backup;
  EXPECT_EQ(venv.disk.text(R"(D:\other\core.dll)"), "two");
}

TEST_P(RepairTransaction, AFileAndAFolderCanTakeEachOthersPlace) {
  venv.pip_install({"odd", "2.0", {{in_site("odd/a"), "file"}, {in_site("odd/b/c"), "in a folder"}}});
  venv.pip_install({"Cased", "2.0", {{in_site("Cased/a.py"), "2"}}});
  const Files with_both = venv.contents();
  venv.repair({{"odd", "1.0", {{in_site("odd/a/c"), "in a folder"}, {in_site("odd/b"), "file"}}},
               {"Cased", "1.0", {{in_site("cased/a.py"), "1"}}}},
              GetParam());
  EXPECT_TRUE(venv.contents().contains(in_site("cased")));
  venv.undo();
  EXPECT_EQ(venv.contents(), with_both);
}

TEST_P(RepairTransaction, AFileOfAnotherPackageIsNoUsersFileAndComesBack) {
  venv.pip_install({"left", "1.0", {{in_site("common/a.py"), "left's"}}});
  const Files with_left = venv.contents();
  EXPECT_TRUE(venv.repair({{"right", "1.0", {{in_site("common/a.py"), "right's"}}}}, GetParam()).kept.empty());
  venv.undo();
  EXPECT_EQ(venv.contents(), with_left);
}

TEST(StagedInstall, KeepsAFileThatAnEditorReplacedAfterTheBackup) {
  FakeEnvironment venv = example_environment();
  const FileChanges changes = venv.stage({base_wheel("1.0")});
  venv.locked([&](RepairFolder& folder) {
    Transaction transaction(folder, changes);
    transaction.begin();
    venv.save(in_site("base/__init__.py"), "late");
    venv.save("README.md", "later");
    transaction.install_staged(venv.kStaged, StagedFiles::copy);
    transaction.commit();
  });
  EXPECT_TRUE(venv.holds(in_site("base/__init__.py"), "late"));
  EXPECT_TRUE(venv.holds("README.md", "later") && venv.holds("README.md", "my readme"));
}

TEST(StagedInstall, LeavesAFileThatAnotherPackageListsToo) {
  FakeEnvironment venv;
  for (const char* name : {"cublas", "cudnn"}) venv.pip_install({name, "1.0", {{in_site("nvidia/__init__.py"), ""}}});
  venv.repair({{"cudnn", "", {}}});
  EXPECT_TRUE(venv.has(in_site("nvidia/__init__.py")));
  EXPECT_TRUE(venv.records_of("cudnn").empty());
}

TEST(StagedInstall, LeavesWhatCondaHasJustInstalledInAWheelsPlace) {
  FakeEnvironment venv;
  venv.pip_install(plain_wheel("both", "2.0"));
  const Files before = venv.contents();
  const std::string module = in_site("both/__init__.py");
  const std::string record = "conda-meta/py-both-1.0-0.json";
  FileChanges changes = venv.stage({{"both", "", {}}});
  changes.packages.push_back({{"py-both", "", "1.0"}, {}, {record, {{module, backup::hash_of_text("conda's")}}}});
  venv.locked([&](RepairFolder& folder) {
    Transaction transaction(folder, changes);
    transaction.begin();
    venv.save(module, "conda's");
    venv.save(record, Json{{"files", {module}}}.dump());
    transaction.install_staged(venv.kStaged, StagedFiles::move);
    EXPECT_TRUE(transaction.commit().kept.empty());
  });
  EXPECT_EQ(venv.text(module), "conda's");
  EXPECT_TRUE(venv.records_of("both").empty());
  venv.undo();
  EXPECT_EQ(venv.contents(), before);
}

TEST(StagedInstall, NamesAFileThatStandsWhereAFolderMustGo) {
  FakeEnvironment venv = example_environment();
  venv.save(in_site("blocked"), "mine");
  const Files before = venv.contents();
  EXPECT_CONTAINS(failure_of([&] { venv.repair({base_wheel("1.0"), plain_wheel("blocked", "1.0")}); }),
                  "blocked is in the way");
  EXPECT_EQ(venv.contents(), before);
}

TEST(TransactionLimits, NothingIsChangedOutsideTheEnvironmentOrThroughALink) {
  FakeEnvironment venv = example_environment();
  for (const char* line : {"../../../x.py,,", "C:\\x.py,,", "../../.nvpe-repair/lock,,", "a.py:stream,,"}) {
    venv.save(in_site("bad-1.0.dist-info/RECORD"), line);
    EXPECT_CONTAINS(failure_of([&] { venv.repair({{"bad", "", {}}}); }), "outside") << line;
  }
  venv.disk.remove(venv.at(in_site("base/extra")));
  venv.disk.link(venv.at(in_site("base/extra")), R"(D:\elsewhere)");
  EXPECT_CONTAINS(failure_of([&] { venv.repair({base_wheel("1.0")}); }), "extra is a link");
  venv.disk.link(venv.at(".nvpe-repair"), R"(D:\elsewhere)");
  EXPECT_CONTAINS(failure_of([&] { venv.repair({plain_wheel("app", "2.0")}); }), ".nvpe-repair is a link");
}

TEST(TransactionLimits, OneRepairAtATimeAndNoneOverAnInterruptedOne) {
  FakeEnvironment venv = example_environment();
  const FileChanges changes = venv.stage({base_wheel("1.0")});
  venv.locked([&](RepairFolder& folder) {
    EXPECT_CONTAINS(failure_of([&] { const RepairFolder second(venv.disk, venv.kTop); }), "another repair");
    Transaction(folder, changes).begin();
  });
  EXPECT_EQ(venv.last_repair(), LastRepair::interrupted);
  EXPECT_CONTAINS(failure_of([&] { venv.repair({plain_wheel("app", "2.0")}); }), "--undo");
}

TEST(TransactionLimits, AFullDiskStopsItBeforeAnyChange) {
  FakeEnvironment venv = example_environment();
  const Files before = venv.contents();
  venv.while_locked = [&](const Step& step) { venv.disk.volume().is_full |= step.operation == "link"; };
  EXPECT_THROW(venv.repair({base_wheel("1.0")}), IoError);
  EXPECT_EQ(venv.contents(), before);
  EXPECT_FALSE(venv.has(".nvpe-repair"));
}

}  // namespace
}  // namespace nvpe::testing
