// The compilers that torch would use from this shell.
#pragma once

#include "core/base/versions.h"
#include "python/installed/lookup.h"

namespace nvpe {

struct Toolkit {
  std::string folder;
  std::string found_by;
  Version version;
  int oldest_msvc = 0;  // as _MSC_VER; zero if its header does not say
  int newest_msvc = 0;
};

struct Toolchain {
  std::optional<std::string> ninja;
  std::optional<std::string> cl;
  int msvc = 0;  // as _MSC_VER; zero if unknown
  std::optional<Toolkit> toolkit;
  std::vector<std::string> vcvars;  // of each Visual Studio that has the C++ tools
};

Toolkit toolkit_in(Disk& disk, const std::string& folder);
Toolchain find_toolchain(Disk& disk, const MachineFacts& machine);

// Why nvcc would refuse this MSVC, or empty.
Message compiler_mismatch(const Toolchain& toolchain);

}  // namespace nvpe
