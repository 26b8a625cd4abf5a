#include "python/catalog/nvidia.h"

#include <algorithm>
#include <array>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/base/versions.h"
#include "core/env/names.h"

namespace nvpe {
namespace {

// "11" stands for 11.2 to 11.8.
constexpr std::array<std::string_view, 8> kCudaVersions{"10.0", "10.1", "10.2", "11.0", "11.1", "11", "12", "13"};

struct CudaLibrary {
  std::string_view name;
  std::string_view wheel;
  std::array<std::string_view, kCudaVersions.size()> suffixes;
};

constexpr std::array<CudaLibrary, 8> kCudaLibraries{{
    {"cudart", "cuda-runtime", {"100", "101", "102", "110", "110", "110", "12", "13"}},
    {"cublas", "cublas", {"100", "10", "10", "11", "11", "11", "12", "13"}},
    {"cublasLt", "cublas", {"", "10", "10", "11", "11", "11", "12", "13"}},
    {"cufft", "cufft", {"100", "10", "10", "10", "10", "10", "11", "12"}},
    {"curand", "curand", {"100", "10", "10", "10", "10", "10", "10", "10"}},
    {"cusolver", "cusolver", {"100", "10", "10", "10", "11", "11", "11", "12"}},
    {"cusparse", "cusparse", {"100", "10", "10", "11", "11", "11", "12", "12"}},
    {"nvrtc", "cuda-nvrtc", {"100_0", "101_0", "102_0", "110_0", "111_0", "112_0", "120_0", "130_0"}},
}};

std::string file_name(const CudaLibrary& library, std::size_t column) {
  const std::string_view suffix = library.suffixes.at(column);
  return suffix.empty() ? "" : formatted("{}64_{}.dll", library.name, suffix);
}

const CudaLibrary* library_of(std::string_view file) {
  const std::string_view name = file.substr(0, file.find("64_"));
  const auto found =
      std::ranges::find_if(kCudaLibraries, [&](const CudaLibrary& row) { return equal_folded(row.name, name); });
  return found == kCudaLibraries.end() ? nullptr : &*found;
}

// cuDNN 9.11 and later need compute capability 7.5.
constexpr std::string_view kEarlyCudnn9 = ">=9,<9.11";
bool needs_early_cudnn_9(std::string_view cudnn, std::span<const Gpu> gpus) {
  return cudnn == "9" && std::ranges::any_of(gpus, [](const Gpu& gpu) { return gpu.capability < 75; });
}

}  // namespace

std::string cuda_library_name(std::string_view library, std::string_view cuda) {
  const CudaLibrary* row = library_of(library);
  const std::vector<int> wanted = Version::parse(cuda).numbers();
  for (std::size_t column = 0; row != nullptr && column < kCudaVersions.size(); ++column) {
    const std::vector<int> numbers = Version::parse(kCudaVersions.at(column)).numbers();
    if (std::ranges::mismatch(numbers, wanted).in1 == numbers.end()) return file_name(*row, column);
  }
  return {};
}

std::vector<std::string> cudnn_library_names(std::string_view cudnn) {
  const int major = leading_number(cudnn).value_or(0);
  if (major == 0) return {};
  std::vector<std::string> names{formatted("cudnn64_{}.dll", major)};
  if (major == 8) add_all(names, {"cudnn_ops_infer64_8.dll", "cudnn_cnn_infer64_8.dll"});
  if (major == 9) add_all(names, {"cudnn_graph64_9.dll", "cudnn_ops64_9.dll", "cudnn_cnn64_9.dll"});
  return names;
}

std::string cuda_version_of(std::string_view file) {
  const CudaLibrary* row = library_of(file);
  std::vector<std::string_view> versions;
  for (std::size_t column = 0; row != nullptr && column < kCudaVersions.size(); ++column) {
    if (equal_folded(file_name(*row, column), file)) versions.push_back(kCudaVersions.at(column));
  }
  if (versions.empty() || versions.front().substr(0, 2) != versions.back().substr(0, 2)) return {};
  return std::string(versions.size() == 1 ? versions.front() : versions.front().substr(0, 2));
}

std::string nvidia_wheel_with(std::string_view file, std::string_view cuda, std::span<const Gpu> gpus) {
  const int major = leading_number(cuda).value_or(0);
  if (major < 11) return {};
  if (const std::string cudnn = cudnn_version_of(file); !cudnn.empty()) {
    return needs_early_cudnn_9(cudnn, gpus) ? formatted("nvidia-cudnn-cu{}{}", major, kEarlyCudnn9)
                                            : formatted("nvidia-cudnn-cu{}=={}.*", major, cudnn);
  }
  if (starts_with_folded(file, "nvvm")) return major >= 13 ? "nvidia-nvvm" : formatted("nvidia-cuda-nvcc-cu{}", major);
  if (starts_with_folded(file, "nvinfer") || starts_with_folded(file, "nvonnxparser"))
    return formatted("tensorrt-cu{}-libs", major);
  const CudaLibrary* row = library_of(file);
  if (row == nullptr) return {};
  return major >= 13 ? formatted("nvidia-{}", row->wheel) : formatted("nvidia-{}-cu{}", row->wheel, major);
}

bool is_nvidia_package(std::string_view requirement) {
  return std::ranges::any_of(std::array{"nvidia-", "tensorrt", "cuda", "cudnn"},
                             [&](std::string_view start) { return requirement.starts_with(start); });
}

bool is_tensorrt_wheel(std::string_view requirement) { return requirement.starts_with("tensorrt"); }

std::vector<std::string> conda_cuda_packages(std::string_view cuda, std::string_view cudnn, std::span<const Gpu> gpus) {
  const int major = leading_number(cuda).value_or(12);
  std::vector<std::string> wanted{formatted("cudatoolkit={}", cuda)};
  if (major >= 12) wanted = {"cuda-libraries", formatted("cuda-version={}", major)};
  if (needs_early_cudnn_9(cudnn, gpus)) {
    wanted.push_back(formatted("cudnn{}", kEarlyCudnn9));
  } else if (!cudnn.empty()) {
    wanted.push_back(formatted("cudnn={}", cuda == "11.2" && cudnn == "8" ? "8.1" : cudnn));
  }
  return wanted;
}

}  // namespace nvpe
