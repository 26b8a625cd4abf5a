// Checks what a log suggests against the environment itself.
#pragma once

#include "diagnose/doctor/doctor.h"
#include "diagnose/explain/explain.h"

namespace nvpe {

// Whether what doctor read from the files is what the log shows.
bool predicts(const Finding& found, const Cause& cause, const ExaminedEnvironment& examined);

// A cause that `doctor` finds too, in the same packages, becomes confirmed, and gets doctor's files and commands.
void confirm_causes(std::vector<Cause>& causes, const CheckContext& context, const Findings& found);

}  // namespace nvpe
