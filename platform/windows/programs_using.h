#pragma once

#include "platform/windows/api.h"

#include "platform/processes.h"

namespace nvpe::win {

// Those that have the file open or loaded, apart from this process.
std::vector<RunningJob> jobs_using(HANDLE file);
// "python.exe (process 4312)" for each of them.
std::vector<std::string> programs_using(HANDLE file);

}  // namespace nvpe::win
