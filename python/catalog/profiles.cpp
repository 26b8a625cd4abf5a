// To teach `doctor` a new framework, add its profile here and a case to tests/unit/frameworks_test.cpp.
#include "core/base/message.h"
#include "core/env/names.h"
#include "python/catalog/profile.h"

namespace nvpe {
namespace {

FactSource setting(std::string_view file, std::string_view name) { return {FactSource::Kind::setting, file, name}; }
FactSource release(std::string_view versions, std::string_view value) {
  return {FactSource::Kind::release, versions, value};
}
FactSource imports_of(std::string_view file) { return {FactSource::Kind::imports, file}; }
FactSource installed(std::string_view package, std::string_view value = {}) {
  return {FactSource::Kind::package, package, value};
}

FrameworkProfile torch() {
  return {
      .id = FrameworkId::torch,
      .name = "torch",
      .title = "torch",
      .modules = {"torch"},
      .distributions = {"torch"},
      .gpu_step = "torch",
      .version = {setting("version.py", "__version__")},
      .cuda = {setting("version.py", "cuda"), imports_of("lib/torch_cuda*.dll")},
      .other_gpu = {setting("version.py", "xpu"), setting("version.py", "hip")},
      .steps = {{.stage = Stage::optional,
                 .versions = ">=2.16",
                 .search = Search::legacy,
                 .uses_pathfinder = true,
                 .names = {"cudart", "nvrtc", "cublasLt", "cublas", "cufft", "curand", "cusolver", "cusparse",
                           "cudnn64_9.dll"}},
                {.added_folders = {"lib", "{environment}/Library/bin", "{base}/Library/bin", "{nvtools}/bin/x64"}},
                {.versions = ">=2.3.1", .added_folders = {"{user_base}/Library/bin"}},
                {.versions = ">=2.8", .added_folders = {"{environment}/bin"}},
                {.unless_file = "lib/cudart64*.dll", .added_folders = {"{own_toolkit}/bin"}},
                {.versions = "<2.16", .search = Search::safe_then_legacy, .files = {"lib/*.dll"}},
                // conda-forge's build keeps its DLLs with conda's others.
                {.unless_file = "lib/torch_cpu.dll",
                 .search = Search::safe,
                 .files = {"{environment}/Library/bin/torch*.dll"}},
                {.search = Search::safe, .files = {"_C*.pyd"}},
                {.stage = Stage::optional, .search = Search::safe, .files = {"lib/torch_cuda*.dll", "lib/cudnn*.dll"}}},
      .built_for_numpy_1 = "<2.4.1",
      .needs_cpp_runtime_14_40 = ">=2.9"};
}

// build_info.py also names a cudart64_112.dll, which does not exist: the names follow from the CUDA version.
FrameworkProfile tensorflow() {
  constexpr std::string_view kBuild = "python/platform/build_info.py";
  return {.id = FrameworkId::tensorflow,
          .name = "tensorflow",
          .title = "TensorFlow",
          .modules = {"tensorflow", "tensorflow_core"},
          .distributions = {"tensorflow", "tensorflow-gpu", "tensorflow-cpu", "tensorflow-intel", "tf-nightly*"},
          .gpu_step = "tensorflow",
          .cuda = {setting(kBuild, "cuda_version"), setting(kBuild, "cuda_version_number")},
          .cudnn = {setting(kBuild, "cudnn_version"), setting(kBuild, "cudnn_version_number")},
          .steps = {{.files = {"python/_pywrap_tensorflow_internal.pyd"}},
                    {.stage = Stage::gpu_use,
                     .search = Search::legacy,
                     .names = {"cudart", "cublas", "cublasLt", "cufft", "curand", "cusolver", "cusparse", "cudnn"}}},
          .built_for_numpy_1 = "<2.18",
          .no_gpu_on_windows = ">=2.11",
          .gpu_offers =
              {{{"tensorflow==2.10.1", "numpy<2"}, 11, ">=3.7,<3.11", {"sm_35", "sm_50", "sm_60", "sm_70", "sm_80"}}},
          .gpu_advice =
              tr_later("TensorFlow 2.10 is the last version with GPU support on native Windows. It needs Python 3.7 to "
                       "3.10, and a GPU no newer than the RTX 40 series. Later versions use the GPU only under WSL2.")};
}

FrameworkProfile onnxruntime() {
  constexpr std::string_view kProvider = "capi/onnxruntime_providers_cuda.dll";
  const Words since_1_23{"sm_52", "sm_61", "sm_75", "sm_86", "compute_90"};
  return {.id = FrameworkId::onnxruntime,
          .name = "onnxruntime",
          .title = "ONNX Runtime",
          .modules = {"onnxruntime"},
          .distributions = {"onnxruntime", "onnxruntime-gpu", "onnxruntime-directml", "onnxruntime-openvino",
                            "onnxruntime-training", "ort-nightly*"},
          .is_often_on_cpu = true,
          .gpu_step = "onnxruntime",
          .version = {setting("__init__.py", "__version__")},
          .cuda = {setting("capi/version_info.py", "cuda_version"),
                   setting("capi/build_and_package_info.py", "cuda_version"), imports_of(kProvider)},
          .cudnn = {setting("capi/version_info.py", "cudnn_version")},
          .other_gpu = {{FactSource::Kind::file, "capi/DirectML.dll", "DirectML"}},
          .steps = {{.files = {"capi/onnxruntime_pybind11_state.pyd"}},
                    {.stage = Stage::gpu_use,
                     .search = Search::legacy_from_own_folder,
                     .files = {"capi/onnxruntime_providers_shared.dll", kProvider}},
                    {.stage = Stage::gpu_use, .search = Search::legacy, .names = {"cudnn"}}},
          .alternatives = kOnnxRuntimeProviders,
          .built_for_numpy_1 = "<1.19",
          .gpu_offers =
              {{{"onnxruntime-gpu==1.26.0"}, 12, ">=3.11,<3.15", since_1_23},
               {{"onnxruntime-gpu==1.23.2"}, 12, "==3.10", since_1_23},
               {{"onnxruntime-gpu==1.19.2"}, 12, ">=3.8,<3.13", {"sm_52", "sm_60", "sm_70", "sm_80", "compute_80"}},
               {{"onnxruntime-gpu==1.27.0"}, 13, ">=3.11,<3.15", {"sm_75", "sm_80", "sm_90a", "sm_100a", "sm_120a"}},
               {{"onnxruntime-gpu==1.18.1", "numpy<2"}, 11, ">=3.8,<3.13", {"sm_52", "sm_60", "sm_70", "sm_80"}}},
          .gpu_advice = tr_later("onnxruntime-gpu 1.18 and earlier use CUDA 11, versions 1.19 to 1.26 use CUDA 12, and "
                                 "later versions use CUDA 13.")};
}

FrameworkProfile cupy() {
  const Words wrappers{"{site}/cupy_backends/cuda/libs/cublas*.pyd", "{site}/cupy_backends/cuda/libs/curand*.pyd",
                       "{site}/cupy_backends/cuda/libs/cusolver*.pyd", "{site}/cupy_backends/cuda/libs/cusparse.*pyd",
                       "{site}/cupy_backends/cuda/libs/nvrtc*.pyd"};
  const Words for_cuda_12{"sm_50", "sm_60", "sm_70", "sm_80", "sm_90", "sm_100f", "sm_120f"};
  return {.id = FrameworkId::cupy,
          .name = "cupy",
          .title = "CuPy",
          .modules = {"cupy"},
          .distributions = {"cupy", "cupy-cuda*"},
          .gpu_step = "cupy",
          .version = {setting("_version.py", "__version__")},
          .cuda = {setting(".data/_wheel.json", "cuda"), imports_of("../cupy_backends/cuda/libs/cublas*.pyd")},
          .steps = {{.added_folders = {"{toolkit}/bin", "{toolkit}/bin/x64", ".data/lib", "{site}/cupy*.libs"},
                     .files = {"{site}/cupy_backends/cuda/api/*.pyd", "_core/*.pyd", "core/*.pyd"}},
                    {.versions = "<13", .files = wrappers},
                    {.stage = Stage::gpu_use, .versions = "==13.*", .files = wrappers, .names = {"nvrtc"}},
                    {.stage = Stage::gpu_use,
                     .versions = ">=14",
                     .search = Search::legacy,
                     .uses_pathfinder = true,
                     .names = {"nvrtc", "cublas", "cufft", "curand", "cusolver", "cusparse"}},
                    {.stage = Stage::gpu_use, .files = {"cuda/cufft*.pyd"}}},
          .built_for_numpy_1 = "<13.2",
          .fails_on_stale_cuda_path = "<14",
          .gpu_offers =
              {{{"cupy-cuda12x==13.6.0"}, 12, ">=3.9,<3.14", for_cuda_12},
               {{"cupy-cuda12x==14.2.0"}, 12, "==3.14", for_cuda_12},
               {{"cupy-cuda11x==13.6.0"}, 11, ">=3.9,<3.14", {"sm_35", "sm_50", "sm_60", "sm_70", "sm_80", "sm_90"}}},
          .gpu_advice = tr_later(
              "cupy-cuda11x supports compute capability 3.5 to 9.0, and cupy-cuda12x supports 5.0 and later.")};
}

FrameworkProfile ctranslate2() {
  return {
      .id = FrameworkId::ctranslate2,
      .name = "ctranslate2",
      .title = "CTranslate2",
      .modules = {"ctranslate2"},
      .distributions = {"ctranslate2"},
      .version = {setting("version.py", "__version__")},
      .cuda = {release("<4", "11"), release(">=4", "12"), {FactSource::Kind::names, "ctranslate2.dll"}},
      .cudnn = {release(">=3,<4.5", "8"), release(">=4.5,<4.6.3", "9"), {FactSource::Kind::file, "cudnn64_8.dll", "8"}},
      .steps = {{.added_folders = {"."}, .files = {"*.dll", "*.pyd"}},
                {.stage = Stage::gpu_use,
                 .path_folders = {"{toolkit}/bin"},
                 .search = Search::legacy,
                 .names = {"cublas", "cudnn"}}},
      .gpu_offers =
          {{{"ctranslate2==4.9.4"}, 12, ">=3.9,<3.16", {"sm_60", "sm_70", "sm_80", "sm_100", "sm_120", "compute_86"}},
           {{"ctranslate2==3.24.0"}, 11, ">=3.8,<3.13", {"sm_35", "sm_50", "sm_60", "sm_70", "sm_80"}}},
      .gpu_advice = tr_later("CTranslate2 version 3 uses CUDA 11, and version 4 uses CUDA 12.")};
}

FrameworkProfile paddle() {
  const Words folders{"libs"};
  return {.id = FrameworkId::paddle,
          .name = "paddle",
          .title = "Paddle",
          .modules = {"paddle"},
          .distributions = {"paddlepaddle", "paddlepaddle-gpu"},
          .gpu_step = "paddle",
          .version = {setting("version/__init__.py", "full_version")},
          .cuda = {setting("version/__init__.py", "cuda_version")},
          .cudnn = {setting("version/__init__.py", "cudnn_version")},
          .steps = {{.added_folders = folders,
                     .path_folders = folders,
                     .files = {"fluid/libpaddle.pyd", "fluid/core_avx.pyd", "base/libpaddle.pyd"}},
                    {.stage = Stage::gpu_use,
                     .versions = "<3",
                     .search = Search::legacy,
                     .names = {"cublas", "cufft", "cusolver", "cudnn"}},
                    // From 3.0 on it depends on NVIDIA's wheels, and loads their DLLs by path.
                    {.stage = Stage::gpu_use,
                     .versions = ">=3",
                     .search = Search::legacy,
                     .uses_pathfinder = true,
                     .names = {"cublas", "cufft", "cusolver", "cudnn"}}},
          .gpu_offers = {{{"paddlepaddle-gpu==2.6.2"}, 11, ">=3.8,<3.13", {"sm_61", "sm_70", "sm_80"}}},
          .gpu_advice = tr_later("PyPI has each release of paddlepaddle-gpu for only one CUDA version. For other CUDA "
                                 "versions, see PaddlePaddle's install page.")};
}

FrameworkProfile bitsandbytes() {
  return {.id = FrameworkId::bitsandbytes,
          .name = "bitsandbytes",
          .title = "bitsandbytes",
          .modules = {"bitsandbytes"},
          .distributions = {"bitsandbytes", "bitsandbytes-windows"},
          .imports_torch = true,
          .cuda = {{FactSource::Kind::torch}},
          .steps = {{.stage = Stage::gpu_use, .files = {"libbitsandbytes_cuda{nearest_cuda}.dll"}}},
          .alternatives = kBitsAndBytesBuilds,
          .gpu_offers = {{{"bitsandbytes>=0.45"}}},
          .gpu_advice = tr_later(
              "bitsandbytes 0.43 and later support Windows, and load the library that matches torch's CUDA version.")};
}

FrameworkProfile llama_cpp() {
  return {.id = FrameworkId::llama_cpp,
          .name = "llama-cpp-python",
          .title = "llama-cpp-python",
          .modules = {"llama_cpp"},
          .distributions = {"llama-cpp-python"},
          .version = {setting("__init__.py", "__version__")},
          .cuda = {imports_of("lib/ggml*.dll"), imports_of("lib/llama.dll"), imports_of("llama.dll")},
          .other_gpu = {{FactSource::Kind::file, "lib/ggml-vulkan.dll", "Vulkan"}},
          .steps = {{.path_folders = {"lib", "."}, .search = Search::legacy, .files = {"lib/llama.dll", "llama.dll"}}},
          .fails_on_stale_cuda_path = ">=0",
          .gpu_advice =
              tr_later("To build llama-cpp-python with CUDA, open an x64 Native Tools Command Prompt, set "
                       "CMAKE_ARGS=-DGGML_CUDA=on, and reinstall the package with --force-reinstall --no-cache-dir.")};
}

FrameworkProfile jax() {
  return {.id = FrameworkId::jax,
          .name = "jax",
          .title = "JAX",
          .modules = {"jax"},
          .distributions = {"jax"},
          .is_often_on_cpu = true,
          .version = {setting("version.py", "_release_version")},
          .no_gpu_on_windows = ">=0",
          .gpu_advice = tr_later("JAX uses an NVIDIA GPU only under WSL2.")};
}

// Its kernels are compiled when they are first called, by NVVM and NVRTC.
FrameworkProfile numba_cuda() {
  return {.id = FrameworkId::numba_cuda,
          .name = "numba-cuda",
          .title = "numba-cuda",
          .modules = {"numba_cuda"},
          .distributions = {"numba-cuda"},
          .gpu_step = "numba_cuda",
          .cuda = {installed("cuda-bindings"), installed("numba-cuda", "12")},
          .steps = {{.stage = Stage::gpu_use,
                     .search = Search::legacy,
                     .uses_pathfinder = true,
                     .names = {"nvrtc", "nvvm64_40_0.dll"}}}};
}

// `tensorrt` only imports the other two, of which the first loads its DLLs by path.
FrameworkProfile tensorrt() {
  return {
      .id = FrameworkId::tensorrt,
      .name = "tensorrt",
      .title = "TensorRT",
      .modules = {"tensorrt", "tensorrt_bindings"},
      .distributions = {"tensorrt", "tensorrt-cu??", "tensorrt-*bindings"},
      .has_several_parts = true,
      .cuda = {installed("tensorrt-cu11-bindings", "11"), installed("tensorrt-cu13-bindings", "13"),
               installed("tensorrt-cu12-bindings", "12"), installed("tensorrt", "12")},
      .steps = {{.added_folders = {"{site}/tensorrt_libs"}, .search = Search::safe_then_legacy, .files = {"*.pyd"}}}};
}

FrameworkProfile xgboost() {
  return {.id = FrameworkId::xgboost,
          .name = "xgboost",
          .title = "XGBoost",
          .modules = {"xgboost"},
          .distributions = {"xgboost", "xgboost-cpu"},
          .is_often_on_cpu = true,
          .other_gpu = {installed("xgboost", "CUDA")},
          .steps = {{.path_folders = {"lib", "{environment}/xgboost"},
                     .search = Search::safe_then_legacy,
                     .files = {"lib/xgboost.dll"}}},
          .gpu_advice = tr_later("The xgboost package includes CUDA support, and xgboost-cpu does not. The newest GPUs "
                                 "need the newest release of xgboost.")};
}

FrameworkProfile torch_directml() {
  return {.id = FrameworkId::torch_directml,
          .name = "torch-directml",
          .title = "torch-directml",
          .modules = {"torch_directml"},
          .distributions = {"torch-directml"},
          .imports_torch = true,
          .gpu_step = "torch_directml",
          .other_gpu = {installed("torch-directml", "DirectML")},
          .steps = {{.files = {"DirectML.dll", "{site}/torch_directml_native*.pyd"}}}};
}

}  // namespace

const std::vector<FrameworkProfile>& framework_profiles() {
  static const std::vector<FrameworkProfile> profiles{
      torch(),     tensorflow(), onnxruntime(), cupy(),     ctranslate2(), paddle(),        bitsandbytes(),
      llama_cpp(), jax(),        numba_cuda(),  tensorrt(), xgboost(),     torch_directml()};
  return profiles;
}

}  // namespace nvpe
