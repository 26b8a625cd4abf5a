// What nvpe knows of a GPU framework, as data. profiles.cpp has the table.
#pragma once

#include <string_view>
#include <vector>

#include "core/base/message.h"
#include "python/catalog/dll_search.h"

namespace nvpe {

using Words = std::vector<std::string_view>;

// One way to learn a fact about a build. The first that gives an answer counts.
struct FactSource {
  enum class Kind {
    setting,  // the value that the file `where` gives to the name `what`
    file,     // `what`, if the file `where` exists
    release,  // `what`, for the framework's versions in the range `where`
    imports,  // the CUDA version whose libraries the file `where` imports
    torch,    // the same as torch's
    names,    // the CUDA version of the cuBLAS that the file `where` names
    package,  // if the package `where` is installed, `what`, or without that its major version
  };
  Kind kind = Kind::setting;
  std::string_view where{};
  std::string_view what{};
};

enum class Stage {
  import,    // a load error makes the import fail
  gpu_use,   // CUDA builds only; a load error prevents GPU use
  optional,  // CUDA builds only; the framework ignores a missing DLL
};

// What a framework does to the loader. Paths are below its folder unless they start with {site}, {environment},
// {base}, {user_base}, {toolkit}, {own_toolkit} or {nvtools}. Their last name may have wildcards, or {nearest_cuda}.
struct LoadStep {
  Stage stage = Stage::import;
  std::string_view versions{};     // the step applies only to these versions,
  std::string_view unless_file{};  // and only if no file matches this
  Words added_folders{};
  Words path_folders{};
  Search search = Search::python;
  bool uses_pathfinder = false;  // NVIDIA's cuda.pathfinder, which also looks in NVIDIA's wheels and toolkits
  Words files{};
  Words names{};  // "cublas" and "cudnn" stand for the files of the build's versions
};

// A build on PyPI that can use a GPU.
struct GpuOffer {
  Words requirements;  // for pip; the first is the framework's own
  int cuda_major = 0;  // zero if it follows torch
  std::string_view pythons{};
  // As `nvpectl inspect` shows them, or none for any GPU. PTX is left out where CUDA's own libraries would not follow.
  Words targets{};
};

enum class FrameworkId {
  torch,
  tensorflow,
  onnxruntime,
  cupy,
  ctranslate2,
  paddle,
  bitsandbytes,
  llama_cpp,
  jax,
  numba_cuda,
  tensorrt,
  xgboost,
  torch_directml
};

struct FrameworkProfile {
  FrameworkId id{};
  std::string_view name;   // in JSON and for pip
  std::string_view title;  // for people
  Words modules;           // the first is the one to import; the last that exists is its folder
  Words distributions;     // patterns; two of these in one folder overwrite each other
  bool imports_torch = false;
  bool has_several_parts = false;     // its distributions go together, and do not overwrite each other
  bool is_often_on_cpu = false;       // so a build without a GPU, or one that cannot use it, is not a problem
  std::string_view gpu_step{};        // which function of confirm/probe.py tries it on the GPU
  std::vector<FactSource> version{};  // besides its distribution's
  std::vector<FactSource> cuda{};     // with no answer, it is a build without CUDA
  std::vector<FactSource> cudnn{};
  std::vector<FactSource> other_gpu{};  // with an answer, it uses a GPU without CUDA
  std::vector<LoadStep> steps{};
  std::string_view alternatives{};  // of the files that match this, only those that a step loads are in use
  // Ranges of versions. Empty means none.
  std::string_view built_for_numpy_1{};
  std::string_view needs_cpp_runtime_14_40{};
  std::string_view fails_on_stale_cuda_path{};
  std::string_view no_gpu_on_windows{};
  // How to get a GPU build: the builds on PyPI, best first, and further advice.
  std::vector<GpuOffer> gpu_offers{};
  Translatable gpu_advice{};
};

// torch comes first, since others build on it.
const std::vector<FrameworkProfile>& framework_profiles();

}  // namespace nvpe
