// From a failed run to the changes that are worth an attempt.
#pragma once

#include "repair/command/command_run.h"
#include "repair/judge.h"

namespace nvpe::repair {

// `found` is what doctor reads from the subject's files.
Leads leads_from(const CommandRun& run, const Findings& found, const Context& context, const Subject& subject);

// The run's error is the reason for each package.
Goal goal_for(PackageRequest request, const CommandRun& run);

}  // namespace nvpe::repair
