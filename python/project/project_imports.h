// The packages that a project's code imports, as far as the catalog knows their modules.
#pragma once

#include <set>
#include <string>

#include "core/base/disk.h"

namespace nvpe {

struct ProjectImports {
  std::set<std::string> packages;
  bool needs_tensorflow_1 = false;
};

// What `script` imports at its start, directly or through the project's own modules. Without a script, what the scripts
// at the project's top import. An import within a function or a `try` may never run, so it does not count.
ProjectImports read_imports(Disk& disk, const std::string& folder, const std::string& script);

}  // namespace nvpe
