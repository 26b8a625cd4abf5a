// Where NVIDIA's libraries are on this machine.
#pragma once

#include "core/base/disk.h"
#include "core/env/names.h"
#include "core/machine/facts.h"
#include "python/catalog/nvidia.h"

namespace nvpe {

// The toolkit that CUDA_PATH names, or else the one whose nvcc is on PATH.
std::string toolkit_of_shell(Disk& disk, const MachineFacts& machine);
// The DLL folders of every toolkit and cuDNN that NVIDIA's installers have put on the machine.
std::vector<std::string> installed_nvidia_folders(Disk& disk, const MachineFacts& machine);
// The DLL folders of NVIDIA's wheels in a module folder.
std::vector<std::string> nvidia_wheel_folders(Disk& disk, const std::string& module_folder);

}  // namespace nvpe
