// Records whose lists of files must not mislead `doctor`. tests/e2e/test_metadata.py has the forms of metadata.
#include "tests/support/doctor_fixture.h"

namespace nvpe::testing {
namespace {

struct RecordsTest : DoctorFixture {
  void put_record(const std::string& record, const std::string& lines) {
    disk.put(join_path(kSite, record + ".dist-info/METADATA"), "");
    disk.put(join_path(kSite, record + ".dist-info/RECORD"), lines);
  }

  void put_module(const std::string& path, std::size_t size = 0) {
    disk.put(join_path(kSite, path), std::string(size, '#'));
  }
};

TEST_F(RecordsTest, TheRecordThatDescribesTheFilesCountsWhicheverIsNewer) {
  install("app-1.0", {}, "Requires-Dist: lib==2.0");
  put_module("lib/__init__.py", 20);
  put_record("lib-2.0", "lib/__init__.py,sha256=b,20\n");
  put_record("lib-1.0", "lib/__init__.py,sha256=a,10\nlib/old.py,sha256=a,10\n");
  put_record("lib-3.0", "lib/__init__.py,sha256=c,30\n");
  EXPECT_EQ(alarms(), "");
  const ExaminedEnvironment examined(disk, {}, machine, kEnv);
  EXPECT_EQ(examined.leftovers.size(), 2);
}

TEST_F(RecordsTest, TwoVersionsWhoseFilesAreMixedAreStillAConflict) {
  put_record("lib-1.0", "lib/a.pyd,sha256=a,1\nlib/old.py,sha256=a,0\n");
  put_record("lib-2.0", "lib/a.pyd,sha256=b,1\n");
  disk.put(join_path(kSite, "lib/a.pyd"), plain_dll());
  put_module("lib/old.py");
  EXPECT_EQ(alarms(), "package-conflict");
}

TEST_F(RecordsTest, CondaMayInstallTwoRecordsOfOneVersion) {
  put_record("lib-1.0", "lib.py,,\n");
  put_module("lib.py");
  disk.put(join_path(kSite, "lib-1.0-py3.9.egg-info"), "Name: lib\nVersion: 1.0\n");
  disk.put(join_path(kEnv, "conda-meta/py-lib-1.0-0.json"),
           R"({"files": ["Lib/site-packages/lib-1.0-py3.9.egg-info"]})");
  const ExaminedEnvironment examined(disk, {}, machine, kEnv);
  EXPECT_EQ(examined.distribution("lib")->conda_name, "py-lib");
  EXPECT_TRUE(examined.leftovers.empty());
}

TEST_F(RecordsTest, BackslashesInARecordSeparateFolders) {
  put_record("my_lib-1.0", "lib\\__init__.py,,\r\nlib\\tests\\gone.py,,\r\n");
  put_module("lib/__init__.py");
  EXPECT_EQ(alarms(), "");
  const ExaminedEnvironment examined(disk, {}, machine, kEnv);
  EXPECT_EQ(examined.distribution("my-lib")->modules, std::vector<std::string>{"lib"});
}

TEST_F(RecordsTest, ANamespacesInitFileMayBeGoneButAPackagesMayNot) {
  put_record("backports.cache-1.0", "backports/__init__.py,sha256=a,900\nbackports/cache.py,,\n");
  put_module("backports/cache.py");
  put_record("plugin-1.0", "shared/__init__.py,sha256=a,65\nshared/plugin/__init__.py,,\n");
  put_module("shared/plugin/__init__.py");
  EXPECT_EQ(alarms(), "");
  put_record("hydra_core-1.0", "hydra/__init__.py,sha256=a,65\nhydra/core/a.py,,\nhydra/main.py,,\n");
  put_module("hydra/core/a.py");
  put_module("hydra/main.py");
  EXPECT_EQ(alarms(), "module-missing");
}

TEST_F(RecordsTest, PackagesMayOverwriteEachOthersNamespaceFiles) {
  for (const std::string part : {"x", "y"}) {
    std::string lines;
    for (const std::string& folder : {std::string("a"), std::string("a/b"), std::string("a/b/c"), "a/b/c/" + part}) {
      lines += formatted("{}/__init__.py,sha256={},0\n", folder, part);
      put_module(folder + "/__init__.py");
    }
    put_record(formatted("a_b_c_{}-1.0", part), lines);
  }
  EXPECT_EQ(alarms(), "");
}

}  // namespace
}  // namespace nvpe::testing
