// Which Python jobs have a library loaded, as far as the caller may see. They are looked at once, when first asked for.
#pragma once

#include "core/jobs/running_job.h"
#include "core/patch/outcome.h"

namespace nvpe {

// "python.exe (process 412 and 8 more) of LAB\ana"; empty if none can be seen.
Message jobs_using(const std::vector<std::string>& libraries);

// Has the explanation of a file that is in use name them.
void name_jobs_using(const std::string& path, Outcome& outcome);

}  // namespace nvpe
