#include "cli/setup/setup_console.h"

#include <algorithm>

#include "cli/repair/undo.h"
#include "client/typed_command.h"
#include "core/base/lists.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "python/installed/versions.h"
#include "python/project/setup_marks.h"

namespace nvpe::cli {
namespace {

Message python_step(const setup::BasePython& python) {
  if (python.is_on_machine())
    return tr("Use Python {version} from {path}.", {{"version", python.series}, {"path", parent_of(python.program)}});
  return tr("Download Python {version} with {tool}.",
            {{"version", python.series}, {"tool", python.source == setup::BasePython::Source::uv ? "uv" : "conda"}});
}

// Jupyter allows only letters, digits and a few signs.
std::string kernel_name_for(const std::string& project) {
  const std::string name = normal_name(name_of(project));
  return is_plain_word(name) ? name : "project";
}

Message install_step(const setup::Plan& plan, bool is_verbose) {
  if (plan.lock)
    return tr("Install exactly what {file} lists, with its own tool.", {{"file", name_of(plan.lock->path)}});
  // Those that the project asks for come first.
  setup::Arguments pins = plan.resolution.pins();
  std::ranges::stable_partition(pins, [&](const std::string& pin) { return plan.wishes.on(name_in_requirement(pin)); });
  const NamedValues values{{"packages", some_of(pins, is_verbose ? pins.size() : 6)}, {"date", plan.as_of}};
  return plan.as_of.empty() ? tr("Install the newest releases that the project allows: {packages}.", values)
                            : tr("Install the releases of {date}: {packages}.", values);
}

Messages steps_of(const setup::Plan& plan, bool is_verbose) {
  Messages steps{python_step(plan.python), install_step(plan, is_verbose)};
  add_all(steps, changes_in(plan));
  if (!plan.to_build().empty())
    steps.push_back(tr("Build these packages from source, which runs their code: {names}.",
                       {{"names", joined(plan.to_build(), ", ")}}));
  return steps;
}

}  // namespace

Messages changes_in(const setup::Plan& plan) {
  const setup::Wishes& wishes = plan.wishes;
  Messages changes = wishes.changes;
  std::vector<std::string> moved;
  for (const std::string& pin : wishes.loosened) {
    const auto chosen = plan.resolution.versions.find(name_in_requirement(pin));
    if (chosen != plan.resolution.versions.end()) moved.push_back(formatted("{} ({})", pin, chosen->second));
  }
  if (!moved.empty())
    changes.push_back(tr("Use other versions for the pins that cannot be installed on Windows: {names}.",
                         {{"names", joined(moved, ", ")}}));
  if (!wishes.left_out.empty())
    changes.push_back(
        tr("Leave out what cannot be installed here: {names}.", {{"names", joined(wishes.left_out, ", ")}}));
  if (!plan.torch_note.empty()) changes.push_back(plan.torch_note);
  return changes;
}

bool SetupConsole::may_build(const setup::Planner& planner, const std::vector<setup::Plan>& plans) {
  const RepairOptions& options = console_.options();
  const std::string& top = context_.request.environment;
  Messages steps{is_unfinished(context_.disk, top)
                     ? tr("Resume {path}, and replace the packages that it has.", {{"path", top}})
                     : tr("Create {path}.", {{"path", top}})};
  for (const ProjectIndex& index : planner.indexes())
    steps.push_back(tr("Also take packages from {address}, which the project names.", {{"address", index.address}}));
  const Messages first = steps_of(plans.front(), options.verbose);
  add_all(steps, first);
  add_all(steps, planner.project().unread);
  steps.push_back(options.command.empty()
                      ? tr("Import the packages, and repair what fails.")
                      : tr("Run this command, and again after each change of packages. Each run can overwrite the "
                           "program's checkpoints and results: {command}",
                           {{"command", displayed_command(options.command.front(),
                                                          {options.command.begin() + 1, options.command.end()})}}));
  console_.answer().say_under(tr("Plan"), steps);
  if (plans.size() > 1) {
    Messages second = steps_of(plans.back(), options.verbose);
    std::erase_if(second, [&](const Message& step) { return std::ranges::count(first, step) > 0; });
    console_.answer().say_under(tr("If it fails"), second);
  }
  for (const setup::Plan& plan : plans) add_all(shown_changes_, changes_in(plan));
  return !options.dry_run && has_consent(options, tr("Build this environment?"));
}

bool SetupConsole::may_also_build(const std::vector<std::string>& packages) {
  report(tr("Those source packages also need {names}, which must be built from source too.",
            {{"names", joined(packages, ", ")}}));
  return has_consent(console_.options(), tr("Build them?"));
}

void SetupConsole::show_attempt(const setup::Plan& plan) {
  const NamedValues values{{"version", plan.python.series}, {"date", plan.as_of}};
  report(plan.as_of.empty() ? tr("Building with Python {version}.", values)
                            : tr("Building with Python {version} and the releases of {date}.", values));
}

void SetupConsole::show_verdict(const setup::Result& result) {
  if (!result.was_built)
    return report(console_.options().dry_run || is_at_console()
                      ? tr("Nothing was changed.")
                      : tr("Nothing was changed. Add --yes, or run this at a console."));
  const Answer& answer = console_.answer();
  Messages later_changes = changes_in(result.plan);
  std::erase_if(later_changes, [&](const Message& change) { return std::ranges::count(shown_changes_, change) > 0; });
  if (!later_changes.empty()) answer.say_under(tr("Changed"), later_changes);

  if (result.verdict.is_healthy()) {
    answer.say(result.command ? tr("The environment is ready, and the command works.")
                              : tr("The environment is ready, and its packages can be imported. The project's own code "
                                   "was not run."),
               Tone::good);
  } else if (!result.is_finished) {
    answer.say(tr("The environment does not work yet. It is marked as unfinished, and the next setup resumes it."),
               Tone::bad);
  } else {
    answer.say(tr("The environment is built, but the project may not work in it yet."), Tone::warning);
  }
  if (result.command && !result.command->works())
    answer.say(tr("The command fails: {error}", {{"error", result.command->summary()}}), Tone::bad);
  if (result.command && !result.command->works() && result.findings.empty() &&
      result.command->leads.fault == repair::Leads::Fault::input)
    answer.say(
        tr("No package causes this. Check the program's arguments, and the files and network access that it needs."));
  for (const Message& sentence : result.verdict.unchecked) answer.list_item(sentence, Tone::plain);
  answer.print_findings(result.findings);
  if (!result.is_finished) return;
  if (!result.plan.as_of.empty())
    answer.say(tr("These packages are from {date}, so they lack later security fixes.", {{"date", result.plan.as_of}}));
  show_how_to_use();
}

void SetupConsole::show_how_to_use() {
  const std::string& top = context_.request.environment;
  const std::string python = join_path(top, "Scripts/python.exe");
  const Answer& answer = console_.answer();
  answer.say();
  answer.say_under(tr("Prompt"), {shell_command(activation_line(context_.disk, top))});
  answer.say_under(verbatim("VS Code"),
                   {tr("Run \"Python: Select Interpreter\", and enter {path}", {{"path", python}})});
  answer.say_under(verbatim("PyCharm"), {tr("Add a local interpreter, and select {path}", {{"path", python}})});
  answer.say_under(verbatim("Jupyter"),
                   {shell_command(as_program(python) + " -m pip install ipykernel"),
                    shell_command(formatted("{} -m ipykernel install --user --name {}", as_program(python),
                                            kernel_name_for(context_.request.project)))});
  answer.say_under(tr("Versions"), {tr("To build the same environment elsewhere, use {path} as requirements.txt.",
                                       {{"path", join_path(top, kPinnedRequirements)}})});
}

}  // namespace nvpe::cli
