// What must hold before `repair` or its undo changes an environment.
#pragma once

#include <string>

#include "cli/commands.h"
#include "cli/repair/way_back.h"
#include "diagnose/doctor/doctor.h"

namespace nvpe::cli {

// Throws Failure, with the job, if a Python of the environment is running or one of its libraries is loaded.
void refuse_if_in_use(const CheckContext& context);

// By --yes, or by an answer at a console.
bool has_consent(const RepairOptions& options, const Message& question);

void finish_cut_off_repair(WayBack& way_back, const RepairOptions& options);

}  // namespace nvpe::cli
