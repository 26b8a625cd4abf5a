// The service covers the source folders of editable installs, and a .pth file cannot steer it to another user's.
#include "core/base/path.h"
#include "tests/support/engine_fixture.h"

namespace nvpe::testing {
namespace {

struct EditableInstallTest : EngineFixture {
  EditableInstallTest() {
    settings = {};
    install_windows(disk);
  }

  // Returns its site-packages.
  std::string make_venv(const std::string& top, const Sid& user) {
    return std::string(parent_of(install_environment(disk, top, user, "pyvenv.cfg")));
  }

  std::string put_library(const std::string& path, const Sid& user) {
    disk.volume().creator = user;
    disk.put(path, make_dll());
    return path;
  }

  std::string put_marker(const std::string& site, const std::string& text, const Sid& user,
                         const std::string& name = "__editable__.ops-1.pth") {
    disk.volume().creator = user;
    disk.put(join_path(site, name), text);
    return join_path(site, name);
  }

  bool is_patched(const std::string& path) { return !has_defect(disk.at(path).bytes); }
  std::string warnings(const Caller& caller = kAdmin) const { return joined(status(caller).warnings, "\n"); }
};

TEST_F(EditableInstallTest, IsPatchedByTheScanAfterARebuildAndUntilItIsUninstalled) {
  const std::string site = make_venv(R"(C:\Users\ana\venv)", kAna);
  const std::string library = put_library(R"(C:\Users\ana\code\ops\_C.pyd)", kAna);
  const std::string bystander = put_library(R"(C:\Users\ana\games\a.dll)", kAna);
  const std::string marker = put_marker(site, "import os\r\nC:/Users/ana/code\r\nC:\\Users\\ana\\gone\r\n", kAna);
  start();
  EXPECT_TRUE(is_patched(library));
  EXPECT_EQ(editor_of(library), kAna.text());
  EXPECT_FALSE(is_patched(bystander));
  EXPECT_EQ(warnings(), "");
  EXPECT_TRUE(status({false, {kBo}}).environments.empty());

  changed(put_library(library, kAna));
  EXPECT_TRUE(is_patched(library));

  disk.remove(marker);
  changed(marker);
  EXPECT_EQ(state(library), "unknown");
  changed(put_library(library, kAna));
  EXPECT_FALSE(is_patched(library));
}

TEST_F(EditableInstallTest, ANewFinderBringsInItsPackagesAndItsTopLevelExtensions) {
  const std::string site = make_venv(R"(C:\ProgramData\conda\envs\x)", kAna);
  const std::string in_package = put_library(R"(D:\code\ops\lib\a.dll)", kAna);
  const std::string extension = put_library(R"(C:\Users\ana\nms\nms_cuda.cp311-win_amd64.pyd)", kAna);
  const std::string beside_module = put_library(R"(D:\scripts\a.dll)", kAna);
  start();
  ASSERT_FALSE(is_patched(in_package));
  changed(put_marker(site, R"(import sys
MAPPING: dict[str, str] = {'ops': 'D:\\code\\ops', 'nms_cuda': 'C:\\Users\\ana\\nms\\nms_cuda', 'tool': 'D:\\scripts\\tool'}
)",
                     kAna, "__editable___ops_1_finder.py"));
  EXPECT_TRUE(is_patched(in_package));
  EXPECT_TRUE(is_patched(extension));
  EXPECT_FALSE(is_patched(beside_module));
}

TEST_F(EditableInstallTest, AUserCannotNameAnotherUsersFolder) {
  const std::string site = make_venv(R"(C:\Users\bo\venv)", kBo);
  const std::vector<std::string> dlls{put_library(R"(C:\Users\ana\code\a.dll)", kAna),
                                      put_library(R"(D:\ana\a.dll)", kAna),
                                      put_library(R"(C:\Program Files\app\a.dll)", Sid::administrators())};
  disk.volume().creator = kBo;
  disk.link(R"(C:\Users\bo\link)", R"(D:\ana)");
  const std::string text =
      "C:\\Users\\ana\\code\nC:\\Users\\bo\\..\\ana\nD:\\ana\nD:\\\nC:\\Program Files\\app\nC:\\Users\\bo\\link\n";
  put_marker(site, text, kBo);
  // A file that an elevated installer left in his profile, and one of hers from a shared volume.
  put_marker(site, text, Sid::administrators(), "admins.pth");
  disk.at(put_marker(site, "C:\\Users\\ana\\code", kBo, "anas.pth")).acl = disk.at(R"(D:\ana\a.dll)").acl;
  start();
  for (const std::string& library : dlls) EXPECT_FALSE(is_patched(library)) << library;
  EXPECT_CONTAINS(warnings(), R"(D:\ana: it does not belong to the owner of)");
  EXPECT_CONTAINS(warnings(), "other users can change");
  EXPECT_FALSE(contains(warnings({false, {kBo}}), R"(Users\ana)"));
}

TEST_F(EditableInstallTest, StatusNamesWhatIsOutOfReachAndNothingGoesThere) {
  const std::string site = make_venv(R"(C:\Users\ana\venv)", kAna);
  put_marker(site, "\\\\server\\share\\code\nC:\\Users\\ana\\code", kAna);
  put_library(R"(C:\Users\ana\code\a.dll)", kAna);
  settings = {.discover = false, .roots = {{R"(C:\Users\ana\venv)"}}};
  start();
  EXPECT_CONTAINS(warnings({false, {kAna}}), R"(\\server\share\code: it is not on a fixed local volume)");
  EXPECT_CONTAINS(warnings({false, {kAna}}), R"(C:\Users\ana\code: it is not under a root)");
  EXPECT_EQ(warnings({false, {kBo}}), "");
  for (const Step& step : steps) EXPECT_FALSE(contains(step.path, "code")) << step.path;
}

TEST_F(EditableInstallTest, WhatProtectsTheEnvironmentOrTheFolderProtectsItsLibraries) {
  const std::string library = put_library(R"(C:\Users\ana\code\a.dll)", kAna);
  put_marker(make_venv(R"(C:\Users\ana\venv)", kAna), R"(C:\Users\ana\code)", kAna);
  for (const Settings& protecting : {Settings{.exclude = {R"(**\code)"}}, Settings{.exclude = {R"(**\venv)"}},
                                     Settings{.roots = {{.path = R"(C:\Users\ana\venv)", .mode = Mode::audit}}}}) {
    settings = protecting;
    start();
    EXPECT_FALSE(is_patched(library));
  }
  settings = {};
  for (const char* opt_out : {R"(C:\Users\ana\venv\.nvpe-skip)", R"(C:\Users\ana\code\.nvpe-skip)"}) {
    disk.put(opt_out, "");
    start();
    EXPECT_FALSE(is_patched(library)) << opt_out;
    disk.remove(opt_out);
  }
  start();
  EXPECT_TRUE(is_patched(library));
  EXPECT_EQ(uninstall().restored, 2);
}

TEST_F(EditableInstallTest, TheNumberOfFoldersIsBounded) {
  std::string text;
  for (std::size_t i = 0; i < 10 * kMaxSourceFolders; ++i) text += formatted("C:\\Users\\ana\\{}\n", i);
  put_marker(make_venv(R"(C:\Users\ana\venv)", kAna), text, kAna);
  start();
  EXPECT_EQ(count_steps("probe", formatted(R"(C:\Users\ana\{})", kMaxSourceFolders)), 0);
  EXPECT_CONTAINS(warnings(), "too many");
}

}  // namespace
}  // namespace nvpe::testing
