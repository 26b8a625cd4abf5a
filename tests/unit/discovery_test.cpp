#include "tests/support/engine_fixture.h"

namespace nvpe::testing {
namespace {

struct DiscoveryTest : EngineFixture {
  DiscoveryTest() { settings = {}; }
};

TEST_F(DiscoveryTest, RecognisesEveryKindAndActsAsTheRightPrincipal) {
  struct Case {
    std::string folder, marker, text, kind, principal;
  };
  const std::vector<Case> cases{
      {R"(C:\Users\ana\p\.venv)", "pyvenv.cfg", "home = x", "venv", kAna.text()},
      {R"(C:\Users\bo\p\.venv)", "pyvenv.cfg", "home = x\r\nuv = 0.5", "uv", kBo.text()},
      {R"(C:\ProgramData\Anaconda3)", "conda-meta/history", R"(# cmd: conda create -p C:\mamba)", "conda", "Users"},
      {R"(C:\ProgramData\Anaconda3\envs\m)", "conda-meta/history", R"(# cmd: C:\x\micromamba.exe create)", "mamba",
       "Users"},
      {R"(C:\ProgramData\Anaconda3\pkgs)", "urls.txt", "", "cache", "Users"},
      {R"(D:\p\.pixi\envs\default)", "conda-meta/pixi", "", "pixi", "Users"},
      {R"(C:\Users\ana\AppData\Roaming\Python\Python39)", "site-packages/x.py", "", "user-site", kAna.text()},
      {R"(C:\Users\ana\AppData\Local\Packages\Python.3.9\LocalCache\local-packages)", "x.py", "", "store", kAna.text()},
      {R"(C:\Users\ana\AppData\Local\uv\cache\archive-v0)", "x.py", "", "cache", kAna.text()},
      {R"(D:\ComfyUI\python_embeded)", "python310._pth", "", "portable", "Users"},
      {R"(D:\app\_internal)", "base_library.zip", "", "pyinstaller", "Users"},
      {R"(C:\Program Files\Python39)", "python.exe", "", "python", "Users"},
      {R"(C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v11.2)", "x.txt", "", "toolkit", "Users"}};
  for (const Case& item : cases) {
    disk.put(join_path(item.folder, item.marker), item.text);
    disk.put(join_path(item.folder, "Lib/a.dll"), make_dll());
  }
  start();
  for (const Case& item : cases) {
    const std::string path = join_path(item.folder, "Lib/a.dll");
    ASSERT_EQ(state(path), item.kind == "cache" ? "skipped" : "patched") << path;
    EXPECT_EQ(kEnvironmentKinds.name(engine->inventory().environment_of(path)->kind), item.kind) << path;
    EXPECT_EQ(editor_of(path), item.kind == "cache" ? "nobody" : item.principal) << path;
  }
}

TEST_F(DiscoveryTest, NeverOpensAGamesDllButCoversANamedRootWhole) {
  settings.roots = {{R"(D:\tools)", {ActAs::Kind::system}},
                    {R"(%USERPROFILE%\work)"},
                    {R"(D:\tools\lab)", ActAs::parse(R"(LAB\students)")}};
  machine.accounts = {{R"(LAB\students)", Sid("S-1-5-21-9")}};
  for (const char* path : {R"(D:\games\PhysX.dll)", R"(C:\Windows\venv\a.dll)", R"(D:\tools\a.dll)",
                           R"(D:\tools\lab\a.dll)", R"(C:\Users\bo\work\a.dll)"}) {
    disk.put(path, make_dll());
  }
  disk.put(R"(C:\Windows\venv\pyvenv.cfg)", "");
  start();
  changed(R"(D:\games\PhysX.dll)");
  EXPECT_EQ(count_steps("open", R"(D:\games\PhysX.dll)") + count_steps("open", R"(C:\Windows\venv\a.dll)"), 0);
  EXPECT_EQ(editor_of(R"(D:\tools\a.dll)"), "SYSTEM");
  EXPECT_EQ(editor_of(R"(D:\tools\lab\a.dll)"), "S-1-5-21-9");
  EXPECT_EQ(editor_of(R"(C:\Users\bo\work\a.dll)"), kBo.text());
  EXPECT_EQ(count_steps("list", R"(D:\tools)"), 1);
}

TEST_F(DiscoveryTest, AFolderBecomesAnEnvironmentWhenItsMarkerArrivesAndStopsWhenItGoes) {
  start();
  disk.put(kDll, make_dll());
  changed(kDll);
  EXPECT_EQ(state(), "unknown");
  disk.make_folder(R"(D:\env\conda-meta)");
  changed(R"(D:\env\conda-meta)", true);
  EXPECT_EQ(state(), "patched");
  disk.remove(R"(D:\env\conda-meta)");
  changed(R"(D:\env\conda-meta)", true);
  EXPECT_EQ(state(), "unknown");
}

TEST_F(DiscoveryTest, AProfileCreatedLaterIsCoveredAsItsUser) {
  start();
  disk.put(R"(C:\Users\cy\v\pyvenv.cfg)", "");
  disk.put(R"(C:\Users\cy\v\a.dll)", make_dll());
  machine.profiles.push_back({Sid("S-1-5-21-3"), R"(C:\Users\cy)"});
  steps.clear();
  reconfigure();
  EXPECT_EQ(editor_of(R"(C:\Users\cy\v\a.dll)"), "S-1-5-21-3");
  EXPECT_EQ(count_steps("list", R"(D:\)"), 0);
}

TEST_F(DiscoveryTest, AFolderThatBecomesAProfileBecomesPrivate) {
  disk.put(R"(C:\Users\cy\v\pyvenv.cfg)", "");
  disk.put(R"(C:\Users\cy\v\a.dll)", make_dll());
  start();
  machine.profiles.push_back({Sid("S-1-5-21-3"), R"(C:\Users\cy)"});
  reconfigure();
  EXPECT_EQ(engine->inventory().file(R"(C:\Users\cy\v\a.dll)")->audience, Audience::account(Sid("S-1-5-21-3")));
}

TEST_F(DiscoveryTest, MarkersThatAnyUserCanPlantChangeNothing) {
  for (const char* marker : {R"(C:\conda-meta)", R"(C:\ProgramData\conda-meta)", R"(C:\.nvpe-skip)",
                             R"(C:\ProgramData\.nvpe-skip)", R"(C:\ProgramData\Anaconda3\conda-meta)"}) {
    disk.make_folder(marker);
  }
  disk.put(R"(C:\ProgramData\game\a.dll)", make_dll());
  disk.put(R"(C:\ProgramData\Anaconda3\a.dll)", make_dll());
  start();
  EXPECT_EQ(state(R"(C:\ProgramData\game\a.dll)"), "unknown");
  EXPECT_EQ(state(R"(C:\ProgramData\Anaconda3\a.dll)"), "patched");
}

TEST_F(DiscoveryTest, ARootOverSeveralProfilesKeepsTheirEventsAndFilesApart) {
  settings = {.discover = false, .roots = {{R"(C:\Users)"}}};
  for (const char* path : {R"(C:\Users\ana\a.dll)", R"(C:\Users\bo\b.dll)"}) disk.put(path, make_dll());
  disk.put(R"(C:\Users\plain.dll)", plain_dll());
  start();
  EXPECT_EQ(messages(EventId::patched).size(), 2);
  settings.roots[0].act_as = {ActAs::Kind::system};
  reconfigure();
  EXPECT_EQ(engine->inventory().file(R"(C:\Users\plain.dll)")->audience, Audience::admins());
}

TEST_F(DiscoveryTest, HoldsThatCannotBeReadStopTheirOwnProfileOnly) {
  for (const char* folder : {R"(C:\Users\ana\v)", R"(C:\Users\bo\v)"}) {
    disk.put(join_path(folder, "pyvenv.cfg"), "");
    disk.put(join_path(folder, "a.dll"), make_dll());
  }
  disk.put(R"(C:\Users\ana\AppData\Local\nvpe\holds.jsonl)", "garbage\n");
  start();
  EXPECT_EQ(state(R"(C:\Users\ana\v\a.dll)"), "failed");
  EXPECT_EQ(state(R"(C:\Users\bo\v\a.dll)"), "patched");
}

TEST_F(DiscoveryTest, AHoldCountsWhereUsersWriteThroughTheRootsGroup) {
  settings.roots = {{R"(D:\env)", ActAs::parse("students")}};
  machine.accounts = {{"students", Sid("S-1-5-21-9")}};
  disk.put(kDll, make_dll()).acl = Acl::parse(sddl("BA", full_control("S-1-5-21-9")));
  start();
  restore(kDll, false, R"(C:\Users\ana\AppData\Local\nvpe)");
  changed(kDll);
  EXPECT_EQ(state(), "skipped");
}

TEST_F(DiscoveryTest, ExcludeAppliesLive) {
  disk.put(R"(C:\Users\ana\frozen\pyvenv.cfg)", "");
  disk.put(R"(C:\Users\ana\frozen\a.dll)", make_dll());
  settings.exclude = {R"(C:\Users\*\frozen)"};
  start();
  changed(R"(C:\Users\ana\frozen\a.dll)");
  EXPECT_EQ(count_steps("open", R"(C:\Users\ana\frozen\a.dll)"), 0);
  settings.exclude.clear();
  reconfigure();
  EXPECT_EQ(state(R"(C:\Users\ana\frozen\a.dll)"), "patched");
  settings.exclude = {R"(%USERPROFILE%\frozen)"};
  reconfigure();
  EXPECT_TRUE(engine->inventory().files().empty());
}

TEST_F(DiscoveryTest, WarnsOnceOfAnEnvironmentWithNoCodeForTheGpu) {
  machine.driver.gpus = {{"RTX 5090", 120}};
  disk.put(R"(D:\env\pyvenv.cfg)", "");
  disk.put(R"(D:\env\cufftw64_10.dll)", make_dll({.containers = {{"sm_52"}}}));
  start();
  EXPECT_TRUE(messages(EventId::no_gpu_code).empty());
  disk.put(kDll, make_dll());
  changed(kDll);
  changed(kDll);
  ASSERT_EQ(messages(EventId::no_gpu_code).size(), 1);
  EXPECT_CONTAINS(messages(EventId::no_gpu_code)[0], "1 file in D:\\env: a.dll (no code for the RTX 5090");
}

TEST(TorchVersion, IsReadInAllItsForms) {
  EXPECT_EQ(parse_torch_version("__version__ = '1.12.1+cu116'\r\ndebug = False\r\ncuda = '11.6'\r\n").value().cuda,
            "11.6");
  EXPECT_EQ(
      parse_torch_version("__all__ = ['__version__', 'cuda']\n__version__ = '2.7.0'\ncuda: Optional[str] = '12.6'")
          .value()
          .cuda,
      "12.6");
  EXPECT_EQ(parse_torch_version("__version__ = \"2.4.0+cpu\"\ncuda: Optional[str] = None").value().cuda, "");
  EXPECT_FALSE(parse_torch_version(""));
}

}  // namespace
}  // namespace nvpe::testing
