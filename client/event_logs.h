#pragma once

#include "report/trouble.h"

namespace nvpe {

// The events that a report counts. Empty on Linux.
EventLogs read_event_logs();

}  // namespace nvpe
