#include "tests/support/doctor_fixture.h"

namespace nvpe::testing {
namespace {

constexpr std::uint64_t kGigabyte = DoctorFixture::kGigabyte;
const std::string kTorch = R"(D:\conda\envs\lab\Lib\site-packages\torch)";
const std::string kExtension = R"(C:\Local\torch_extensions\torch_extensions\Cache\py39_cu118\blur)";
const std::string kMsvc = R"(E:\VS\VC\Tools\MSVC\14.40.33807)";

struct DoctorTest : DoctorFixture {
  DoctorTest() {
    set_torch("2.1.0", "'11.8'");
    put_lib("c10.dll", {.containers = {}, .exports = {"alloc"}});
    put_lib("torch_cuda.dll", {.imports = {{"C10.DLL", {"alloc"}},
                                           {"KERNEL32.dll", {"Sleep"}},
                                           {"api-ms-win-crt-heap-l1-1-0.dll", {"free"}},
                                           {"python39.dll", {}}}});
  }

  void put_lib(const std::string& name, DllSpec spec) {
    spec.flags = 0x4000'0040;
    disk.put(join_path(kTorch, "lib/" + name), make_dll(spec));
  }

  void set_up_toolchain() {
    for (const char* file : {"bin/cl.exe", "bin/ninja.exe", "include/vcruntime.h", "include/stdio.h",
                             "lib/kernel32.lib", "lib/msvcrt.lib"})
      disk.put(join_path(kMsvc, file), "");
    disk.put(R"(D:\cuda\bin\nvcc.exe)", "");
    disk.put(R"(D:\cuda\include\cuda.h)", "#define CUDA_VERSION 11080\n");
    disk.put(R"(D:\cuda\include\crt\host_config.h)", "#if _MSC_VER < 1910 || _MSC_VER >= 1950\n#error\n");
    disk.put(join_path(kExtension, "blur.pyd"), "");
    variables["PATH"] += formatted(R"(;"{}\bin\";D:\cuda\bin)", kMsvc);
    variables["INCLUDE"] = join_path(kMsvc, "include");
    variables["LIB"] = join_path(kMsvc, "lib");
  }
};

TEST_F(DoctorTest, AHealthyEnvironmentGetsNoWarning) {
  put_lib("cufftw64_10.dll", {.containers = {{"sm_52"}}});
  EXPECT_EQ(alarms(), "");
  EXPECT_CONTAINS(told("commit-limit"), "The patch will not help");
  EXPECT_EQ(told("jit-no-compiler") + told("jit-no-ninja"), "");
  set_up_toolchain();
  EXPECT_EQ(alarms(), "");
}

TEST_F(DoctorTest, CountsCommitAndWorkers) {
  disk.put(join_path(kTorch, "lib/a.dll"), make_dll({.payload_size = 1 << 20}));
  disk.put(join_path(kTorch, "lib/b.dll"), make_dll({.payload_size = 1 << 19, .is_signed = true}));
  EXPECT_CONTAINS(told("writable-fatbin"), "an estimated 3.0 MB of memory for writable GPU code");
  EXPECT_CONTAINS(told("writable-fatbin"), "Signed files with 1.0 MB");
  workers = 39;  // 20 GB of room, at 503 MB each
  EXPECT_EQ(alarms(), "writable-fatbin");
  workers = 40;
  EXPECT_EQ(alarms(), "writable-fatbin commit-limit");
}

TEST_F(DoctorTest, CountsEveryWritableSectionAndAFullDisk) {
  put_lib("cublasLt64_11.dll", {.containers = {}, .data_size = 2 << 20});
  machine.commit->page_file_room = 1 * kGigabyte;
  EXPECT_CONTAINS(told("commit-limit"), "2.0 MB for other writable sections");
  EXPECT_CONTAINS(told("commit-limit"), "can grow to 5.00 GB");
}

TEST_F(DoctorTest, DoesNotAdviseSignedWhereThatWouldNotHelp) {
  disk.put(join_path(kTorch, "lib/a.dll"), make_dll({.dll_flags = 0x1E0, .is_signed = true}));
  EXPECT_CONTAINS(told("writable-fatbin"), "FORCE_INTEGRITY");
  EXPECT_FALSE(contains(told("writable-fatbin"), "--signed"));
}

TEST(PageFile, HasTheCeilingThatWindowsGivesIt) {
  const auto ceiling = [](const std::vector<std::string>& lines, std::uint64_t ram, std::uint64_t volume) {
    return page_file_ceiling(lines, ram * kGigabyte, [&](char) { return volume * kGigabyte; }) / kGigabyte;
  };
  EXPECT_EQ(ceiling({}, 16, 1000), 0);
  EXPECT_EQ(ceiling({R"(?:\pagefile.sys)"}, 16, 1000), 48);
  EXPECT_EQ(ceiling({R"(C:\pagefile.sys 0 0)"}, 16, 128), 16);
  EXPECT_EQ(ceiling({R"(C:\pagefile.sys 1024 2048)", R"(D:\pagefile.sys)"}, 1, 1000), 6);
}

TEST_F(DoctorTest, SaysWhichBuildToInstall) {
  for (const auto& [gpu, verdict, advice] : {std::tuple{120, "too old", "+cu128"},
                                             {61, "too new", "+cu126"},
                                             {37, "too new", "+cu113"},
                                             {35, "too new", "TORCH_CUDA_ARCH_LIST=3.5"},
                                             {35, "too new", "one thread): not found"}}) {
    machine.driver.gpus[0].capability = gpu;
    EXPECT_EQ(alarms(), "no-kernel-image");
    EXPECT_CONTAINS(told("no-kernel-image"), verdict);
    EXPECT_CONTAINS(told("no-kernel-image"), advice);
  }
}

TEST_F(DoctorTest, JudgesTheDriverAndACpuBuild) {
  machine.driver.cuda = {11, 4};
  EXPECT_EQ(alarms(), "");
  put_lib("torch_cuda.dll", {.containers = {{"compute_75"}}});
  EXPECT_EQ(alarms(), "driver-too-old");
  put_lib("torch_cuda.dll", {});
  set_torch("2.5.0", "'12.4'");
  EXPECT_EQ(alarms(), "driver-too-old");
  set_torch("2.5.0", "None");
  EXPECT_EQ(alarms(), "cpu-only-build");
  machine.driver = {};
  EXPECT_EQ(alarms(), "");
}

TEST_F(DoctorTest, FindsAnInactiveVisualStudioOnAnyDrive) {
  disk.put(R"(C:\ProgramData\Microsoft\VisualStudio\Packages\_Instances\1\state.json)",
           R"({"installationPath": "E:\\VS"})");
  disk.put(R"(E:\VS\VC\Auxiliary\Build\vcvars64.bat)", "");
  disk.put(join_path(kExtension, "build.ninja"), "");
  EXPECT_EQ(alarms(), "jit-module-missing jit-no-ninja jit-no-compiler");
  EXPECT_CONTAINS(told("jit-no-compiler"), R"(call "E:\VS\VC\Auxiliary\Build\vcvars64.bat")");
}

TEST_F(DoctorTest, ChecksTheToolchain) {
  set_up_toolchain();
  disk.put(R"(D:\cuda\include\crt\host_config.h)", "#if _MSC_VER < 1910 || _MSC_VER >= 1940\n");
  EXPECT_CONTAINS(told("jit-compiler-mismatch"), "MSVC 19.40, and the toolkit's host_config.h accepts 19.10 to 19.39");
  variables["CUDA_HOME"] = R"(D:\gone)";
  variables["LIB"].clear();
  disk.put(join_path(kTorch, "utils/cpp_extension.py"),
           "    check('ninja --version'.split())\n    command = ['ninja', '--version']\n");
  EXPECT_EQ(alarms(), "jit-module-missing cuda-path-stale jit-missing-sdk jit-no-compiler");
}

TEST_F(DoctorTest, ALockIsStaleOnlyIfNobodyHoldsIt) {
  set_up_toolchain();
  disk.put(join_path(kExtension, "lock"), "");
  EXPECT_EQ(alarms(), "jit-stale-lock");
  for (const std::optional<bool> held : {std::optional(true), std::optional<bool>()}) {
    is_lock_held = held;
    EXPECT_EQ(alarms(), "");
  }
  is_lock_held = false;
  set_torch("2.14.0", "'11.8'");
  EXPECT_EQ(alarms(), "");
}

TEST_F(DoctorTest, NamesTheMissingDllOrSymbol) {
  put_lib("fbgemm.dll", {.containers = {}, .imports = {{"helper.dll", {}}}});
  disk.put(join_path(kEnv, "Library/bin/helper.dll"),
           make_dll({.containers = {}, .imports = {{"libomp140.x86_64.dll", {}}}}));
  disk.put(join_path(kEnv, "Lib/site-packages/torchvision/_C.pyd"),
           make_dll({.containers = {}, .imports = {{"c10.dll", {"alloc", "newer"}}}}));
  EXPECT_EQ(alarms(), "dll-missing dll-symbol-missing");
  EXPECT_CONTAINS(told("dll-missing"), "libomp140.x86_64.dll is missing");
  EXPECT_CONTAINS(told("dll-symbol-missing"), "_C.pyd needs newer.");
}

TEST_F(DoctorTest, NamesAnOutdatedCppRuntime) {
  disk.put(join_path(machine.system_folder, "msvcp140.dll"), make_dll({.containers = {}, .version = {14, 36}}));
  EXPECT_EQ(alarms(), "");
  set_torch("2.9.0", "'11.8'");
  EXPECT_CONTAINS(told("dll-init-failed"), "is version 14.36");
  disk.put(join_path(machine.system_folder, "msvcp140.dll"), make_dll({.containers = {}, .version = {14, 44}}));
  EXPECT_EQ(alarms(), "");
  disk.put(join_path(kEnv, "Lib/site-packages/PyQt5/Qt5/bin/msvcp140.dll"),
           make_dll({.containers = {}, .version = {14, 26}}));
  EXPECT_CONTAINS(told("dll-init-failed"), "Import torch before Qt");
}

TEST_F(DoctorTest, PointsAtTheEnvironmentThatHasTorch) {
  disk.put(R"(D:\conda\conda-meta\history)", "");
  disk.put(R"(D:\conda\python.exe)", "");
  variables["PATH"] = R"(D:\conda;)" + kEnv;
  EXPECT_EQ(alarms(), "wrong-environment");
  variables["CONDA_PREFIX"] = R"(D:\conda)";
  EXPECT_EQ(alarms(R"(D:\conda)"), "wrong-environment");
  EXPECT_CONTAINS(told("wrong-environment", R"(D:\conda)"), R"(conda activate "D:\conda\envs\lab")");
}

TEST_F(DoctorTest, AddsUpLeftovers) {
  disk.put(join_path(kTorch, "lib/c10.dll_bak"), Bytes(1 << 20));
  disk.put(join_path(kEnv, "Lib/site-packages/~orch/lib/a.dll"), Bytes(2 << 20));
  EXPECT_CONTAINS(told("script-leftovers"), "left 2 files or folders behind (3.0 MB");
}

}  // namespace
}  // namespace nvpe::testing
