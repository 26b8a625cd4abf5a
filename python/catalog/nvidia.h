// NVIDIA's libraries: their file names in each CUDA version, and the packages that have them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/machine/facts.h"

namespace nvpe {

// "cublas" and "11.2" give cublas64_11.dll. Empty if that CUDA has no such library.
std::string cuda_library_name(std::string_view library, std::string_view cuda);
// The front DLL, and those that it loads by name for any convolution.
std::vector<std::string> cudnn_library_names(std::string_view cudnn);

// The CUDA that has a library of this name, as "12" or "10.1"; empty if several versions use the name.
std::string cuda_version_of(std::string_view file);
// A requirement for NVIDIA's wheel that has the file and supports these GPUs. Empty if there is none.
std::string nvidia_wheel_with(std::string_view file, std::string_view cuda, std::span<const Gpu> gpus = {});
// Whether a requirement of pip's or conda's is for these libraries.
bool is_nvidia_package(std::string_view requirement);
// TensorRT's wheel of DLLs must have the same version as its bindings.
bool is_tensorrt_wheel(std::string_view requirement);
// conda's requirements for the same libraries. `cudnn` may be empty.
std::vector<std::string> conda_cuda_packages(std::string_view cuda, std::string_view cudnn, std::span<const Gpu> gpus);

}  // namespace nvpe
