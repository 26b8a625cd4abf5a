#pragma once

#include "report/pages/page.h"
#include "report/tasks.h"

namespace nvpe {

// Each task's title, instructions and commands, for fleet.html.
PageData task_rows(std::span<const FleetTask> tasks, const Fleet& fleet);

}  // namespace nvpe
