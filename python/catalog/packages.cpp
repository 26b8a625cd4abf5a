#include "python/catalog/packages.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"

namespace nvpe {
namespace {

using NamePair = std::pair<std::string_view, std::string_view>;

// The start that a family's names share, and patterns for those names.
constexpr auto kFamilies = std::to_array<NamePair>({
    {"cupy", "cupy cupy-cuda*"},
    {"faiss", "faiss-cpu faiss-gpu"},
    {"mmcv", "mmcv mmcv-full mmcv-lite"},
    {"onnxruntime", "onnxruntime onnxruntime-gpu onnxruntime-directml onnxruntime-openvino"},
    {"opencv", "opencv-*python* opencv"},
    {"paddlepaddle", "paddlepaddle paddlepaddle-gpu"},
    {"pillow", "pillow pillow-simd"},
    {"psycopg2", "psycopg2 psycopg2-binary"},
    {"tensorflow", "tensorflow tensorflow-cpu tensorflow-gpu"},
    {"xgboost", "xgboost xgboost-cpu"},
});

constexpr auto kCompanions =
    std::to_array<NamePair>({{"jax", "jaxlib"}, {"numba", "llvmlite"}, {"pydantic", "pydantic-core"}});

// pip treats the same three as part of the standard library.
constexpr auto kProvidedByPython = std::to_array<std::string_view>({"argparse", "python", "wsgiref"});

constexpr auto kWindowsBuilds =
    std::to_array<NamePair>({{"bitsandbytes", "bitsandbytes>=0.45"}, {"triton", "triton-windows"}});

constexpr auto kDeeperModules = std::to_array<DeeperModule>({
    {"diffusers", "diffusers.pipelines.pipeline_utils", true},
    {"librosa", "librosa.filters"},
    {"matplotlib", "matplotlib.figure"},
    {"pillow", "PIL.Image"},
    {"scikit-image", "skimage.transform"},
    {"scipy", "scipy.sparse.linalg"},
    {"transformers", "transformers.modeling_utils", true},
});

constexpr auto kOftenShadowed = std::to_array<std::string_view>({"numpy", "torchvision", "torchaudio"});

constexpr std::string_view kDllsOfPackages =
    "lib* mkl* torch* c10* nvtoolsext* zlibwapi.dll uv.dll asmjit.dll fbgemm.dll shm.dll python3?*.dll";
constexpr std::string_view kQtsRuntimes = "**/PyQt*/**/msvcp140.dll **/PySide*/**/msvcp140.dll";

bool matches_any(std::string_view patterns, std::string_view name) {
  return std::ranges::any_of(split(patterns, " "),
                             [&](std::string_view pattern) { return glob_matches(pattern, name); });
}

}  // namespace

bool are_builds_of_one_package(std::string_view first, std::string_view second) {
  return std::ranges::any_of(kFamilies, [&](const NamePair& family) {
    return first.starts_with(family.first) && second.starts_with(family.first) && matches_any(family.second, first) &&
           matches_any(family.second, second);
  });
}

int rank_among_builds(std::string_view package) {
  return (package.ends_with("-gpu") ? 4 : 0) + (contains(package, "contrib") ? 2 : 0) +
         (package.ends_with("-headless") ? 0 : 1);
}

bool are_companions(std::string_view package, std::string_view required) {
  return std::ranges::find(kCompanions, NamePair(package, required)) != kCompanions.end();
}

bool is_provided_by_python(std::string_view package) {
  return std::ranges::find(kProvidedByPython, package) != kProvidedByPython.end();
}

std::string_view windows_build_of(std::string_view package) {
  const auto found = std::ranges::find(kWindowsBuilds, package, &NamePair::first);
  return found == kWindowsBuilds.end() ? std::string_view() : found->second;
}

const DeeperModule* deeper_module_of(std::string_view package) {
  const auto found = std::ranges::find(kDeeperModules, package, &DeeperModule::package);
  return found == kDeeperModules.end() ? nullptr : &*found;
}

std::span<const std::string_view> often_shadowed_packages() { return kOftenShadowed; }

bool only_provides_dlls(std::string_view package) { return package.starts_with("nvidia-"); }

bool comes_with_a_package(std::string_view dll) { return is_nvidia_library(dll) || matches_any(kDllsOfPackages, dll); }

bool is_qts_cpp_runtime(std::string_view path) { return matches_any(kQtsRuntimes, path); }

std::string conda_cpp_runtime(int minor) { return formatted("vc14_runtime>=14.{}", minor); }

}  // namespace nvpe
