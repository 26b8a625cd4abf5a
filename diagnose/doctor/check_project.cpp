// The requirements of the project that the environment belongs to. These are never errors, so they cause no notice.
#include <algorithm>

#include "core/base/lists.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "diagnose/doctor/advice.h"
#include "diagnose/doctor/checks.h"
#include "python/catalog/torch_builds.h"
#include "python/project/setup_marks.h"
#include "python/project/usable_requirements.h"

namespace nvpe {
namespace {

Message advice_to_set_up(const Project& project) {
  return tr("If these versions do not install for this Python, build a new environment: {command}",
            {{"command", shell_command(formatted("nvpectl setup {} --into {}", as_argument(project.folder),
                                                 as_argument(join_path(project.folder, ".venv-new"))))}});
}

Finding unmet_by_version(const CheckContext& context, const ProjectRequirement& line, const Distribution& present) {
  const std::string wanted = line.requirement.text();
  ChangePackages change = change_packages(context.examined, {.wanted = {wanted}});
  change.is_for_repair = context.examined.may_move(present);
  Finding finding{FindingId::package_mismatch,
                  Severity::warning,
                  tr("The project requires {requirement}, but {other} is installed.",
                     {{"requirement", wanted}, {"other", present.title()}}),
                  {tr("The requirement is in {file}.", {{"file", line.file}})},
                  {std::move(change)},
                  {.packages = {present.name}, .detail = line.file}};
  // pip would replace a GPU build with one for the CPU.
  if (context.examined.is_gpu_build(present))
    finding.actions = {tr("If the project fails with this version, run: {command}",
                          {{"command", shell_command("nvpectl repair -- python your_script.py")}})};
  finding.is_only_a_pin = true;
  return finding;
}

Finding not_installed(const CheckContext& context, const Project& project,
                      const std::vector<ProjectRequirement>& missing) {
  Lines names;
  Lines wanted;
  Lines files;
  for (const ProjectRequirement& line : missing) {
    add_once(names, line.requirement.name);
    add_once(wanted, line.requirement.text());
    add_once(files, line.file);
  }
  Finding finding{FindingId::module_missing,
                  Severity::warning,
                  tr("The project requires packages that are not installed: {names}.", {{"names", some_of(names)}}),
                  {tr("The requirement is in {file}.", {{"file", some_of(files)}}),
                   tr("Not found: {names}.", {{"names", joined(names, ", ")}})},
                  {change_packages(context.examined, {.wanted = wanted})},
                  {.missing = names, .detail = project.folder},
                  {advice_to_set_up(project)}};
  if (!context.gpus.empty() && std::ranges::count(names, kTorch) > 0)
    finding.actions.emplace_back(tr("Then run nvpectl doctor again, to get the torch build for your GPU."));
  return finding;
}

}  // namespace

CheckOutcome check_project(const CheckContext& context) {
  const ExaminedEnvironment& examined = context.examined;
  const std::optional<std::string> folder = project_folder_of_environment(context.disk, examined.environment);
  if (!folder || is_unfinished(context.disk, examined.environment.path)) return kDoesNotApply;
  const Project project = read_project_files(context.disk, *folder, examined.python);
  if (project.requirements.empty() && project.unread.empty()) return kDoesNotApply;
  const std::string unmet_on_purpose =
      peek_text(context.disk, join_path(examined.environment.path, kUnmetRequirements));
  const std::vector<std::string_view> excused = split(unmet_on_purpose, "\r\n");

  CheckOutcome outcome;
  std::vector<ProjectRequirement> missing;
  for (const ProjectRequirement& line : usable_requirements(project).requirements) {
    const Requirement& requirement = line.requirement;
    if (requirement.is_conditional || requirement.is_from_an_address ||
        std::ranges::count(excused, requirement.text()) > 0)
      continue;
    const Distribution* present = examined.distribution(requirement.name);
    if (present == nullptr) {
      if (!is_provided_otherwise(context, requirement.name)) missing.push_back(line);
    } else if (present->is_from_an_index && !Version::parse(present->version).meets(requirement.range)) {
      outcome.findings.push_back(unmet_by_version(context, line, *present));
    }
  }
  if (!missing.empty()) outcome.findings.insert(outcome.findings.begin(), not_installed(context, project, missing));
  if (!project.unread.empty()) outcome.not_checked = project.unread.front();
  return outcome;
}

}  // namespace nvpe
