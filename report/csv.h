// Reports as CSV files, which are always in English.
#pragma once

#include "report/fleet.h"
#include "report/report.h"

namespace nvpe {

std::string report_csv(const Report& report);
std::string fleet_csv(const Fleet& fleet);

}  // namespace nvpe
