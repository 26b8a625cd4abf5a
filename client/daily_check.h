// `report --daily` on this machine.
#pragma once

#include "report/daily.h"

namespace nvpe {

// Leaves the result for the service, and has the service read it.
DailyOutcome run_daily_check(const std::string& data_dir);

}  // namespace nvpe
