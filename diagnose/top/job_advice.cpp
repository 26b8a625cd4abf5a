#include "diagnose/top/job_advice.h"

#include <algorithm>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr std::size_t kMostAdvised = 3;

void advise_on(const RunningJob& job, const MemoryUse& memory, Messages& lines) {
  const auto model = std::ranges::max_element(memory.mapped_files, {}, [](const auto& file) { return file.second; });
  std::uint64_t model_bytes = 0;
  for (const auto& [path, bytes] : memory.mapped_files) model_bytes += bytes;
  const bool is_model_the_cost = model_bytes > std::max(memory.private_bytes, memory.writable_gpu_bytes);
  const std::string environment = job.environment();
  if (memory.writable_gpu_bytes > 0) {
    lines.push_back(
        environment.empty()
            ? tr("Job {job}: to save {size}, stop the job, wait for nvpe to patch its DLLs, and start it again.",
                 {{"job", job.top().id}, {"size", human_size(memory.writable_gpu_bytes)}})
            : tr("Job {job}: to save {size}, stop the job, wait for nvpe to patch its DLLs, and start it again. If "
                 "they are not patched, nvpectl doctor {environment} says why.",
                 {{"job", job.top().id},
                  {"size", human_size(memory.writable_gpu_bytes)},
                  {"environment", as_argument(environment)}}));
  }
  if (is_model_the_cost) {
    lines.push_back(tr(
        "Job {job}: the patch will not help with its {size} of mapped model files, such as {file}. Load the model in "
        "one process only.",
        {{"job", job.top().id}, {"size", human_size(model_bytes)}, {"file", model->first}}));
  }
}

}  // namespace

Messages advice_for_jobs(const std::vector<RunningJob>& jobs, const Commit& commit) {
  Messages lines;
  std::size_t unread = 0;
  for (const RunningJob& job : jobs) {
    if (const std::optional<MemoryUse> memory = job.memory(); memory && lines.size() < kMostAdvised)
      advise_on(job, *memory, lines);
    unread += static_cast<std::size_t>(
        std::ranges::count_if(job.processes, [](const RunningProcess& process) { return !process.memory; }));
  }
  const auto largest = std::ranges::find_if(jobs, [](const RunningJob& job) { return job.top().is_python(); });
  if (largest != jobs.end() && lines.empty() && unread == 0)
    lines.emplace_back(tr("No job has writable GPU code, so the patch has nothing more to save."));
  if (largest != jobs.end() && largest->worker_bytes() > 0) {
    const std::uint64_t room = commit.limit - std::min(commit.limit, commit.in_use);
    lines.push_back(tr_count(
        "Job {job}: there is room for {count} more worker at the measured {size} each, before the page file has to "
        "grow.",
        "Job {job}: there is room for {count} more workers at the measured {size} each, before the page file has to "
        "grow.",
        room / largest->worker_bytes(), {{"job", largest->top().id}, {"size", human_size(largest->worker_bytes())}}));
  }
  if (unread > 0)
    lines.push_back(tr_count("You can see only the total for {count} process. An elevated prompt shows more.",
                             "You can see only the totals for {count} processes. An elevated prompt shows more.",
                             unread));
  return lines;
}

}  // namespace nvpe
