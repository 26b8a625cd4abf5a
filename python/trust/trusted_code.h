// What an elevated nvpectl checks before it starts an environment's Python or a package manager. They run without
// admin rights, but still under the admin's account, so no other user may be able to change their code.
#pragma once

#include <string>

#include "python/installed/python.h"
#include "python/trust/trust_check.h"

namespace nvpe {

// The environment, its base Python, and every folder from which that loads modules or DLLs. Throws Failure.
void require_trusted_environment(Disk& disk, const SecurityLookup& lookup, const std::string& environment,
                                 const Python& python);

enum class Tool { pip, uv, conda };

struct ToolUse {
  Tool tool = Tool::pip;
  std::string program;  // empty for one that is the environment's own, or that nvpe downloaded
  std::string environment;
  std::string program_data;
};

// The program, and the settings that choose its index. Throws Failure.
void require_trusted_tool(Disk& disk, const SecurityLookup& lookup, const ToolUse& use);

}  // namespace nvpe
