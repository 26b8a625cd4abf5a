// `nvpectl run`: runs a command as it is, and explains it if it fails.
#include "cli/commands.h"
#include "cli/output/answer.h"
#include "cli/output/output.h"
#include "client/confirmed_explanation.h"
#include "client/setup_machine.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "diagnose/run/failed_command.h"
#include "platform/events.h"
#include "platform/files.h"
#include "platform/machine.h"
#include "platform/programs.h"

namespace nvpe::cli {
namespace {

std::vector<std::string> recent_crash_events() {
  constexpr const char* kQuery =
      "*[System[Provider[@Name='Application Error'] and EventID=1000 and TimeCreated[timediff(@SystemTime) <= "
      "600000]]]";
  return platform::newest_events("Application", kQuery, 20).value_or(std::vector<std::string>{});
}

// No repair helps where the requirements need another Python.
std::optional<Message> advice_after_install(const EndedCommand& ended) {
  const auto disk = platform::open_disk(Links::follow);
  const MachineFacts machine = platform::read_machine_and_shell();
  const std::string environment = environment_that_ran(ended);
  const std::string python = environment.empty() ? "" : find_python(*disk, machine, {environment}).version;
  if (python.empty()) return std::nullopt;
  return advice_for_another_python(project_folder_of(*disk, machine.working_folder), python);
}

// Returns the last line to print.
std::optional<Message> explain_failure(const RunOptions& options, const EndedCommand& ended) {
  Ending ending{failure_code(ended)};
  if (ending.is_crash()) ending.faulting_module = faulting_module(ended, recent_crash_events());
  ExaminationOptions examination{options.data_dir};
  examination.environment = environment_that_ran(ended);
  examination.is_users_shell = !ended.is_batch_file;
  Explanation explanation = confirmed_explanation(ended.last_output, ending, examination);
  if (!is_worth_explaining(ended, explanation)) return {};
  add_memory_use(explanation, ended);
  const Answer answer(platform::Stream::error, options.verbose);
  answer.say();
  answer.say(tr("nvpectl: the command failed."), Tone::faint);
  answer.print_explanation(explanation);
  if (installs_a_project(ended)) return advice_after_install(ended);
  const std::string repair = repair_command_for(ended);
  if (repair.empty()) return std::nullopt;
  return tr("To let nvpe look for a fix, and try it on this command: {command}", {{"command", shell_command(repair)}});
}

}  // namespace

Exit run_command(const RunOptions& options) {
  if (!platform::can_run_programs())
    throw Failure(Exit::unreachable, tr("run works only on Windows. On Linux, pipe the output into nvpectl explain"));
  if (ends_with_folded(options.name, ".py"))
    throw Failure(Exit::bad_usage, tr("put python before the script, as in: nvpectl run python train.py"));
  const EndedCommand ended = platform::run_in_foreground(options.own_words);
  std::optional<Message> next_step;
  try {
    if (failure_code(ended) != 0) next_step = explain_failure(options, ended);
  } catch (const std::runtime_error& error) {
    warn(tr("the command failed, and nvpectl could not look for the cause: {reason}", {{"reason", error.what()}}));
  }
  if (ended.stopped_pythons > 0)
    Answer(platform::Stream::error)
        .say(tr_count("nvpectl stopped {count} Python process of this command that was still running.",
                      "nvpectl stopped {count} Python processes of this command that were still running.",
                      ended.stopped_pythons));
  if (ended.has_closed_streams_in_use)
    warn(tr("the command left a program running, and nvpectl could not keep its output open, so it may stop"));
  if (next_step) Answer(platform::Stream::error).say_under({}, {*next_step});
  return static_cast<Exit>(ended.exit_code);
}

}  // namespace nvpe::cli
