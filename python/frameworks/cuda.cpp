#include "python/frameworks/cuda.h"

#include <algorithm>
#include <array>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/base/versions.h"
#include "python/installed/lookup.h"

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

std::string nvidia_wheel_with(std::string_view file, std::string_view cuda) {
  const int major = leading_number(cuda).value_or(0);
  if (major < 11) return {};
  if (const std::string cudnn = cudnn_version_of(file); !cudnn.empty())
    return formatted("nvidia-cudnn-cu{}=={}.*", major, cudnn);
  if (starts_with_folded(file, "nvvm")) return major >= 13 ? "nvidia-nvvm" : formatted("nvidia-cuda-nvcc-cu{}", major);
  if (starts_with_folded(file, "nvinfer") || starts_with_folded(file, "nvonnxparser"))
    return formatted("tensorrt-cu{}-libs", major);
  const CudaLibrary* row = library_of(file);
  if (row == nullptr) return {};
  return major >= 13 ? formatted("nvidia-{}", row->wheel) : formatted("nvidia-{}-cu{}", row->wheel, major);
}

std::string toolkit_of_shell(Disk& disk, const MachineFacts& machine) {
  if (!machine.is_windows) return {};
  if (const std::vector<std::string> named = search_path(machine, "CUDA_PATH"); !named.empty()) return named.front();
  const auto nvcc = find_in(disk, search_path(machine, "PATH"), "nvcc.exe");
  return nvcc ? std::string(parent_of(parent_of(*nvcc))) : "";
}

std::vector<std::string> installed_nvidia_folders(Disk& disk, const MachineFacts& machine) {
  if (!machine.is_windows) return {};
  std::vector<std::string> tops;
  for (const char* variable : {"CUDNN_PATH", "CUDA_PATH", "CUDA_HOME"}) add_all(tops, search_path(machine, variable));
  for (const std::string& programs : search_path(machine, "ProgramFiles")) {
    for (const char* pattern : {"NVIDIA GPU Computing Toolkit/CUDA/v*", "NVIDIA/CUDNN/v*"})
      add_all(tops, paths_matching(disk, join_path(programs, pattern)));
  }
  std::vector<std::string> folders;
  for (const std::string& top : tops) {
    const std::string bin = join_path(top, "bin");
    add_all(folders, {bin, join_path(top, "nvvm/bin"), join_path(top, "nvvm/bin/x64")});
    // Toolkit 13 has bin\x64, and cuDNN 9 one folder for each CUDA version.
    for (const Entry& entry : peek_entries(disk, bin)) {
      if (entry.kind == EntryKind::folder) folders.push_back(join_path(bin, entry.name));
    }
  }
  return folders;
}

std::vector<std::string> nvidia_wheel_folders(Disk& disk, const std::string& module_folder) {
  std::vector<std::string> folders;
  for (const std::string& part : paths_matching(disk, join_path(module_folder, "nvidia/*")))
    add_all(folders, {join_path(part, "bin"), join_path(part, "bin/x86_64"), join_path(part, "nvvm/bin")});
  return folders;
}

}  // namespace nvpe
