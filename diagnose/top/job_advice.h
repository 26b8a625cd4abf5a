#pragma once

#include "core/base/message.h"
#include "core/jobs/running_job.h"
#include "core/machine/facts.h"

namespace nvpe {

// What would help, one sentence each. `jobs` has the largest first.
Messages advice_for_jobs(const std::vector<RunningJob>& jobs, const Commit& commit);

}  // namespace nvpe
