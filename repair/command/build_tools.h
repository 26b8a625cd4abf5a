// What torch needs to build an extension: ninja, a compiler's environment and a CUDA Toolkit.
#pragma once

#include "repair/judge.h"

namespace nvpe::repair {

// Whatever of those the subject lacks and this machine has. It runs vcvars64.bat to see what that sets.
Goal missing_build_tools(const Context& context, const Subject& subject);

}  // namespace nvpe::repair
