#include "client/running_jobs.h"

#include <algorithm>

#include "core/base/message.h"
#include "core/base/text.h"
#include "platform/processes.h"

namespace nvpe {

Message jobs_using(const std::vector<std::string>& libraries) {
  static const std::vector<RunningJob> jobs = jobs_of(platform::measure_processes(&RunningProcess::is_python));
  std::vector<std::string> titles;
  for (const RunningJob& job : jobs) {
    const PathSet loaded = job.memory().value_or(MemoryUse{}).libraries;
    if (std::ranges::any_of(libraries, [&](const std::string& path) { return loaded.contains(path); }))
      titles.push_back(job.top().user.empty()
                           ? job.title()
                           : tr("{job} of {user}", {{"job", job.title()}, {"user", job.top().user}}));
  }
  return some_of(titles);
}

void name_jobs_using(const std::string& path, Outcome& outcome) {
  if (outcome.reason != Reason::busy) return;
  if (const Message jobs = jobs_using({path}); !jobs.empty())
    outcome.explanation = tr("it is loaded by {jobs}", {{"jobs", jobs}});
}

}  // namespace nvpe
