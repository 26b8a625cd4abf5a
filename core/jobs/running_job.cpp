#include "core/jobs/running_job.h"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

// A venv's python.exe only starts the base Python, and waits for it.
bool is_launcher(const RunningProcess& process) { return equal_folded(name_of(parent_of(process.program)), "Scripts"); }

}  // namespace

void MemoryUse::add(const ChargedRegion& region, const std::string& path, const Section* gpu_code) {
  if (region.kind == ChargedRegion::Kind::private_memory) {
    private_bytes += region.size;
    return;
  }
  if (region.kind == ChargedRegion::Kind::shared_memory) {
    ++shared_blocks[region.size];
    return;
  }
  if (region.kind == ChargedRegion::Kind::mapped_file && !path.empty()) mapped_files[path] += region.size;
  std::uint64_t overlap = 0;
  if (gpu_code != nullptr) {
    // One region can span the writable sections on both sides.
    const std::uint64_t start = std::max<std::uint64_t>(region.offset, gpu_code->virtual_address);
    const std::uint64_t end =
        std::min(region.offset + region.size, std::uint64_t{gpu_code->virtual_address} + gpu_code->virtual_size);
    overlap = end - std::min(start, end);
    libraries.insert(path);
  }
  writable_gpu_bytes += overlap;
  mapped_bytes += region.size - overlap;
}

void MemoryUse::add(const MemoryUse& other) {
  writable_gpu_bytes += other.writable_gpu_bytes;
  mapped_bytes += other.mapped_bytes;
  private_bytes += other.private_bytes;
  for (const auto& [path, bytes] : other.mapped_files) mapped_files[path] += bytes;
  // Windows does not tell which views are of one block. Those of one size are taken to be, so this is a lower bound.
  for (const auto& [size, count] : other.shared_blocks) shared_blocks[size] = std::max(shared_blocks[size], count);
  libraries.insert(other.libraries.begin(), other.libraries.end());
}

std::uint64_t MemoryUse::shared_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& [size, count] : shared_blocks) bytes += size * count;
  return bytes;
}

bool RunningProcess::is_python() const { return glob_matches("python*.exe", name); }

std::string RunningJob::environment() const {
  if (!top().is_python()) return {};
  const auto weight = [](const RunningProcess& process) {
    const std::uint64_t gpu_bytes = process.memory ? process.memory->writable_gpu_bytes : 0;
    return std::tuple(!process.program.empty(), gpu_bytes, process.commit_bytes());
  };
  const RunningProcess* first = &*std::ranges::max_element(processes, {}, weight);
  // A parent comes before its children. A venv's workers are started from the base Python, so only a launcher tells.
  for (const RunningProcess& process : std::views::reverse(processes)) {
    const bool is_same_python = equal_folded(parent_of(process.program), parent_of(first->program));
    if (process.id == first->parent && !is_launcher(*first) && (is_same_python || is_launcher(process)))
      first = &process;
  }
  const std::string_view folder = parent_of(first->program);
  return std::string(is_launcher(*first) ? parent_of(folder) : folder);
}

std::uint64_t RunningJob::commit_bytes() const {
  std::uint64_t bytes = memory().value_or(MemoryUse{}).shared_bytes();
  for (const RunningProcess& process : processes) bytes += process.commit_bytes();
  return bytes;
}

std::optional<MemoryUse> RunningJob::memory() const {
  std::optional<MemoryUse> sum;
  for (const RunningProcess& process : processes) {
    if (!process.memory) continue;
    if (!sum) sum.emplace();
    sum->add(*process.memory);
    sum->private_bytes += process.commit_bytes() - process.memory->total();
  }
  return sum;
}

std::uint64_t RunningJob::worker_bytes() const {
  std::vector<std::uint64_t> sizes;
  for (const RunningProcess& process : processes) {
    if (!is_launcher(process)) sizes.push_back(process.commit_bytes());
  }
  if (sizes.size() > 1) sizes.erase(sizes.begin());
  return sizes.empty() ? top().commit_bytes() : std::ranges::max(sizes);
}

std::string RunningJob::title() const {
  return processes.size() > 1 ? tr("{name} (process {id} and {count} more)",
                                   {{"name", top().name}, {"id", top().id}, {"count", processes.size() - 1}})
                              : tr("{name} (process {id})", {{"name", top().name}, {"id", top().id}});
}

std::vector<RunningJob> jobs_of(std::vector<RunningProcess> processes) {
  // Windows gives a dead parent's id to later processes. In this order, those are never taken for the parent.
  std::ranges::stable_sort(processes, {}, &RunningProcess::started);
  std::vector<RunningJob> jobs;
  std::map<std::uint32_t, std::size_t> job_of_python;
  for (RunningProcess& process : processes) {
    const auto parent = process.is_python() ? job_of_python.find(process.parent) : job_of_python.end();
    const std::size_t index = parent != job_of_python.end() ? parent->second : jobs.size();
    if (index == jobs.size()) jobs.emplace_back();
    if (process.is_python()) job_of_python[process.id] = index;
    jobs[index].processes.push_back(std::move(process));
  }
  std::ranges::stable_sort(jobs, std::greater{}, &RunningJob::commit_bytes);
  return jobs;
}

}  // namespace nvpe
