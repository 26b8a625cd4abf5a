#pragma once

#include "report/pages/page.h"
#include "report/tasks.h"

namespace nvpe {

// Each task's title, instructions and commands, for fleet.html.
PageData task_rows(const std::vector<FleetTask>& tasks, const Fleet& fleet);

}  // namespace nvpe
