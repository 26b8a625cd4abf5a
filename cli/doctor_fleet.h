#pragma once

#include "cli/commands.h"
#include "client/examination.h"

namespace nvpe::cli {

// `doctor --fleet`: where the environment runs, by the saved reports.
Exit run_doctor_for_fleet(Examination& examination, const DoctorOptions& options);

}  // namespace nvpe::cli
