// `nvpectl setup`
#include "cli/commands.h"
#include "cli/output/output.h"
#include "cli/setup/setup_console.h"
#include "client/files/typed_path.h"
#include "client/setup_checker.h"
#include "client/setup_machine.h"
#include "client/typed_command.h"
#include "core/base/json.h"
#include "diagnose/diagnosis_json.h"
#include "platform/files.h"
#include "python/installed/versions.h"

namespace nvpe::cli {
namespace {

setup::Request request_of(const SetupOptions& options, const std::vector<std::string>& command) {
  const auto disk = platform::open_disk(Links::follow);
  const std::string script = script_of_command(command, *disk);
  setup::Request request{.python = series_of(options.python), .as_of = options.as_of, .has_command = !command.empty()};
  request.script = script.ends_with(".py") ? script : "";
  request.project = !options.project.empty() ? typed_path(options.project)
                                             : project_folder_of(*disk, script.empty() ? typed_path(".") : script);
  if (disk->probe(request.project) == EntryKind::file) request.project = project_folder_of(*disk, request.project);
  if (!disk->probe(request.project))
    throw Failure(Exit::bad_usage, tr("{path} does not exist", {{"path", request.project}}));
  request.environment =
      options.environment.empty() ? join_path(request.project, ".venv") : typed_path(options.environment);
  if (!options.python.empty() && !request.python.starts_with("3."))
    throw Failure(Exit::bad_usage,
                  tr(R"(--python takes a version such as 3.10, not "{value}")", {{"value", options.python}}));
  if (!options.as_of.empty() && (options.as_of.size() != 10 || !parse_iso_time(options.as_of + "T12:00Z")))
    throw Failure(Exit::bad_usage,
                  tr(R"(--as-of takes a date such as 2022-05-04, not "{value}")", {{"value", options.as_of}}));
  return request;
}

Json setup_json(const setup::Result& result, const std::string& top) {
  const std::optional<repair::CommandRun>& run = result.command;
  Json packages = Json::array();
  for (const std::string& pin : result.packages)
    packages.push_back({{"name", name_in_requirement(pin)}, {"version", pin.substr(pin.rfind('=') + 1)}});
  return {{"environment", top},
          {"python", result.plan.python.series},
          {"as_of", or_null(result.plan.as_of)},
          {"packages", packages},
          {"built_from_source", result.plan.to_build()},
          {"changes", texts_of(changes_in(result.plan))},
          {"finished", result.is_finished},
          {"command",
           run ? Json{{"after", run->result()}, {"error", run->works() ? Json() : Json(run->summary().english())}}
               : Json()},
          {"findings", findings_json(result.findings)},
          {"not_checked", texts_of(result.verdict.unchecked)}};
}

}  // namespace

Exit run_setup(const SetupOptions& given) {
  if (!platform::can_run_programs()) throw Failure(Exit::unreachable, tr("setup works only on Windows"));
  SetupOptions options = given;
  options.command = with_interpreter(given.command);
  std::optional<std::vector<Gpu>> gpus;
  if (options.gpu) gpus = {*options.gpu};
  if (options.cpu) gpus.emplace();
  StepProgress progress;
  const SetupMachine machine(request_of(options, options.command), gpus, progress);
  const setup::Request& request = machine.context().request;

  RepairConsole repair_console(options, progress);
  CommandConsole command_console(repair_console);
  SetupConsole console(machine.context(), repair_console);
  SetupCheckOptions checks{
      {options.data_dir, request.environment, options.gpu, {}, true}, request.project, options.command, {}};
  checks.examination.ignores_gpus = options.cpu;
  if (options.run_limit_seconds) checks.run_limit = std::chrono::seconds(*options.run_limit_seconds);
  SetupChecker checker(std::move(checks), progress, repair_console, command_console);

  setup::Result result = setup::carry_out(machine.context(), console, checker);
  progress.clear();
  if (options.json) {
    print_json(setup_json(result, request.environment));
  } else {
    console.show_verdict(result);
  }
  if (!result.was_built && !options.dry_run) result.verdict.unchecked.push_back(tr("Nothing was changed."));
  return exit_code_for(result.verdict);
}

}  // namespace nvpe::cli
