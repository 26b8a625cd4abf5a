#include "client/repair_machine.h"

#include <algorithm>

#include "client/trust.h"
#include "core/base/failure.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "platform/files.h"
#include "platform/processes.h"

namespace nvpe {
namespace {

Tool tool_of(repair::Manager manager) {
  if (manager == repair::Manager::pip) return Tool::pip;
  return manager == repair::Manager::uv ? Tool::uv : Tool::conda;
}

Project project_of(const CheckContext& context, const std::string& given_folder) {
  const ExaminedEnvironment& examined = context.examined;
  const std::optional<std::string> folder =
      given_folder.empty() ? project_folder_of_environment(context.disk, examined.environment) : given_folder;
  return folder ? read_project(context.disk, *folder, examined.python) : Project{};
}

}  // namespace

RepairMachine::RepairMachine(Examination& examination, MutableDisk& disk, StepProgress& progress,
                             const std::string& project_folder, Runner* runner)
    : context_{.original = examination.context(),
               .disk = disk,
               .runner = runner != nullptr ? *runner : runner_,
               .python = python_of(examination.context(), scratch_),
               .temporary_folder = join_path(scratch_.path(), kRepairFolderName),
               .diagnose = [&](const CheckContext& context) { return examination.diagnose(context); },
               .patch = [&](const std::string& library, bool dry_run) { return examination.patch(library, dry_run); },
               .remove_stale_lock = Examination::remove_stale_lock,
               .require_unused = [&] { refuse_if_in_use(examination.context()); },
               .require_trust =
                   [&, this](repair::Manager manager, const std::string& program) {
                     refuse_others_tool_if_elevated(examination.context().machine, tool_of(manager), program,
                                                    context_.environment());
                   },
               .show_progress = [&](const Message& step) { progress.show(step); },
               .project = project_of(examination.context(), project_folder)} {}

void refuse_if_in_use(const CheckContext& context) {
  const std::string& top = context.examined.environment.path;
  const std::string other_environments = join_path(top, "envs");
  for (const RunningJob& job : jobs_of(platform::measure_processes(&RunningProcess::is_python))) {
    const auto is_ours = [&](const RunningProcess& process) {
      return is_within(process.program, top) && !is_within(process.program, other_environments);
    };
    if (std::ranges::any_of(job.processes, is_ours))
      throw Failure(Exit::needs_attention,
                    tr("{job} is using this environment, so nothing was changed. Close it, and try again",
                       {{"job", job.title()}}));
  }
  // Another user's processes cannot be seen, but what they have loaded cannot be opened for writing.
  const auto disk = platform::open_disk(Links::follow);
  std::vector<std::string> files{context.examined.python.program};
  for (const Library& library : context.examined.libraries) {
    if (!library.is_outside && is_within(library.path, top)) files.push_back(library.path);
  }
  for (const std::string& path : files) {
    try {
      // A file that conda or uv shares may be loaded through another environment, which we leave as it is.
      if (!path.empty() && disk->open(path, Access::read)->info().links == 1) disk->open(path, Access::edit);
    } catch (const IoError& error) {
      if (error.fault() == Fault::busy)
        throw Failure(
            Exit::needs_attention,
            tr("a program is using {path}, so nothing was changed. Close it, and try again", {{"path", path}}));
      if (error.fault() == Fault::denied)
        throw Failure(Exit::denied, tr("you may not change {path}, so nothing was changed", {{"path", path}}));
    }
  }
}

}  // namespace nvpe
