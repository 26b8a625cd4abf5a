// Simulates a framework's import: runs the steps of its profile in the model of the loader.
#pragma once

#include "python/frameworks/framework.h"
#include "python/loader/process.h"

namespace nvpe {

struct Startup {
  const Framework* framework = nullptr;
  Process process;
  LoadFaults import_faults{};
  LoadFaults gpu_faults{};
  std::vector<std::string> loaded{};          // by this framework, and not by a torch that it imports first
  std::vector<std::string> loaded_by_path{};  // whatever was loaded before
};

struct StartupSetting {
  Disk& disk;
  const MachineFacts& machine;
  const Environment& environment;
  const Python& python;
  std::function<bool(const std::string& library)> is_recorded;  // by the package that installed it
};

// `process` is a new one, or torch's for a framework that imports it.
Startup start_framework(const StartupSetting& setting, const Framework& framework, Process process);

}  // namespace nvpe
