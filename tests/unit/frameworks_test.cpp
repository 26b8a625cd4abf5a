// Each framework's profile.
#include "python/catalog/offers.h"
#include "tests/support/doctor_fixture.h"

namespace nvpe::testing {
namespace {

struct FrameworksTest : DoctorFixture {
  static Bytes gpu_code(const std::vector<std::string>& targets) {
    return make_dll({.containers = {targets}, .flags = 0x4000'0040});
  }

  void put_cuda_11(const std::string& folder) {
    put_dlls(folder,
             "cudart64_110 cublas64_11 cublasLt64_11 cufft64_10 curand64_10 cusolver64_11 cusparse64_11 cudnn64_8 "
             "cudnn_ops_infer64_8 cudnn_cnn_infer64_8");
  }

  void install_tensorflow(const std::string& version, std::string_view build) {
    install("tensorflow-" + version,
            {{"tensorflow/__init__.py", {}},
             {"tensorflow/python/platform/build_info.py", text(build)},
             {"tensorflow/python/_pywrap_tensorflow_internal.pyd", gpu_code({"sm_75", "compute_75"})}});
  }

  void install_tensorflow_2_10() {
    install_tensorflow("2.10.1",
                       "build_info = OrderedDict([('cuda_version', '64_112'), ('cudart_dll_name', 'cudart64_112.dll'), "
                       "('cudnn_version', '64_8')])");
  }
};

TEST_F(FrameworksTest, TensorFlowLooksForCudaOnPathAlone) {
  install_tensorflow_2_10();
  EXPECT_CONTAINS(told("dll-missing"), "TensorFlow 2.10.1 cannot use a GPU: cudart64_110.dll");
  EXPECT_CONTAINS(told("dll-missing"),
                  R"(conda install -p "D:\conda\envs\lab" -c conda-forge cudatoolkit=11.2 cudnn=8.1)");
  put_cuda_11(join_path(kEnv, "Library/bin"));
  EXPECT_CONTAINS(told("dll-missing"), "conda activate");
  variables["PATH"] += ";" + join_path(kEnv, "Library/bin");
  EXPECT_EQ(alarms(), "");
  EXPECT_CONTAINS(told("gpu-code-compiled-at-start"), "no precompiled code for RTX 3060");
  disk.put(join_path(kEnv, "Library/bin/cudnn_cnn_infer64_8.dll"), importing({"zlibwapi.dll"}));
  EXPECT_CONTAINS(told("dll-missing"), "cudnn_cnn_infer64_8.dll -> zlibwapi.dll");
}

TEST_F(FrameworksTest, AReportDoesNotJudgeWhatDependsOnPath) {
  install_tensorflow_2_10();
  machine.is_users_shell = false;
  EXPECT_EQ(alarms(), "");
  EXPECT_CONTAINS(unchecked(), "The user's PATH is not known");
}

TEST_F(FrameworksTest, ACuda10BuildFailsOnAnRtx30EvenWithPtx) {
  install_tensorflow("1.15.5", "is_cuda_build = True\ncuda_version_number = '10.0'\ncudnn_version_number = '7'\n");
  put_dlls(kEnv, "cudart64_100 cublas64_100 cufft64_100 curand64_100 cusolver64_100 cusparse64_100 cudnn64_7");
  EXPECT_CONTAINS(told("no-kernel-image"), "CUDA 10.0, whose libraries support");
  machine.driver.gpus[0].capability = 75;
  EXPECT_EQ(alarms(), "");
}

TEST_F(FrameworksTest, LaterTensorFlowHasNoGpuOnWindows) {
  install_tensorflow("2.15.1", "build_info = OrderedDict([('is_cuda_build', False)])");
  EXPECT_EQ(alarms(), "unsupported-on-windows");
  EXPECT_CONTAINS(told("unsupported-on-windows"), R"(-m pip install tensorflow==2.10.1 "numpy<2")");
  machine.driver.gpus[0].capability = 120;
  EXPECT_FALSE(contains(told("unsupported-on-windows"), "pip install"));
}

TEST_F(FrameworksTest, AGpuCanBeOlderThanItsCudnn) {
  install_tensorflow_2_10();
  put_cuda_11(kEnv);
  disk.put(join_path(kEnv, "cudnn_ops_infer64_8.dll"), gpu_code({"sm_90"}));
  EXPECT_CONTAINS(told("no-kernel-image"),
                  "This cuDNN has no code for RTX 3060 (compute capability 8.6): it is too new");
  disk.put(join_path(kEnv, "cudnn_ops_infer64_8.dll"), gpu_code({"sm_75", "compute_75"}));
  EXPECT_CONTAINS(told("no-kernel-image"), "it is too old");
}

TEST_F(FrameworksTest, OnnxRuntimeNeedsCudaButNotTensorRt) {
  install("onnxruntime_gpu-1.14.1",
          {{"onnxruntime/__init__.py", {}},
           {"onnxruntime/capi/version_info.py", text("cuda_version = \"11.6\"\ncudnn_version = \"8\"")},
           {"onnxruntime/capi/onnxruntime_providers_cuda.dll", importing({"cublas64_11.dll"})},
           {"onnxruntime/capi/onnxruntime_providers_tensorrt.dll", importing({"nvinfer.dll"})}});
  put_cuda_11(join_path(kSite, "nvidia/all/bin"));
  EXPECT_CONTAINS(told("dll-missing"), R"(set "PATH=D:\conda\envs\lab\Lib\site-packages\nvidia\all\bin;%PATH%")");
  variables["PATH"] += ";" + join_path(kSite, "nvidia/all/bin");
  EXPECT_EQ(alarms(), "");
  install("onnxruntime-1.16.0", {{"onnxruntime/__init__.py", {}}});
  EXPECT_CONTAINS(told("package-conflict"), "uninstall onnxruntime onnxruntime-gpu");
}

TEST_F(FrameworksTest, RecommendsTheBuildThatFitsTheGpuTheDriverAndPython) {
  const auto offer = [](Capability gpu, int driver, const char* python, const char* cuda) {
    const auto profile = std::ranges::find(framework_profiles(), FrameworkId::onnxruntime, &FrameworkProfile::id);
    const GpuOffer* found = gpu_offer(*profile, gpu, {"", {driver, 0}, {}}, python, cuda);
    return found != nullptr ? std::string(found->requirements.front()) : "none";
  };
  EXPECT_EQ(offer(61, 13, "3.12", ""), "onnxruntime-gpu==1.26.0");
  EXPECT_EQ(offer(70, 13, "3.12", ""), "onnxruntime-gpu==1.19.2");
  EXPECT_EQ(offer(86, 11, "3.12", ""), "onnxruntime-gpu==1.18.1");
  EXPECT_EQ(offer(86, 13, "3.12", "13.0"), "onnxruntime-gpu==1.27.0");
  EXPECT_EQ(offer(120, 13, "3.12", ""), "onnxruntime-gpu==1.27.0");
  EXPECT_EQ(offer(120, 12, "3.12", ""), "onnxruntime-gpu==1.26.0");
  EXPECT_EQ(offer(70, 13, "3.14", ""), "none");
  EXPECT_EQ(offer(37, 11, "3.12", ""), "none");
}

TEST_F(FrameworksTest, WhatCondaInstalledIsRemovedByConda) {
  install("onnxruntime-1.16.0", {{"onnxruntime/__init__.py", {}}});
  EXPECT_CONTAINS(told("cpu-only-build"), "-m pip uninstall onnxruntime\n");
  disk.put(join_path(kEnv, "conda-meta/onnxruntime-1.16.0-py39_cpu.json"),
           R"({"files": ["Lib/site-packages/onnxruntime-1.16.0.dist-info/RECORD"]})");
  EXPECT_CONTAINS(told("cpu-only-build"), R"(conda remove -p "D:\conda\envs\lab" --force onnxruntime)");
  EXPECT_CONTAINS(told("cpu-only-build"), "-m pip install onnxruntime-gpu==1.19.2");
}

TEST_F(FrameworksTest, AnOldGpuGetsACudnnThatStillServesIt) {
  install("ctranslate2-4.5.0", {{"ctranslate2/__init__.py", {}}});
  EXPECT_CONTAINS(told("dll-missing"), "cudnn=9");
  machine.driver.gpus[0].capability = 61;
  EXPECT_CONTAINS(told("dll-missing"), R"("cudnn>=9,<9.11")");
}

TEST_F(FrameworksTest, CuPyGoesByCudaPathAndNotByPath) {
  install("cupy_cuda11x-12.3.0",
          {{"cupy/__init__.py", {}},
           {"cupy/.data/_wheel.json", text(R"({"cuda": "11.x"})")},
           {"cupy_backends/cuda/api/runtime.cp39-win_amd64.pyd", importing({"cudart64_110.dll"})}});
  put_cuda_11(R"(D:\cuda\bin)");
  variables["PATH"] += R"(;D:\cuda\bin)";
  EXPECT_CONTAINS(told("dll-missing"), R"(os.add_dll_directory(r"D:\cuda\bin"))");
  variables["CUDA_PATH"] = R"(D:\cuda)";
  EXPECT_EQ(alarms(), "");
  variables["CUDA_PATH"] = R"(D:\gone)";
  EXPECT_CONTAINS(told("cuda-path-stale"), "so CuPy 12.3.0 cannot be imported");
}

TEST_F(FrameworksTest, CTranslate2NeedsCublasAndCanClashWithTorch) {
  install("ctranslate2-4.7.0", {{"ctranslate2/__init__.py", {}}, {"ctranslate2/libiomp5md.dll", plain_dll()}});
  EXPECT_CONTAINS(told("dll-missing"), "cublas64_12.dll is missing");
  put_dlls(R"(D:\cuda\bin)", "cublas64_12");
  variables["CUDA_PATH"] = R"(D:\cuda)";
  EXPECT_EQ(alarms(), "");
  set_torch("2.5.1", "'12.4'");
  put_dlls(join_path(kSite, "torch/lib"), "libiomp5md");
  EXPECT_EQ(alarms(), "openmp-duplicate");
}

TEST_F(FrameworksTest, PaddleGetsItsOwnAdvice) {
  install("paddlepaddle_gpu-2.4.2",
          {{"paddle/version/__init__.py", text("cuda_version    = '10.2'\ncudnn_version   = '7.6.5'")},
           {"paddle/fluid/libpaddle.pyd", gpu_code({"sm_75"})}});
  EXPECT_EQ(alarms(), "dll-missing no-kernel-image");
  EXPECT_FALSE(contains(told("no-kernel-image") + told("dll-missing"), "orch"));
}

TEST_F(FrameworksTest, BitsandbytesIsJudgedByTheBuildThatItLoads) {
  set_torch("2.5.1", "'12.5'");
  put_dlls(join_path(kSite, "torch/lib"), "cublas64_12");
  install("bitsandbytes-0.50.2", {{"bitsandbytes/__init__.py", {}},
                                  {"bitsandbytes/libbitsandbytes_cuda124.dll", importing({"cublas64_12.dll"})},
                                  {"bitsandbytes/libbitsandbytes_cuda126.dll", gpu_code({"sm_100"})}});
  EXPECT_EQ(alarms(), "");
  variables["BNB_CUDA_VERSION"] = "126";
  EXPECT_EQ(alarms(), "no-kernel-image");
  variables["BNB_CUDA_VERSION"] = "118";
  EXPECT_CONTAINS(told("dll-missing"), "libbitsandbytes_cuda118.dll is missing");
}

TEST_F(FrameworksTest, LlamaCppTellsItsCudaByItsImports) {
  install("llama_cpp_python-0.3.2", {{"llama_cpp/__init__.py", {}},
                                     {"llama_cpp/lib/llama.dll", importing({"ggml.dll"})},
                                     {"llama_cpp/lib/ggml.dll", plain_dll()}});
  EXPECT_CONTAINS(told("cpu-only-build"), "GGML_CUDA");
  disk.put(join_path(kSite, "llama_cpp/lib/ggml.dll"), importing({"cublas64_12.dll"}));
  EXPECT_CONTAINS(told("dll-missing"), "llama.dll -> ggml.dll -> cublas64_12.dll");
  EXPECT_CONTAINS(told("dll-missing"), "The package needs CUDA 12");
}

TEST_F(FrameworksTest, Torch216TakesCudaFromNvidiasWheelsAndNothingFromPath) {
  set_torch("2.16.0", "'13.0'");
  machine.driver.cuda = {13, 0};
  disk.put(join_path(kSite, "torch/_C.cp39-win_amd64.pyd"), importing({"cublas64_13.dll", "uv.dll"}));
  disk.put(join_path(kSite, "torch/lib/unused.dll"), importing({"absent.dll"}));
  put_dlls(join_path(kSite, "nvidia/cu13/bin/x86_64"), "cublas64_13");
  put_dlls(R"(D:\tools)", "uv");
  variables["PATH"] += R"(;D:\tools)";
  EXPECT_CONTAINS(told("dll-missing"), "imported: uv.dll is missing");
  set_torch("2.9.0", "'13.0'");
  EXPECT_CONTAINS(told("dll-missing"), "absent.dll");
}

TEST_F(FrameworksTest, CondaForgesTorchKeepsItsDllsInLibraryBin) {
  set_torch("2.7.1", "'12.6'");
  disk.put(join_path(kEnv, "Library/bin/torch_cuda.dll"), gpu_code({"sm_90"}));
  EXPECT_CONTAINS(told("no-kernel-image"), "torch 2.7.1 does not support RTX 3060");
}

TEST_F(FrameworksTest, TheCudnnToTakeIsTheOneWithItsParts) {
  install_tensorflow_2_10();
  put_dlls(join_path(kSite, "before"), "cudnn64_8");
  put_cuda_11(join_path(kSite, "nvidia/all/bin"));
  put_dlls(join_path(kSite, "past"), "cudnn64_8");
  EXPECT_CONTAINS(told("dll-missing"), R"(nvidia\all\bin\cudnn64_8.dll exists, but)");
}

}  // namespace
}  // namespace nvpe::testing
