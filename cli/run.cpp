// `nvpectl run`: runs a command as it is, and explains it if it fails.
#include <algorithm>
#include <ranges>

#include "cli/commands.h"
#include "cli/output/answer.h"
#include "cli/output/output.h"
#include "client/confirmed_explanation.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "core/machine/windows_events.h"
#include "platform/events.h"
#include "platform/programs.h"

namespace nvpe::cli {
namespace {

using platform::EndedCommand;
using platform::EndedPython;

// A launcher often ends with `pause`, and then with 0 whatever became of Python.
std::uint32_t failure_code(const EndedCommand& ended) {
  const std::uint32_t pythons = ended.is_batch_file && !ended.pythons.empty() ? ended.pythons.back().exit_code : 0;
  return ended.exit_code == 0 || Ending{pythons}.is_crash() ? pythons : ended.exit_code;
}

std::string module_that_crashed(const EndedCommand& ended) {
  const auto events = platform::newest_events("Application",
                                              "*[System[Provider[@Name='Application Error'] and EventID=1000 and "
                                              "TimeCreated[timediff(@SystemTime) <= 600000]]]",
                                              20);
  for (const std::string& xml : events.value_or(std::vector<std::string>{})) {
    const std::optional<WindowsEvent> event = parse_windows_event(xml);
    const std::optional<RecordedCrash> crash = event ? crash_in(*event) : std::nullopt;
    if (crash && std::ranges::find(ended.pythons, crash->process, &EndedPython::id) != ended.pythons.end())
      return crash->module_path;
  }
  return {};
}

// A venv's python.exe only starts its base Python, and so ends after it. A launcher's own Python may have started
// another.
std::string environment_that_ran(const EndedCommand& ended) {
  const auto is_launcher = [](const EndedPython& python) {
    return equal_folded(name_of(parent_of(python.program)), "Scripts");
  };
  if (ended.pythons.empty()) return {};
  // Their ends may be noticed in either order.
  const EndedPython* python = &ended.pythons.back();
  for (const EndedPython& earlier : std::views::reverse(ended.pythons)) {
    if (earlier.exit_code == 0) break;
    if (is_launcher(earlier) && !is_launcher(*python)) python = &earlier;
  }
  const std::string_view folder = parent_of(python->program);
  return std::string(is_launcher(*python) ? parent_of(folder) : folder);
}

void add_memory_use(Explanation& explanation, const EndedCommand& ended) {
  for (Cause& cause : explanation.findings) {
    const bool is_of_memory = cause.id == FindingId::commit_limit || cause.id == FindingId::commit_limit_mapping ||
                              cause.id == FindingId::host_out_of_memory ||
                              cause.id == FindingId::dataloader_worker_died;
    if (!is_of_memory) continue;
    cause.evidence.insert(cause.evidence.begin() + 1,
                          ended.peak_commit == 0
                              ? tr("The job had up to {count} workers. Windows did not tell its peak commit.",
                                   {{"count", ended.most_workers}})
                              : tr("The job had up to {count} workers, and a peak commit of {size}.",
                                   {{"count", ended.most_workers}, {"size", human_size(ended.peak_commit)}}));
  }
}

void explain_failure(const RunOptions& options, const EndedCommand& ended, std::uint32_t code) {
  const Ending ending{code, Ending{code}.is_crash() ? module_that_crashed(ended) : ""};
  ExaminationOptions examination{options.data_dir};
  examination.environment = environment_that_ran(ended);
  examination.is_users_shell = !ended.is_batch_file;
  Explanation explanation = confirmed_explanation(ended.last_output, ending, examination);
  const bool was_stopped =
      code == Ending::kByCtrlC || (explanation.error && explanation.error->type == "KeyboardInterrupt");
  const auto is_lock = [](const Cause& cause) { return cause.id == FindingId::jit_stale_lock; };
  if (was_stopped && std::ranges::none_of(explanation.findings, is_lock)) return;
  add_memory_use(explanation, ended);
  const Answer answer(platform::Stream::error, options.verbose);
  answer.say();
  answer.say(tr("nvpectl: the command failed."), Tone::faint);
  answer.print_explanation(explanation);
}

}  // namespace

Exit run_command(const RunOptions& options) {
  if (!platform::can_run_programs())
    throw Failure(Exit::unreachable, tr("run is for Windows only. Here, pipe the output into nvpectl explain"));
  if (ends_with_folded(options.name, ".py"))
    throw Failure(Exit::bad_usage, tr("name the Python too, as in: nvpectl run python train.py"));
  const EndedCommand ended = platform::run_in_foreground(options.own_words);
  try {
    if (const std::uint32_t code = failure_code(ended); code != 0) explain_failure(options, ended, code);
  } catch (const std::runtime_error& error) {
    warn(tr("the command failed, and that could not be explained: {reason}", {{"reason", error.what()}}));
  }
  return static_cast<Exit>(ended.exit_code);
}

}  // namespace nvpe::cli
