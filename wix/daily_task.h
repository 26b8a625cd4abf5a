// The scheduled task that runs `nvpectl report --daily`. Both functions throw IoError.
#pragma once

#include <string>

namespace nvpe::win {

// Replaces the task if it exists.
void register_daily_task(const std::string& program);
// A task that is gone already is no error.
void delete_daily_task();

}  // namespace nvpe::win
