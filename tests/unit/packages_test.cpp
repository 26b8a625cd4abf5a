// What `doctor` finds in any package: DLLs that do not load, versions that do not fit, and files that it cannot judge.
#include "python/installed/known_environments.h"
#include "tests/support/doctor_fixture.h"

namespace nvpe::testing {
namespace {

struct PackagesTest : DoctorFixture {};

TEST_F(PackagesTest, A32BitDllIsPassedOverIfThereIsAnother) {
  set_torch("2.1.0", "'11.8'");
  disk.put(join_path(kSite, "torch/lib/a.dll"), importing({"helper.dll"}));
  disk.put(R"(D:\old\helper.dll)", make_dll({.containers = {}, .is_64_bit = false}));
  variables["PATH"] += R"(;D:\old;D:\new)";
  EXPECT_CONTAINS(told("dll-bad-image"), "helper.dll is 32-bit (error 193)");
  put_dlls(R"(D:\new)", "helper");
  EXPECT_EQ(alarms(), "");
}

TEST_F(PackagesTest, APlugInsDllIsNoFaultButADeletedOneIs) {
  install("numba-0.60.0", {{"numba/core.pyd", importing({"own.dll"})},
                           {"numba.libs/own.dll", plain_dll()},
                           {"numba/tbbpool.pyd", importing({"tbb12.dll"})}});
  EXPECT_EQ(alarms(), "");
  disk.remove(join_path(kSite, "numba.libs/own.dll"));
  EXPECT_CONTAINS(told("dll-missing"), R"(python.exe -m pip install --force-reinstall --no-deps numba==0.60.0)");
}

TEST_F(PackagesTest, AnyPackageCanDependOnAPathThatAReportCannotSee) {
  machine.is_users_shell = false;
  install("some-1.0", {{"some/cpu.pyd", plain_dll()}, {"some/gpu.pyd", importing({"cudart64_110.dll"})}});
  EXPECT_FALSE(diagnosis().may_hide_a_problem);
  install("only-1.0", {{"only/gpu.pyd", importing({"cudart64_110.dll"})}});
  EXPECT_TRUE(diagnosis().may_hide_a_problem);
  EXPECT_CONTAINS(unchecked(), "whether cudart64_110.dll can be found");
}

TEST_F(PackagesTest, ADllForCtypesMayBeForAnotherMachineButNotDamaged) {
  install("wrap-1.0", {{"wrap/__init__.py", {}},
                       {"wrap/x86.dll", make_dll({.containers = {}, .is_64_bit = false})},
                       {"wrap/main.dll", plain_dll()},
                       {"wrap/helper.dll", plain_dll()}});
  EXPECT_EQ(alarms(), "");
  Bytes half = plain_dll();
  half.resize(half.size() / 2);
  disk.put(join_path(kSite, "wrap/main.dll"), half);
  EXPECT_EQ(alarms(), "dll-bad-image");
}

TEST_F(PackagesTest, GpuCodeThatCannotBeReadPassesNoCheck) {
  set_torch("2.1.0", "'11.8'");
  Bytes dll = make_dll();
  const std::array<std::uint8_t, 4> container_magic{0x50, 0xED, 0x55, 0xBA};
  std::ranges::search(dll, container_magic).front() = 0x51;
  disk.put(join_path(kSite, "torch/lib/torch_cuda.dll"), dll);
  EXPECT_CONTAINS(unchecked(), "There is code for this GPU: The GPU code in");
  EXPECT_CONTAINS(unchecked(), "enough for workers: The GPU code in");
  EXPECT_TRUE(diagnosis().may_hide_a_problem);
}

TEST_F(PackagesTest, AModuleMustOfferItsEntryPoint) {
  install("fast-1.0", {{"fast/a.cp39-win_amd64.pyd", make_dll({.containers = {}, .exports = {"PyInit_a"}})},
                       {"fast/b.cp39-win_amd64.pyd", make_dll({.containers = {}, .exports = {"sqlite3_open"}})}});
  EXPECT_EQ(alarms(), "dll-symbol-missing");
}

TEST_F(PackagesTest, AnyPackageCanNeedANewerCppRuntime) {
  install("fast-1.0",
          {{"fast/a.pyd", make_dll({.containers = {}, .imports = {{"msvcp140.dll", {}}}, .linker_minor = 42})}});
  disk.put(join_path(machine.system_folder, "msvcp140.dll"), make_dll({.containers = {}, .version = {14, 29}}));
  EXPECT_CONTAINS(told("dll-init-failed"), "is version 14.29; a.pyd was built with 14.42");
  disk.put(join_path(machine.system_folder, "msvcp140.dll"), make_dll({.containers = {}, .version = {14, 40}}));
  EXPECT_EQ(alarms(), "");
}

TEST_F(PackagesTest, BlamesTheCompanionAndNamesTheVersionThatFits) {
  set_torch("1.12.1+cu116", "'11.6'");
  install("torchvision-0.15.2", {}, "Requires-Dist: torch (==2.0.1)\nRequires-Dist: scipy ; extra == 'scipy'");
  EXPECT_CONTAINS(told("package-mismatch"), "--torch-backend cu116 torchvision==0.13.1+cu116");
  set_torch("2.0.1+cu118", "'11.8'");
  EXPECT_EQ(alarms(), "");
  disk.put(join_path(kSite, "torchvision/version.py"), "__version__ = '0.15.2+cpu'");
  EXPECT_CONTAINS(told("package-mismatch"), "without CUDA");
}

TEST_F(PackagesTest, TritonMustBeForWindowsAndForThisTorch) {
  set_torch("2.6.0", "'12.4'");
  install("triton_windows-3.3.0.post19");
  EXPECT_CONTAINS(told("package-mismatch"), R"("triton-windows==3.2.*")");
  install("triton-3.2.0", {{"triton/_C/libtriton.so", {}}});
  EXPECT_CONTAINS(told("unsupported-on-windows"), "is a build for Linux");
  disk.put(R"(D:\ui\python311._pth)", "python311.zip\n.\nimport site\n");
  disk.put(R"(D:\ui\Lib\site-packages\triton_windows-3.2.0.dist-info\RECORD)", "");
  EXPECT_EQ(alarms(R"(D:\ui)"), "jit-no-python-headers");
}

TEST_F(PackagesTest, OnlyAPinInTorchsRecordOverrulesTheTableForTriton) {
  set_torch("2.6.0", "'12.4'");
  install("triton_windows-3.3.0.post19");
  const auto ask_for = [&](const std::string& range) {
    install("torch-2.6.0", {{"torch/__init__.py", {}}}, "Requires-Dist: triton" + range + "; os_name == 'posix'");
  };
  for (const char* pin : {"==3.3.0", "~=3.3.0"}) {
    ask_for(pin);
    EXPECT_EQ(alarms(), "") << pin;
  }
  for (const char* range : {"~", "=", "!=3.3.0", ">=3.1.0"}) {
    ask_for(range);
    EXPECT_CONTAINS(told("package-mismatch"), R"("triton-windows==3.2.*")");
  }
}

TEST_F(PackagesTest, AFrameworkCanLackARequirementOrBeHalfRemoved) {
  set_torch("2.5.1", "'12.4'");
  install("torch-2.5.1", {{"torch/__init__.py", {}}},
          "Requires-Dist: typing_extensions>=4.8\nRequires-Dist: triton; os_name == 'posix'");
  EXPECT_CONTAINS(told("module-missing"), R"(pip install "typing-extensions>=4.8")");
  install("typing_extensions-4.9");
  EXPECT_EQ(alarms(), "");
  disk.remove(join_path(kSite, "torch/__init__.py"));
  EXPECT_CONTAINS(told("module-missing"), "partly uninstalled");
}

TEST_F(PackagesTest, FindsWhatWasBuiltForNumPy1) {
  install("numpy-2.0.2");
  install("pandas-2.2.2",
          {{"pandas/a.pyd", make_dll({.containers = {},
                                      .exports = {"numpy._core._multiarray_umath", "numpy.core._multiarray_umath"}})}});
  EXPECT_EQ(alarms(), "");
  install("old-1.0", {{"old/a.pyd", make_dll({.containers = {}, .exports = {"numpy.core._multiarray_umath"}})}});
  set_torch("2.3.1", "'12.1'");
  EXPECT_CONTAINS(told("numpy-abi"), "torch 2.3.1, old 1.0 cannot run with NumPy 2.0.2");
}

TEST_F(PackagesTest, AWheelOrModuleCanBeForAnotherPython) {
  install("stable-1.0", {{"stable/a.pyd", plain_dll()}}, "", "cp37-abi3-win_amd64");
  EXPECT_EQ(alarms(), "");
  install("fast-1.0", {{"fast/a.pyd", plain_dll()}}, "", "cp311-cp311-win_amd64");
  disk.put(join_path(kSite, "copied/a.cp38-win_amd64.pyd"), plain_dll());
  disk.put(join_path(kSite, "linked/a.pyd"), importing({"python310.dll"}));
  EXPECT_EQ(alarms(), "python-mismatch python-mismatch python-mismatch");
}

TEST_F(PackagesTest, TheUsersPackagesOrFilesCanHideTheEnvironments) {
  set_torch("2.5.1", "'12.4'");
  variables["APPDATA"] = R"(C:\Roaming)";
  disk.put(R"(C:\Roaming\Python\Python39\site-packages\torch\version.py)", "__version__ = '2.1.0'\ncuda = '11.8'");
  EXPECT_CONTAINS(told("package-shadowed"), "PYTHONNOUSERSITE");
  variables["PYTHONNOUSERSITE"] = "1";
  EXPECT_EQ(alarms(), "");
  machine.working_folder = R"(D:\project)";
  disk.put(R"(D:\project\torch.py)", "");
  EXPECT_CONTAINS(told("package-shadowed"), R"(loads D:\project\torch.py)");
}

TEST_F(PackagesTest, FollowsPthFilesAndDropsCondasStaleRecords) {
  disk.put(join_path(kSite, "mine.pth"), "\xEF\xBB\xBF# a comment\r\nimport os\r\n../../../../../src\r\n");
  disk.put(R"(D:\src\torch\version.py)", "__version__ = '2.5.1'\ncuda = None");
  disk.put(join_path(kEnv, "conda-meta/numpy-1.26.4-py39_0.json"),
           R"({"files": ["Lib/site-packages/numpy-1.26.4.dist-info/RECORD", "Lib/site-packages/numpy/a.pyd"]})");
  EXPECT_EQ(alarms(), "cpu-only-build");
  install("numpy-1.26.4");
  EXPECT_CONTAINS(told("dll-missing"), "--force-reinstall numpy=1.26.4");
}

TEST_F(PackagesTest, AGonePythonOrAnEmptyFolderIsNoAllClear) {
  disk.put(R"(D:\v\pyvenv.cfg)", "home = C:\\Python310\r\nuv = 0.5\r\nversion_info = 3.10.4\r\n");
  EXPECT_CONTAINS(told("python-missing", R"(D:\v)"), "uv venv --allow-existing --python 3.10");
  disk.put(R"(C:\Python310\python.exe)", "");
  disk.put(R"(D:\v\Scripts\activate.bat)", "");
  EXPECT_CONTAINS(told("python-missing", R"(D:\v)"), R"(Scripts\python.exe is missing)");
  disk.put(R"(D:\notes\a.txt)", "");
  EXPECT_CONTAINS(told("wrong-environment", R"(D:\notes)"), "nothing to check");
}

TEST_F(PackagesTest, OneCheckThatFailsToRunDoesNotEndTheOthers) {
  set_torch("2.5.1", "None");
  disk.put(R"(C:\Local\torch_extensions\torch_extensions\Cache\blur\lock)", "");
  machine.is_open = [](const std::string&) -> bool { throw std::runtime_error("no answer"); };
  EXPECT_CONTAINS(unchecked(), "A check could not run: no answer");
  EXPECT_CONTAINS(alarms(), "cpu-only-build");
}

TEST_F(PackagesTest, ACheckThatFailedToRunIsNoAllClear) {
  set_torch("2.5.1", "'12.4'");
  EXPECT_TRUE(diagnosis().is_healthy());
  machine.variable = [](const std::string& name) -> std::string {
    if (name == "TORCH_EXTENSIONS_DIR") throw std::runtime_error("no answer");
    return "";
  };
  EXPECT_EQ(alarms(), "");
  EXPECT_FALSE(diagnosis().is_healthy());
}

TEST_F(PackagesTest, EachPackageIsNamedThatHasLostAFileOfOneName) {
  for (const std::string package : {"first", "second"}) {
    install(package + "-1.0", {{package + "/_C.pyd", plain_dll()}});
    disk.remove(join_path(kSite, package + "/_C.pyd"));
  }
  EXPECT_CONTAINS(told("dll-missing"), "first==1.0");
  EXPECT_CONTAINS(told("dll-missing"), "second==1.0");
}

TEST_F(PackagesTest, SaysHowManyFindingsAreLeftOut) {
  for (int i = 0; i < 53; ++i)
    install(formatted("p{}-1.0", i), {{formatted("p{}/a.pyd", i), plain_dll()}}, "", "cp311-cp311-win_amd64");
  EXPECT_CONTAINS(told("python-mismatch"), "this check has 3 more findings");
}

TEST_F(PackagesTest, KnowsAnEnvironmentByItsName) {
  disk.put(R"(D:\conda\conda-meta\history)", "");
  disk.put(R"(D:\conda\envs\tf\conda-meta\history)", "");
  EXPECT_EQ(environment_named(disk, machine, "TF"), R"(D:\conda\envs\tf)");
  EXPECT_EQ(environment_named(disk, machine, "base"), R"(D:\conda)");
  EXPECT_EQ(environment_named(disk, machine, "other"), std::nullopt);
}

}  // namespace
}  // namespace nvpe::testing
