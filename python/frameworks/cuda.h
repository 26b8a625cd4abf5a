// NVIDIA's libraries: what each is called in each CUDA version, where it may lie, and which package has it.
#pragma once

#include "core/base/disk.h"
#include "core/env/names.h"
#include "core/machine/facts.h"

namespace nvpe {

// "cublas" and "11.2" give cublas64_11.dll. Empty if that CUDA has no such library.
std::string cuda_library_name(std::string_view library, std::string_view cuda);
// The front DLL, and those that it loads by name for any convolution.
std::vector<std::string> cudnn_library_names(std::string_view cudnn);

// The CUDA that has a library of this name, as "12" or "10.1"; empty if the name does not tell.
std::string cuda_version_of(std::string_view file);
// NVIDIA's wheel that has the file, as pip takes it; empty if there is none.
std::string nvidia_wheel_with(std::string_view file, std::string_view cuda);

// The toolkit that CUDA_PATH names, or else the one whose nvcc is on PATH.
std::string toolkit_of_shell(Disk& disk, const MachineFacts& machine);
// The DLL folders of every toolkit and cuDNN that NVIDIA's installers have put on the machine.
std::vector<std::string> installed_nvidia_folders(Disk& disk, const MachineFacts& machine);
// The DLL folders of NVIDIA's wheels in a module folder.
std::vector<std::string> nvidia_wheel_folders(Disk& disk, const std::string& module_folder);

}  // namespace nvpe
