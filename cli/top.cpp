#include <algorithm>
#include <thread>

#include "cli/output/output.h"
#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "diagnose/diagnosis_json.h"
#include "diagnose/top/job_advice.h"
#include "platform/console.h"
#include "platform/processes.h"

namespace nvpe::cli {
namespace {

constexpr std::size_t kMostRows = 12;
constexpr auto kRefreshTime = std::chrono::seconds(2);

Json job_json(const RunningJob& job) {
  const std::optional<MemoryUse> memory = job.memory();
  const auto part = [&](std::uint64_t MemoryUse::* bytes) { return memory ? Json((*memory).*bytes) : Json(); };
  return {{"pid", job.top().id},
          {"name", job.top().name},
          {"user", or_null(job.top().user)},
          {"environment", or_null(job.environment())},
          {"processes", job.processes.size()},
          {"commit_bytes", job.commit_bytes()},
          {"writable_gpu_bytes", part(&MemoryUse::writable_gpu_bytes)},
          {"mapped_bytes", part(&MemoryUse::mapped_bytes)},
          {"private_bytes", part(&MemoryUse::private_bytes)},
          {"shared_bytes", memory ? Json(memory->shared_bytes()) : Json()}};
}

std::vector<std::string> job_row(const RunningJob& job) {
  const std::optional<MemoryUse> memory = job.memory();
  const auto part = [&](std::uint64_t MemoryUse::* bytes) { return memory ? human_size((*memory).*bytes) : "?"; };
  return {std::to_string(job.top().id),
          job.top().user.empty() ? "?" : job.top().user,
          std::to_string(job.processes.size()),
          human_size(job.commit_bytes()),
          part(&MemoryUse::writable_gpu_bytes),
          part(&MemoryUse::mapped_bytes),
          part(&MemoryUse::private_bytes),
          memory ? human_size(memory->shared_bytes()) : "?",
          job.environment().empty() ? job.top().name : job.environment()};
}

void print_screen(const Commit& commit, const std::vector<RunningJob>& jobs) {
  say(tr("Committed memory: {used} of {limit} ({percent}%). RAM: {ram}.",
         {{"used", human_size(commit.in_use)},
          {"limit", human_size(commit.limit)},
          {"percent", 100 * commit.in_use / std::max<std::uint64_t>(commit.limit, 1)},
          {"ram", human_size(commit.ram)}}));
  say();
  if (jobs.empty()) return say(tr("No Python job is running. --all shows other programs."));
  Table rows{{tr("JOB"), tr("USER"), tr("PROCESSES"), tr("COMMIT"), tr("GPU CODE"), tr("MAPPED"), tr("PRIVATE"),
              tr("SHARED"), tr("ENVIRONMENT")}};
  for (const RunningJob& job : std::span(jobs).first(std::min(jobs.size(), kMostRows)))
    rows.push_back(each_verbatim(job_row(job)));
  print_table(rows, {0, 2, 3, 4, 5, 6, 7});
  if (jobs.size() > kMostRows)
    say(tr("And {count} smaller jobs, which --json shows.", {{"count", jobs.size() - kMostRows}}));
  say();
  for (const Message& line : advice_for_jobs(jobs, commit)) say(line);
}

void show(const TopOptions& options) {
  const std::optional<Commit> commit = platform::read_commit();
  if (!commit) throw Failure(Exit::bad_usage, tr("top measures Windows processes, so it runs only on Windows"));
  const std::vector<RunningJob> jobs = jobs_of(
      platform::measure_processes([&](const RunningProcess& process) { return options.all || process.is_python(); }));
  if (!options.json) {
    if (options.watch) platform::clear_screen();
    return print_screen(*commit, jobs);
  }
  Json listed = Json::array();
  for (const RunningJob& job : jobs) listed.push_back(job_json(job));
  // While watching, each refresh is an object on a line of its own.
  print_json({{"commit", {{"limit_bytes", commit->limit}, {"used_bytes", commit->in_use}}},
              {"jobs", listed},
              {"advice", texts_of(advice_for_jobs(jobs, *commit))}},
             options.watch ? -1 : 2);
}

}  // namespace

Exit run_top(const TopOptions& options) {
  for (show(options); options.watch; show(options)) std::this_thread::sleep_for(kRefreshTime);
  return exit_code_for({});
}

}  // namespace nvpe::cli
