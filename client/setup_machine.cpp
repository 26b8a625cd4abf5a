#include "client/setup_machine.h"

#include "client/trust.h"
#include "core/base/failure.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "platform/entries.h"
#include "platform/machine.h"
#include "python/installed/lookup.h"

namespace nvpe {

SetupMachine::SetupMachine(setup::Request request, const std::optional<std::vector<Gpu>>& gpus, StepProgress& progress)
    : disk_(platform::open_mutable_disk()),
      machine_(platform::read_machine_and_shell()),
      context_{.request = std::move(request),
               .disk = *disk_,
               .runner = runner_,
               .machine = machine_,
               .gpus = gpus.value_or(machine_.driver.gpus),
               .scratch = scratch_.path(),
               .today = iso_day(std::chrono::system_clock::now()),
               .require_trust =
                   [this](setup::Context::Trusted kind, const std::string& path) {
                     using enum setup::Context::Trusted;
                     if (kind == folder) return refuse_others_folder_if_elevated(machine_, path);
                     if (kind == python) return refuse_others_python_if_elevated(machine_, path);
                     refuse_others_tool_if_elevated(machine_, kind == uv ? Tool::uv : Tool::conda, path,
                                                    join_path(scratch_.path(), "resolve"));
                   },
               .show_progress = [&progress](const Message& step) { progress.show(step); }} {
  if (!gpus && context_.gpus.empty() && !machine_.cards.empty())
    throw Failure(Exit::needs_attention,
                  tr("the NVIDIA driver of {card} does not respond, so nvpe cannot choose a GPU build. Ask an admin to "
                     "fix the driver, or add --gpu or --cpu",
                     {{"card", machine_.cards.front().name}}));
}

std::optional<Message> advice_for_another_python(const std::string& project, const std::string& python) {
  try {
    StepProgress progress;
    setup::Request request{.project = project, .environment = join_path(project, ".venv"), .python = python};
    const auto python_with_wheels = [&] {
      const SetupMachine machine(request, std::vector<Gpu>{}, progress);
      return setup::Planner(machine.context()).python_with_wheels();
    };
    if (python_with_wheels()) return std::nullopt;
    request.python.clear();
    const std::optional<std::string> other = python_with_wheels();
    if (!other) return std::nullopt;
    std::string command = "nvpectl setup " + as_argument(project);
    if (exists(*platform::open_mutable_disk(), request.environment))
      command += " --into " + as_argument(formatted("{}-{}", request.environment, *other));
    return tr(
        "The project's requirements have no wheels for Python {python}, but they do for Python {other}. To build "
        "an environment with it: {command}",
        {{"python", python}, {"other", *other}, {"command", shell_command(command)}});
  } catch (const Failure&) {
    return std::nullopt;  // the first error has been shown, and this was only advice
  }
}

}  // namespace nvpe
