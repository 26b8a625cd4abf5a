#include "core/jobs/command_processes.h"

#include <algorithm>
#include <utility>

#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe {

bool is_venv_launcher(std::string_view python) { return equal_folded(name_of(parent_of(python)), "Scripts"); }

void CommandProcesses::add(ProcessId id, ProcessId parent, std::string program) {
  const bool is_command = command_.empty();
  if (is_command) command_ = program;
  Process process{.program = std::move(program), .family = {}};
  const std::string_view name = name_of(process.program);
  process.is_python = glob_matches("python*.exe", name);
  if (const auto found = processes_.find(parent); found != processes_.end()) process.family = found->second.family;
  process.heads_family = process.is_python && process.family.number == 0;
  // A launcher's `start pythonw app.py` is meant to outlive the launcher, however that ends.
  if (process.heads_family) process.family = {++families_, !is_command && glob_matches("pythonw*.exe", name)};
  // The workers of a bundled program are copies of itself.
  const bool is_copy = equal_folded(process.program, command_) && !equal_folded(name, "cmd.exe");
  process.is_worker = (process.is_python || is_copy) && !process.family.is_separate_app;
  processes_[id] = std::move(process);

  const auto is_running_python = [](const auto& entry) {
    const Process& other = entry.second;
    return other.is_python && !other.has_ended && !is_venv_launcher(other.program);
  };
  most_pythons_ = std::max(most_pythons_, static_cast<unsigned>(std::ranges::count_if(processes_, is_running_python)));
}

void CommandProcesses::mark_ended(ProcessId id, std::uint32_t exit_code) {
  constexpr std::size_t kMostEndedPythons = 32;
  const auto found = processes_.find(id);
  if (found == processes_.end() || std::exchange(found->second.has_ended, true) || !found->second.is_python) return;
  if (ended_.size() == kMostEndedPythons) ended_.erase(ended_.begin());
  ended_.push_back({id, found->second.program, exit_code});
  if (found->second.heads_family) failed_family_ = exit_code != 0 ? found->second.family.number : 0;
}

bool CommandProcesses::is_worker(ProcessId id) const {
  const auto found = processes_.find(id);
  return found != processes_.end() && found->second.is_worker;
}

std::vector<ProcessId> CommandProcesses::workers_to_stop(std::uint32_t exit_code, bool is_batch_file) const {
  // A batch file that ends with `pause` exits with 0 even if its Python failed. Only that Python's workers go then.
  const bool hides_failure = is_batch_file && failed_family_ != 0;
  std::vector<ProcessId> workers;
  for (const auto& [id, process] : processes_) {
    const bool has_failed = exit_code != 0 || (hides_failure && process.family.number == failed_family_);
    if (has_failed && process.is_worker && !process.has_ended) workers.push_back(id);
  }
  return workers;
}

unsigned CommandProcesses::count_pythons(const std::vector<ProcessId>& ids) const {
  return static_cast<unsigned>(
      std::ranges::count_if(ids, [&](ProcessId id) { return !is_venv_launcher(processes_.at(id).program); }));
}

}  // namespace nvpe
