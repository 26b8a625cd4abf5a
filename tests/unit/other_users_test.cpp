// One user cannot get another's library patched or keep it unpatched. Where that cannot be told, an admin sees it.
#include "core/base/path.h"
#include "tests/support/engine_fixture.h"

namespace nvpe::testing {
namespace {

struct OtherUsersTest : EngineFixture {
  const Sid admins = Sid::administrators();
  const Sid course_staff{"S-1-5-21-1200"};
  const std::string staff_may_edit =
      sddl("BA", std::string(kUsersRead) + "(A;OICI;0x1301bf;;;S-1-5-21-1200)(A;CI;0x116;;;BU)");

  OtherUsersTest() {
    settings = {};
    install_windows(disk);
  }

  std::string put_as(const Sid& user, const std::string& path) {
    disk.volume().creator = user;
    disk.put(path, path.ends_with(".dll") ? make_dll() : Bytes{});
    return path;
  }

  bool is_patched(const std::string& path) { return !has_defect(disk.at(path).bytes); }
  std::string warnings(const Caller& caller = kAdmin) const { return joined(status(caller).warnings, "\n"); }
};

TEST_F(OtherUsersTest, AnAdminsFileMovedInAsAMarkerGetsNoProgramPatched) {
  const std::string library = put_as(admins, R"(C:\ProgramData\app\bin\a.dll)");
  put_as(admins, R"(C:\ProgramData\app\pyvenv.cfg)");
  const std::string condas = put_as(admins, R"(C:\ProgramData\anaconda3\envs\x\bin\a.dll)");
  put_as(admins, R"(C:\ProgramData\anaconda3\envs\x\conda-meta\history)");
  start();
  EXPECT_FALSE(is_patched(library));
  EXPECT_CONTAINS(reason(library), "another user could have made its folder part of that environment");
  EXPECT_TRUE(is_patched(condas));
}

TEST_F(OtherUsersTest, AMarkerInAnotherUsersSharedFolderGetsNothingPatched) {
  const std::string library = put_as(kAna, R"(D:\ana\tools\a.dll)");
  put_as(kBo, R"(D:\ana\pyvenv.cfg)");
  start();
  EXPECT_FALSE(is_patched(library));
  EXPECT_CONTAINS(warnings(), R"(D:\ana\pyvenv.cfg. It belongs to bo (S-1-5-21-2))");

  // In her own environment, his marker changes nothing either.
  disk.remove(R"(D:\ana\pyvenv.cfg)");
  put_as(kAna, R"(D:\ana\base_library.zip)");
  put_as(kBo, R"(D:\ana\tools\pyvenv.cfg)");
  start();
  EXPECT_TRUE(is_patched(library));
}

TEST_F(OtherUsersTest, AHardLinkInAWritableRootOfSystemGetsNothingPatched) {
  const std::string foreign = put_as(admins, R"(C:\Program Files\app\a.dll)");
  const std::string cached = put_as(admins, R"(C:\ProgramData\cache\gpu\a.dll)");
  disk.make_folder(R"(C:\ProgramData\course\gpu)");
  disk.hard_link(cached, R"(C:\ProgramData\course\gpu\a.dll)");
  disk.hard_link(foreign, R"(C:\ProgramData\course\gpu\b.dll)");
  disk.volume().creator = kBo;
  disk.hard_link(foreign, R"(C:\ProgramData\course\app\a.dll)");
  settings.roots = {{R"(C:\ProgramData\course)", {ActAs::Kind::system}}};
  start();
  EXPECT_FALSE(is_patched(foreign));
  EXPECT_CONTAINS(reason(R"(C:\ProgramData\course\app\a.dll)"), "hard link to a file outside its root");
  EXPECT_TRUE(is_patched(cached));
}

TEST_F(OtherUsersTest, AnAdminSeesTheHardLinkThatKeepsALibraryUnpatched) {
  const std::string library = join_path(install_environment(disk, R"(C:\ProgramData\course)", admins), "a.dll");
  disk.make_folder(R"(C:\ProgramData\app)");
  disk.hard_link(library, R"(C:\ProgramData\app\x.bin)");
  start();
  EXPECT_EQ(state(library), "failed");
  EXPECT_CONTAINS(warnings(), R"(its hard link C:\ProgramData\app\x.bin. Another user could have created it)");
  EXPECT_EQ(warnings({false, {kBo}}), "");

  disk.remove(R"(C:\ProgramData\app)");
  put_as(admins, R"(C:\ProgramData\frozen\conda-meta\history)");
  disk.hard_link(library, R"(C:\ProgramData\frozen\Lib\site-packages\gpu\a.dll)");
  settings.exclude = {R"(C:\ProgramData\frozen)"};
  start();
  EXPECT_EQ(state(library), "skipped");
  EXPECT_CONTAINS(warnings(), R"(its hard link C:\ProgramData\frozen\Lib)");
}

TEST_F(OtherUsersTest, AnOptOutIsShownAndStopsCountingOnceItsUserIsKnownToBeInNoEditingGroup) {
  disk.make_folder(R"(D:\course)", staff_may_edit);
  const std::string library = join_path(install_environment(disk, R"(D:\course)", admins), "a.dll");
  put_as(kBo, R"(D:\course\.nvpe-skip)");
  start();
  EXPECT_CONTAINS(warnings(), R"(D:\course\.nvpe-skip. It belongs to bo (S-1-5-21-2))");
  EXPECT_EQ(engine->blocking_users(), std::set{kBo});
  machine.groups = {{kBo, {Sid::users(), course_staff}}};
  reconfigure();
  EXPECT_FALSE(is_patched(library));
  machine.groups = {{kBo, {Sid::users()}}};
  reconfigure();
  EXPECT_TRUE(is_patched(library));
  EXPECT_EQ(warnings(), "");
}

TEST_F(OtherUsersTest, AnotherUsersExcludedLinkHidesNothing) {
  const std::string library = join_path(install_environment(disk, R"(D:\x)", kAna), "a.dll");
  disk.volume().creator = kBo;
  disk.link(R"(C:\Users\bo\frozen)", R"(D:\x)");
  settings.exclude = {R"(C:\Users\*\frozen)"};
  start();
  EXPECT_EQ(state(library), "skipped");
  EXPECT_CONTAINS(warnings(), R"(a link that matches C:\Users\*\frozen. It belongs to bo)");
}

TEST_F(OtherUsersTest, AnOwnersOptOutIsNoWarning) {
  const std::string library = join_path(install_environment(disk, R"(D:\x)", kAna), "a.dll");
  put_as(kAna, R"(D:\x\.nvpe-skip)");
  start();
  EXPECT_FALSE(is_patched(library));
  EXPECT_EQ(warnings(), "");
}

TEST_F(OtherUsersTest, UnderARootThatActsAsAGroupOnlyItsMembersHoldsCount) {
  disk.make_folder(R"(D:\course)", staff_may_edit);
  const std::string library = put_as(admins, R"(D:\course\a.dll)");
  restore(library, true, R"(C:\Users\bo\AppData\Local\nvpe)");
  settings.roots = {{R"(D:\course)", ActAs::parse(course_staff.text())}};
  start();
  EXPECT_CONTAINS(warnings(), R"(a hold in C:\Users\bo\AppData\Local\nvpe\holds.jsonl. It belongs to bo)");
  machine.groups = {{kBo, {Sid::users()}}};
  reconfigure();
  EXPECT_TRUE(is_patched(library));
}

TEST_F(OtherUsersTest, UnderARootThatActsAsOneUserNoOthersHoldCounts) {
  disk.make_folder(R"(D:\thesis)", sddl(kAna.text(), full_control(kAna.text()) + kUsersRead));
  const std::string library = put_as(kAna, R"(D:\thesis\a.dll)");
  restore(library, true, R"(C:\Users\bo\AppData\Local\nvpe)");
  settings.roots = {{R"(D:\thesis)", ActAs::parse(kAna.text())}};
  start();
  EXPECT_TRUE(is_patched(library));
}

TEST_F(OtherUsersTest, ARegisteredSyncRootProtectsOnlyItsUsersFiles) {
  const auto library_in = [&](const char* top, const Sid& user) {
    return join_path(install_environment(disk, top, user), "a.dll");
  };
  const std::string synced = library_in(R"(C:\Users\ana\University\Team - Documents\x)", kAna);
  const std::string anas = library_in(R"(D:\x)", kAna);
  const std::string shared = library_in(R"(C:\Program Files\x)", admins);
  machine.sync_roots.roots = {{kAna, R"(C:\Users\ana\University)"}, {kBo, R"(D:\)"}, {kBo, R"(C:\Program Files)"}};
  start();
  EXPECT_CONTAINS(reason(synced), R"(synced folder C:\Users\ana\University)");
  EXPECT_TRUE(is_patched(anas));
  EXPECT_TRUE(is_patched(shared));
  EXPECT_EQ(warnings(), "");

  const std::uint64_t scans = engine->totals().scans;
  machine.sync_roots = {{}, false};
  reconfigure();
  EXPECT_TRUE(is_patched(synced));
  EXPECT_EQ(engine->totals().scans, scans);
  EXPECT_CONTAINS(warnings(), "sync roots");
}

}  // namespace
}  // namespace nvpe::testing
