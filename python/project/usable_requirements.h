// A project's requirements without the lines that cannot install on Windows. The project's files stay as they are.
#pragma once

#include "python/project/project.h"

namespace nvpe {

struct UsableRequirements {
  // Those with markers are still here. One that has `is_conditional` is not for this Python.
  std::vector<ProjectRequirement> requirements;
  Messages changes{};           // a whole sentence for each kind of change
  std::string torch_backend{};  // "cu113", from a pin such as torch==1.12.1+cu113
};

UsableRequirements usable_requirements(const Project& project);

}  // namespace nvpe
