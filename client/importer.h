// Starts an environment's own Python, as its activation would.
#pragma once

#include <string>

#include "client/scratch_folder.h"
#include "diagnose/confirm/imports.h"
#include "platform/programs.h"

namespace nvpe {

// Throws Failure unless this nvpectl can and may start that Python.
void require_right_to_run(const CheckContext& context);

Program python_of(const CheckContext& context, const ScratchFolder& scratch);

// A few at a time, with progress on standard error. Throws Interrupted.
void import_packages(Runner& runner, const CheckContext& context, ImportChecks& checks);

}  // namespace nvpe
