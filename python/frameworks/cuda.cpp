#include "python/frameworks/cuda.h"

#include "core/base/lists.h"
#include "core/base/path.h"
#include "python/installed/lookup.h"

namespace nvpe {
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
