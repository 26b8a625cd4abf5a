#include "cli/repair/command_console.h"

#include "cli/repair/undo.h"
#include "client/typed_command.h"
#include "core/base/json.h"
#include "core/base/shell.h"
#include "core/base/text.h"

namespace nvpe::cli {
namespace {

using repair::CommandRun;
using repair::Leads;

Messages lines_of_own_frame(const CommandRun& run) {
  if (run.own_frames.empty()) return {};
  const Frame& frame = run.own_frames.back();
  Messages lines{tr("{path}, line {line}", {{"path", frame.path}, {"line", frame.line}})};
  if (!frame.source.empty()) lines.push_back(verbatim(frame.source));
  return lines;
}

}  // namespace

bool CommandConsole::may_run(const Program& command) {
  console_.report(
      tr("nvpe runs this command up to {count} times, in {folder}. Each run can overwrite the program's checkpoints "
         "and results: {command}",
         {{"count", repair::CommandJudge::kMostRuns},
          {"folder", command.folder},
          {"command", displayed_command(command.path, command.arguments)}}));
  return has_consent(console_.options(), tr("Run it?"));
}

void CommandConsole::show_first_run(const CommandRun& run) {
  if (!run.works()) console_.answer().say(tr("The command fails: {error}", {{"error", run.summary()}}), Tone::bad);
}

void CommandConsole::show_changed_files(const std::vector<std::string>& changed) {
  if (!changed.empty())
    console_.answer().say(
        tr("These files were changed or deleted while the command ran: {paths}", {{"paths", some_of(changed, 10)}}),
        Tone::warning);
}

bool CommandConsole::may_run_again(const std::vector<std::string>& changed) {
  show_changed_files(changed);
  return has_consent(console_.options(), tr("Run it again?"));
}

bool CommandConsole::may_install_by_name(const std::string& module) {
  console_.answer().say(
      tr("Neither the project's requirements nor nvpe's catalog has the module {module}. A package of "
         "that name may be unrelated or harmful, so check the program's documentation first.",
         {{"module", module}}),
      Tone::warning);
  const RepairOptions& options = console_.options();
  return !options.yes && !options.json && ask_yes_or_no(tr("Try the package {package}?", {{"package", module}}));
}

void CommandConsole::show_verdict(const repair::Result& result, const repair::CommandJudge& judge) {
  const CommandRun& after = *result.after.command();
  const bool has_changed = result.ending == repair::Result::Ending::applied;
  const NamedValues time{{"seconds", after.duration.count()}};
  if (after.outcome == CommandRun::Outcome::passed) {
    console_.answer().say(has_changed ? tr("The environment is repaired. The command now works.")
                          : after.differs_from_first_run
                              ? tr("The command worked when it was run again, so nothing was changed.")
                              : tr("There is nothing to repair. The command works."),
                          Tone::good);
  } else if (after.works()) {
    console_.answer().say(
        has_changed ? tr("The environment is repaired. The command was still working after {seconds} seconds, and was "
                         "stopped. Start it again yourself.",
                         time)
                    : tr("The command was still working after {seconds} seconds, and was stopped. Nothing was changed. "
                         "If it fails later than that, give a longer --run-limit.",
                         time),
        Tone::good);
  } else {
    console_.answer().say(
        has_changed ? tr("The plan was applied, but the command still fails: {error}", {{"error", after.summary()}})
                    : tr("The command is not repaired. Nothing was changed."),
        Tone::bad);
    show_why_it_fails(result, judge.attempts() > 0);
  }
}

void CommandConsole::show_why_it_fails(const repair::Result& result, bool has_tried_packages) {
  const CommandRun& run = *result.after.command();
  const Findings& findings = result.after.diagnosis().findings;
  const Answer& answer = console_.answer();
  if (run.has_waited_for_launches)
    answer.say(
        tr("The command was run again with CUDA_LAUNCH_BLOCKING=1, so this is the line at which the GPU failed."));
  if (const Messages lines = lines_of_own_frame(run); !lines.empty() && run.outcome == CommandRun::Outcome::failed)
    answer.say_under(tr("Where"), lines);
  if (run.differs_from_first_run) {
    answer.say(tr("It failed in another way when it was run again, so no package was changed for it."));
  } else if (run.leads.fault == Leads::Fault::environment) {
    console_.show_obstacle(result);
  } else if (run.leads.fault == Leads::Fault::input && findings.empty()) {
    answer.say(
        tr("No package causes this. Check the program's arguments, and the files and network access that it needs."));
  } else if (run.leads.fault == Leads::Fault::program && findings.empty()) {
    answer.say(tr("The error is in the program's own code, so no change of packages fixes it."));
  } else if (findings.empty()) {
    answer.say(has_tried_packages
                   ? tr("Other versions of the packages did not fix this, so check the program's own code and data.")
                   : tr("Nothing points to a package's version, so check the program's own code and data."));
  }
  if (!run.has_waited_for_launches) answer.print_findings(findings);
  console_.show_what_needs_an_admin(findings);
}

Json command_json(const repair::Result& result) {
  const CommandRun& after = *result.after.command();
  const bool has_place = after.outcome == CommandRun::Outcome::failed && !after.own_frames.empty();
  return {{"before", result.before.command()->result()},
          {"after", after.result()},
          {"error", after.works() ? Json() : Json(after.summary().english())},
          {"file", has_place ? Json(after.own_frames.back().path) : Json()},
          {"line", has_place ? Json(after.own_frames.back().line) : Json()}};
}

}  // namespace nvpe::cli
