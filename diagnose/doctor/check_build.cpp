// Whether each framework was built for a GPU at all, and whether the driver and CUDA's variables suit that build.
#include <algorithm>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "core/machine/health.h"
#include "diagnose/doctor/advice.h"
#include "diagnose/doctor/checks.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

bool has_cuda_build(const CheckContext& context) {
  return std::ranges::any_of(context.examined.frameworks,
                             [](const Framework& framework) { return !framework.cuda.empty(); });
}

Finding build_without_cuda(const CheckContext& context, const Framework& framework) {
  const bool is_unsupported = framework.is_among(framework.profile->no_gpu_on_windows);
  Finding finding{is_unsupported ? FindingId::unsupported_on_windows : FindingId::cpu_only_build,
                  Severity::info,
                  tr(is_unsupported ? tr_later("{framework} cannot use a GPU on Windows.")
                                    : tr_later("{framework} was built without CUDA and cannot use a GPU."),
                     {{"framework", framework.title()}}),
                  {tr("The build in {folder} has no CUDA version.", {{"folder", framework.folder}})},
                  {tr("No action is needed, because this machine has no NVIDIA GPU. To check for another machine's "
                      "GPU, add --gpu.")}};
  add_subject(context, framework, finding);
  if (context.gpus.empty()) return finding;
  finding.severity = framework.profile->is_often_on_cpu ? Severity::info : Severity::warning;
  finding.evidence.push_back(tr("The GPU is {gpu}.", {{"gpu", describe(context.gpus.front())}}));
  finding.actions.clear();
  if (framework.profile->is_often_on_cpu)
    finding.actions.emplace_back(tr("No action is needed if you meant to use the CPU."));
  advise_for_gpu(context, framework, context.gpus.front().capability, finding);

  return finding;
}

bool runs_only_as_ptx(const CheckContext& context, const Framework& framework) {
  return std::ranges::any_of(context.examined.libraries, [&](const Library& library) {
    const auto needs_compiling = [&](const Gpu& gpu) { return library.outcome.code.needs_compiling(gpu.capability); };
    return library.is_in_use && std::ranges::any_of(context.gpus, needs_compiling) &&
           context.examined.framework_of(library.path) == &framework;
  });
}

}  // namespace

CheckOutcome check_gpu_build(const CheckContext& context) {
  CheckOutcome outcome{.applies = !context.examined.frameworks.empty()};
  for (const Framework& framework : context.examined.frameworks) {
    // One that follows torch's build is not to blame for it.
    const bool serves_directml = framework.profile->id == FrameworkId::torch &&
                                 find_framework(context.examined.frameworks, FrameworkId::torch_directml) != nullptr;
    if (framework.cuda.empty() && framework.other_gpu.empty() && !framework.profile->imports_torch && !serves_directml)
      outcome.findings.push_back(build_without_cuda(context, framework));
  }
  if (context.gpus.empty() && !outcome.findings.empty())
    outcome.not_checked = tr("No NVIDIA GPU was found, so GPU support was not checked.");
  return outcome;
}

CheckOutcome check_cuda_variables(const CheckContext& context) {
  if (!context.machine.is_windows || context.examined.frameworks.empty()) return kDoesNotApply;
  CheckOutcome outcome{.applies = false};
  for (const std::string variable : {"CUDA_PATH", "CUDA_HOME"}) {
    const std::string folder = context.machine.variable(variable);
    if (folder.empty()) continue;
    Lines failing;
    for (const Framework& framework : context.examined.frameworks) {
      if (variable == "CUDA_PATH" && framework.is_among(framework.profile->fails_on_stale_cuda_path))
        failing.push_back(framework.title());
    }
    if (failing.empty() && !has_cuda_build(context)) continue;
    outcome.applies = true;
    if (exists(context.disk, join_path(folder, "bin"))) continue;
    Actions fix;
    for (const std::string& toolkit : paths_matching(context.disk, join_path(context.machine.variable("ProgramFiles"),
                                                                             "NVIDIA GPU Computing Toolkit/CUDA/v*"))) {
      if (is_safe_in_quotes(toolkit)) fix.emplace_back(SetVariable{variable, toolkit});
    }
    fix.insert(fix.begin(),
               fix.empty() ? tr("No CUDA Toolkit is installed in Program Files. To clear the variable in this shell:")
                           : tr("Set it to the folder of one CUDA Toolkit:"));
    if (fix.size() == 1) fix.emplace_back(SetVariable{variable, ""});
    outcome.findings.push_back(
        {FindingId::cuda_path_stale,
         failing.empty() ? Severity::warning : Severity::error,
         failing.empty() ? tr("{variable} does not point to a CUDA Toolkit.", {{"variable", variable}})
                         : tr("{variable} does not point to a CUDA Toolkit, so {packages} cannot be imported.",
                              {{"variable", variable}, {"packages", some_of(failing)}}),
         {tr("Its value is {folder}, which has no bin folder.", {{"folder", folder}})},
         fix,
         {.detail = variable}});
  }
  return outcome;
}

CheckOutcome check_driver(const CheckContext& context) {
  if (!has_cuda_build(context)) return kDoesNotApply;
  const Driver& driver = context.machine.driver;
  if (const auto problem = context.gpus.empty() ? driver_problem(context.machine.cards, 0) : std::nullopt) {
    return {{{.id = FindingId::driver_not_working,
              .summary = tr_if_known(problem->summary),
              .evidence = {verbatim(problem->detail)},
              .actions = {problem->advice()},
              .who = Who::admin}}};
  }
  if (!driver.cuda.is_known())
    return {.not_checked = tr("No NVIDIA driver was found, so the driver version was not checked.")};
  CheckOutcome outcome;
  for (const Framework& framework : context.examined.frameworks) {
    const Version needed = Version::parse(framework.cuda);
    if (!needed.is_known() || framework.profile->imports_torch || driver.cuda >= needed) continue;
    // From CUDA 11 on, a driver runs any build of its major version, but it cannot compile newer PTX.
    if (driver.cuda[0] == needed[0] && needed[0] >= 11 && !runs_only_as_ptx(context, framework)) continue;
    outcome.findings.push_back(
        {FindingId::driver_too_old,
         Severity::error,
         tr("The NVIDIA driver is too old for {framework}.", {{"framework", framework.title()}}),
         {tr("Driver {driver} supports CUDA up to {major}.{minor}.",
             {{"driver", driver.version}, {"major", driver.cuda[0]}, {"minor", driver.cuda[1]}}),
          tr("{folder} was built with CUDA {cuda}.", {{"folder", framework.folder}, {"cuda", framework.cuda}})},
         {tr("Ask an admin to install a driver for CUDA {cuda} or later. Or install a {framework} build for CUDA "
             "{major}.{minor} or earlier.",
             {{"cuda", framework.cuda},
              {"framework", framework.profile->title},
              {"major", driver.cuda[0]},
              {"minor", driver.cuda[1]}})}});
    outcome.findings.back().who = Who::admin;
    outcome.findings.back().subjects.modules = {std::string(framework.profile->modules.front())};
  }
  return outcome;
}

}  // namespace nvpe
