// What a transaction makes of nvpe's own changes, and of the records of conda and of eggs.
#include <gtest/gtest.h>

#include "core/base/json.h"
#include "repair/transaction/contents.h"
#include "tests/support/example_repair.h"
#include "tests/support/patch_fixture.h"

namespace nvpe::testing {
namespace {

TEST(OwnChanges, APthFileAndPatchesAreUndone) {
  FakeEnvironment venv = example_environment();
  venv.save(in_site("nvpe.pth"), "first\n");
  venv.save(in_site("app/gpu.dll"), "");
  const Files before = venv.contents();
  venv.locked([&](RepairFolder& folder) {
    Transaction transaction(folder, {.own_files = {{in_site("nvpe.pth"), "first\nsecond\n"}, {".lock", ""}}});
    EXPECT_TRUE(transaction.user_files().empty());
    transaction.begin();
    transaction.commit({venv.at(in_site("app/gpu.dll")), R"(D:\elsewhere\gpu.dll)"});
  });
  EXPECT_EQ(venv.text(in_site("nvpe.pth")), "first\nsecond\n");
  EXPECT_EQ(plan_undo(venv.disk, venv.kTop).patched, std::vector{venv.at(in_site("app/gpu.dll"))});
  venv.undo();
  EXPECT_EQ(venv.contents(), before);
}

TEST(OwnChanges, APatchIsNoEdit) {
  FakeEnvironment venv;
  Runs runs{venv.disk};
  const auto with_dll = [](const std::string& version, const Bytes& dll) {
    return Wheel{"gpu", version, {{in_site("gpu/a.dll"), {dll.begin(), dll.end()}}}};
  };
  const std::string dll = venv.at(in_site("gpu/a.dll"));
  venv.pip_install(with_dll("2.0", make_dll()));
  ASSERT_TRUE(runs.patch({}, dll).edited);
  const Files before = venv.contents();
  EXPECT_TRUE(venv.repair({with_dll("1.0", make_dll({.timestamp = 2}))}).kept.empty());
  ASSERT_TRUE(runs.patch({.clear_aslr = true}, dll).edited);
  EXPECT_TRUE(venv.undo().empty());
  EXPECT_EQ(venv.contents(), before);

  venv.disk.at(dll).bytes.back() ^= 1;
  EXPECT_EQ(venv.repair({with_dll("1.0", make_dll({.timestamp = 2}))}).kept.size(), 1);
}

TEST(PackageRecords, CondaHasItsOwnNamesForNoarchFilesAndHashesAfterItsEdits) {
  FakeEnvironment venv;
  const auto install = [&](const std::string& version) {
    const Files files{{in_site("half/a.py"), "a " + version},
                      {"Library/half.cfg", "prefix " + version},
                      {in_site("half-" + version + ".dist-info/METADATA"), version}};
    Json record{{"files", {"Scripts/half.exe"}}};
    venv.save("Scripts/half.exe", "launcher " + version);
    for (const auto& [path, text] : files) {
      venv.save(path, text);
      record["files"].push_back(path);
      record["paths_data"]["paths"].push_back(
          path.starts_with("Library")
              ? Json{{"_path", path}, {"sha256", "00"}, {"sha256_in_prefix", backup::hash_of_text(text)}}
              : Json{{"_path", path.substr(4)}, {"sha256", backup::hash_of_text(text)}});
    }
    venv.save("conda-meta/py-half-" + version + "-0.json", record.dump());
  };
  install("2.0");
  venv.save("conda-meta/history", "+half-2.0\n");
  const Files before = venv.contents();
  const PackageRecord old = read_package_record(venv.disk, venv.kTop, venv.at("conda-meta/py-half-2.0-0.json"));
  venv.locked([&](RepairFolder& folder) {
    Transaction transaction(folder, {{{{"py-half", "2.0", "1.0"}, old}}});
    ASSERT_EQ(transaction.user_files().size(), 1);
    EXPECT_EQ(transaction.user_files()[0].kind, UserFile::Kind::unverified);
    transaction.begin();
    for (const PackageFile& file : old.files) venv.disk.remove(venv.at(file.path));
    venv.disk.remove(venv.at(in_site("half-2.0.dist-info")));
    install("1.0");
    venv.edit_in_place("conda-meta/history", "+half-2.0\n+half-1.0\n");
    transaction.commit();
  });
  FakeEnvironment later = venv;
  EXPECT_TRUE(venv.undo().empty());
  EXPECT_EQ(venv.contents(), before);

  later.edit_in_place("conda-meta/history", "+half-2.0\n+half-1.0\n+other\n");
  EXPECT_TRUE(later.undo().empty());
  EXPECT_CONTAINS(later.text("conda-meta/history"), "+other");
}

TEST(PackageRecords, AnEggHasNoHashesSoAllItsFilesAreKept) {
  FakeEnvironment venv;
  venv.save(in_site("old-1.0-py3.8.egg-info/top_level.txt"), "old\n.\n..\n");
  venv.save(in_site("mine.py"), "mine");
  venv.save(in_site("old/__init__.py"), "code");
  const Files before = venv.contents();
  venv.repair({plain_wheel("old", "2.0")});
  EXPECT_TRUE(venv.holds(in_site("old/__init__.py"), "code"));
  EXPECT_EQ(venv.records_of("old").size(), 1);
  EXPECT_TRUE(venv.has(in_site("mine.py")));
  venv.undo();
  EXPECT_EQ(venv.contents(), before);
}

}  // namespace
}  // namespace nvpe::testing
