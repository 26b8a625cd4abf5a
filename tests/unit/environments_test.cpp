// Environments as students really break them, and the layouts that Python reads.
#include "python/installed/requirements.h"
#include "tests/support/doctor_fixture.h"

namespace nvpe::testing {
namespace {

struct EnvironmentsTest : DoctorFixture {
  void put_package(const std::string& name, const std::string& version, const std::string& requirement = "") {
    install(formatted("{}-{}", name, version), {{name + "/__init__.py", {}}},
            requirement.empty() ? "" : formatted("Requires-Dist: {}\n", requirement));
  }

  bool has_remedy() { return std::ranges::any_of(diagnosis().findings, &Finding::can_be_repaired); }
};

TEST_F(EnvironmentsTest, AnyPackagesPinIsCheckedAndACompanionsIsAnError) {
  put_package("numpy", "2.2.6");
  put_package("numba", "0.60.0", "numpy<2.1,>=1.22");
  EXPECT_CONTAINS(told("package-mismatch"), "numba 0.60.0 requires numpy<2.1,>=1.22, but numpy 2.2.6 is installed");
  EXPECT_EQ(diagnosis().findings.front().severity, Severity::warning);
  put_package("jaxlib", "0.4.30");
  put_package("jax", "0.4.38", "jaxlib<=0.4.38,>=0.4.38");
  EXPECT_CONTAINS(diagnosis().findings.front().summary.text(), "jaxlib 0.4.30");
  EXPECT_EQ(diagnosis().findings.front().severity, Severity::error);
}

TEST_F(EnvironmentsTest, ARequirementCountsOnlyWhereItsMarkerSurelyHolds) {
  const Python python{.version = "3.9"};
  const auto counts = [&](const std::string& marker) {
    const std::optional<Requirement> requirement = parse_requirement("lib>=2; " + marker, python);
    return requirement && !requirement->is_conditional;
  };
  EXPECT_TRUE(counts(R"(sys_platform == "win32")"));
  EXPECT_TRUE(counts(R"(python_version < '3.10' and (os_name == "posix" or platform_machine in "AMD64 x86_64"))"));
  EXPECT_FALSE(counts(R"(python_version >= "3.10")"));
  EXPECT_FALSE(counts(R"(platform_system == "Linux" and platform_machine == "AMD64")"));
  EXPECT_FALSE(counts(R"(extra == "gpu")"));
  EXPECT_FALSE(counts(R"(platform_release != "7")"));
  EXPECT_FALSE(counts(R"((os_name == "nt")"));
}

TEST_F(EnvironmentsTest, WhatComesFromAnAddressIsNeverTakenFromAnIndex) {
  put_package("app", "1.0", "clip @ git+https://example.org/clip");
  EXPECT_CONTAINS(told("module-missing"), "clip was not installed from an index");
  EXPECT_FALSE(contains(told("module-missing"), "pip install"));
  EXPECT_FALSE(has_remedy());
}

TEST_F(EnvironmentsTest, AnEditablePackageIsNotReplacedByItsNamesake) {
  put_package("mine", "1.0");
  put_package("app", "1.0", "mine>=2");
  for (const char* record : {"mine-1.0", "app-1.0"})
    disk.put(join_path(kSite, formatted("{}.dist-info/direct_url.json", record)),
             R"({"url": "file:///D:/work", "dir_info": {"editable": true}})");
  EXPECT_CONTAINS(told("package-mismatch"), "mine was not installed from an index");
  EXPECT_FALSE(has_remedy());
}

TEST_F(EnvironmentsTest, AnEmptyRecordOfAnOlderVersionDoesNotCount) {
  put_package("helper", "2.0");
  put_package("app", "1.0", "helper>=2");
  disk.put(join_path(kSite, "helper-1.0.dist-info/REQUESTED"), "");
  EXPECT_EQ(told("package-mismatch"), "");
}

TEST_F(EnvironmentsTest, AnEggsRequirementsAreReadUpToItsExtras) {
  put_package("helper", "1.0");
  disk.put(join_path(kSite, "old-1.0-py3.9.egg-info/PKG-INFO"), "Name: old\nVersion: 1.0\n");
  disk.put(join_path(kSite, "old-1.0-py3.9.egg-info/requires.txt"), "helper>=2\n\n[docs]\nsphinx\n");
  EXPECT_EQ(alarms(), "package-mismatch");
}

TEST_F(EnvironmentsTest, AVenvSeesItsBasesPackagesOnlyIfItSaysSo) {
  put_package("helper", "1.0");
  const std::string venv = R"(D:\work\venv)";
  disk.put(join_path(venv, "Scripts/python.exe"), "");
  disk.put(join_path(venv, "Lib/site-packages/app-1.0.dist-info/METADATA"), "Requires-Dist: helper\n");
  for (const bool sees_base : {false, true}) {
    disk.put(join_path(venv, "pyvenv.cfg"),
             formatted("home = {}\ninclude-system-site-packages = {}\n", kEnv, sees_base));
    EXPECT_EQ(contains(told("module-missing", venv), "helper"), !sees_base);
  }
}

TEST_F(EnvironmentsTest, APortablePythonsCommandsLeaveOutTheUsersPackages) {
  const std::string top = R"(D:\ComfyUI\python_embeded)";
  disk.put(join_path(top, "python.exe"), "");
  disk.put(join_path(top, "python39.dll"), plain_dll());
  disk.put(join_path(top, "python39._pth"), ".\nimport site\n");
  disk.put(join_path(top, "Lib/site-packages/app-1.0.dist-info/METADATA"), "Requires-Dist: helper\n");
  EXPECT_CONTAINS(told("module-missing", top), "python.exe -s -m pip install");
}

TEST_F(EnvironmentsTest, XgboostsTagDoesNotMatter) {
  install("xgboost-1.7.6", {{"xgboost/__init__.py", {}}, {"xgboost/lib/xgboost.dll", plain_dll()}}, "",
          "cp38-cp38-win_amd64");
  EXPECT_EQ(told("python-mismatch"), "");
  disk.put(join_path(kSite, "xgboost/lib/xgboost.dll"), importing({"vcomp140.dll"}));
  EXPECT_CONTAINS(told("dll-missing"), "vcomp140.dll");
}

TEST_F(EnvironmentsTest, ACpuBuildThatMayBeWantedIsOnlyANote) {
  install("onnxruntime-1.17.1",
          {{"onnxruntime/__init__.py", {}}, {"onnxruntime/capi/onnxruntime_pybind11_state.pyd", plain_dll()}});
  put_package("jax", "0.4.38");
  EXPECT_EQ(alarms(), "");
  EXPECT_CONTAINS(told("unsupported-on-windows"), "WSL2");
}

TEST_F(EnvironmentsTest, APartOfWindowsIsNotMendedByAReinstall) {
  install("torch_directml-0.2.5",
          {{"torch_directml/__init__.py", {}}, {"torch_directml/DirectML.dll", importing({"dxcore.dll"})}});
  EXPECT_CONTAINS(told("dll-missing"), "Windows");
  EXPECT_FALSE(contains(told("dll-missing"), "--force-reinstall"));
}

TEST_F(EnvironmentsTest, TensorRtsOwnDllsAreAnotherPackage) {
  install("tensorrt_cu12_bindings-10.3.0",
          {{"tensorrt_bindings/__init__.py", {}}, {"tensorrt_bindings/tensorrt.pyd", importing({"nvinfer_10.dll"})}});
  EXPECT_CONTAINS(told("dll-missing"), "tensorrt-cu12-libs==10.3.0");
}

TEST_F(EnvironmentsTest, NumbaCudaNeedsNvidiasCompilers) {
  put_package("numba_cuda", "0.15.1");
  EXPECT_CONTAINS(told("dll-missing"), "nvvm64_40_0.dll are missing");
}

TEST_F(EnvironmentsTest, ABundlesCudaIsToldByItsDlls) {
  const std::string top = R"(D:\apps\tool\_internal)";
  disk.put(join_path(top, "base_library.zip"), "");
  disk.put(join_path(top, "python39.dll"), plain_dll());
  disk.put(join_path(top, "ctranslate2/ctranslate2.dll"), importing({"cublas64_11.dll"}));
  EXPECT_CONTAINS(told("dll-missing", top), "cublas64_11.dll");
  EXPECT_FALSE(contains(told("dll-missing", top), "cublas64_12"));
}

}  // namespace
}  // namespace nvpe::testing
