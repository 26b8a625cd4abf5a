#include "diagnose/run/failed_command.h"

#include <algorithm>
#include <ranges>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/pattern.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "core/machine/windows_events.h"

namespace nvpe {

std::uint32_t failure_code(const EndedCommand& ended) {
  const std::uint32_t pythons = ended.is_batch_file && !ended.pythons.empty() ? ended.pythons.back().exit_code : 0;
  return ended.exit_code == 0 || Ending{pythons}.is_crash() ? pythons : ended.exit_code;
}

std::string faulting_module(const EndedCommand& ended, const std::vector<std::string>& events) {
  for (const std::string& xml : events) {
    const std::optional<WindowsEvent> event = parse_windows_event(xml);
    const std::optional<RecordedCrash> crash = event ? crash_in(*event) : std::nullopt;
    if (crash && std::ranges::find(ended.pythons, crash->process, &EndedPython::id) != ended.pythons.end())
      return crash->module_path;
  }
  return {};
}

std::string environment_that_ran(const EndedCommand& ended) {
  if (ended.pythons.empty()) return {};
  // A venv's launcher and its base Python fail together, and may be seen to end in either order.
  const EndedPython* python = &ended.pythons.back();
  for (const EndedPython& earlier : std::views::reverse(ended.pythons)) {
    if (earlier.exit_code == 0) break;
    if (is_venv_launcher(earlier.program) && !is_venv_launcher(python->program)) python = &earlier;
  }
  const std::string_view folder = parent_of(python->program);
  return std::string(is_venv_launcher(python->program) ? parent_of(folder) : folder);
}

bool is_worth_explaining(const EndedCommand& ended, const Explanation& explanation) {
  const bool was_interrupted =
      failure_code(ended) == Ending::kByCtrlC || (explanation.error && explanation.error->type == "KeyboardInterrupt");
  const auto is_stale_lock = [](const Cause& cause) { return cause.id == FindingId::jit_stale_lock; };
  return !was_interrupted || std::ranges::any_of(explanation.findings, is_stale_lock);
}

std::string repair_command_for(const EndedCommand& ended) {
  if (ended.pythons.empty()) return {};
  // Any other command shows by itself which environment it runs in.
  const std::string environment = ended.is_batch_file ? as_argument(environment_that_ran(ended)) + ' ' : "";
  return formatted("nvpectl repair {}-- {}", environment, ended.typed);
}

bool installs_a_project(const EndedCommand& ended) {
  static const Pattern install(R"(\bpip[\d.]*(?:\.exe)?"? +install\b.* (?:-r|--requirement|\.(?:[ \[]|$)))");
  return install.is_in(ended.typed);
}

void add_memory_use(Explanation& explanation, const EndedCommand& ended) {
  const Message use =
      ended.peak_commit == 0
          ? tr_count("The job had up to {count} worker.", "The job had up to {count} workers.", ended.most_workers)
          : tr_count("The job had up to {count} worker, and used up to {size} of memory.",
                     "The job had up to {count} workers, and used up to {size} of memory.", ended.most_workers,
                     {{"size", human_size(ended.peak_commit)}});
  for (Cause& cause : explanation.findings) {
    const bool is_about_memory = cause.id == FindingId::commit_limit || cause.id == FindingId::commit_limit_mapping ||
                                 cause.id == FindingId::host_out_of_memory ||
                                 cause.id == FindingId::dataloader_worker_died;
    if (is_about_memory) cause.evidence.insert(cause.evidence.begin() + (cause.evidence.empty() ? 0 : 1), use);
  }
}

}  // namespace nvpe
