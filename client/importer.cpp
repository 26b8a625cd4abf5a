#include "client/importer.h"

#include "client/feedback.h"
#include "client/trust.h"
#include "core/base/failure.h"
#include "core/base/message.h"
#include "core/base/text.h"

namespace nvpe {

void require_right_to_run(const CheckContext& context) {
  if (!platform::can_run_programs())
    throw Failure(
        Exit::unreachable,
        tr("an environment's Python can be started only on Windows. On Linux, nvpectl doctor checks its files"));
  if (context.examined.python.program.empty())
    throw Failure(Exit::bad_usage,
                  tr("{path} has no python.exe to start", {{"path", context.examined.environment.path}}));
  refuse_others_code_if_elevated(context);
}

Program python_of(const CheckContext& context, const ScratchFolder& scratch) {
  const ExaminedEnvironment& examined = context.examined;
  const std::string& top = examined.environment.path;
  const bool is_conda = examined.manager.is_conda();
  std::vector<std::string> path =
      is_conda ? conda_dll_folders(top) : std::vector{std::string(parent_of(examined.python.program))};
  path.push_back(context.machine.variable("PATH"));
  Program python{.path = examined.python.program,
                 .variables = {{"PATH", joined(path, ";")}, {"PYTHONHOME", ""}, {"PYTHONIOENCODING", "utf-8"}},
                 .folder = scratch.path()};
  if (is_conda || examined.python.home != top) python.variables[is_conda ? "CONDA_PREFIX" : "VIRTUAL_ENV"] = top;
  return python;
}

void import_packages(Runner& runner, const CheckContext& context, ImportChecks& checks) {
  const ScratchFolder scratch;
  Progress progress;
  run_import_checks(runner, python_of(context, scratch), context, checks,
                    [&](const Message& step) { progress.show(step); });
}

}  // namespace nvpe
