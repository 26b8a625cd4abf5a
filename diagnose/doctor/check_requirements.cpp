// Every package's requirements, as `pip check` judges them.
#include <algorithm>

#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "diagnose/doctor/advice.h"
#include "diagnose/doctor/checks.h"
#include "python/catalog/packages.h"
#include "python/catalog/torch_builds.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

Message advice_for_own_source(const std::string& name) {
  return tr("{package} was not installed from an index. Get a compatible version from its own folder or URL.",
            {{"package", name}});
}

Finding unmet_requirement(const CheckContext& context, const Distribution& package, const Requirement& requirement,
                          const Distribution& present) {
  const PackageRequest move_required{.wanted = {requirement.text()}};
  const PackageRequest move_package{.wanted = {formatted("{}!={}", package.name, package.version), present.pinned()}};
  const bool is_companion = are_companions(package.name, present.name);
  Finding finding{FindingId::package_mismatch,
                  is_companion ? Severity::error : Severity::warning,
                  tr("{package} requires {requirement}, but {other} is installed.",
                     {{"package", package.title()}, {"requirement", requirement.text()}, {"other", present.title()}}),
                  {tr("The requirement is in the metadata of {package}, in {folder}.",
                      {{"package", package.name}, {"folder", package.folder}})}};
  finding.subjects.packages = {package.name, present.name};
  finding.is_only_a_pin = !is_companion;
  if (context.examined.may_move(present)) {
    finding.actions = {change_packages(context.examined, move_required)};
  } else if (package.is_from_an_index && present.is_from_an_index) {
    ChangePackages change = change_packages(context.examined, move_package);
    change.is_for_repair = context.examined.may_move(package);
    finding.actions = {std::move(change)};
  } else {
    finding.actions = {advice_for_own_source(present.is_from_an_index ? package.name : present.name)};
  }
  if (context.examined.may_move(package)) finding.alternatives.push_back(move_package);
  return finding;
}

Finding missing_requirements(const CheckContext& context, const Distribution& package,
                             const std::vector<Requirement>& missing) {
  const Framework* framework = context.examined.framework_in(package);
  Lines names;
  Lines wanted;
  Actions fix;
  for (const Requirement& requirement : missing) {
    names.push_back(requirement.name);
    const bool needs_numpy_1 = requirement.name == kNumpy && framework != nullptr &&
                               framework->is_among(framework->profile->built_for_numpy_1);
    if (requirement.is_from_an_address) {
      fix.emplace_back(advice_for_own_source(requirement.name));
    } else {
      wanted.push_back(needs_numpy_1 ? std::string(kNumpy1) : requirement.text());
    }
  }
  if (!wanted.empty()) fix.insert(fix.begin(), change_packages(context.examined, {.wanted = wanted}));
  Finding finding{
      FindingId::module_missing,
      Severity::warning,
      tr("{package} requires packages that are not installed: {names}.",
         {{"package", framework != nullptr ? framework->title() : package.title()}, {"names", some_of(names)}}),
      {tr("Not found: {names}.", {{"names", joined(names, ", ")}})},
      fix};
  if (std::ranges::find(names, kTorch) != names.end())
    finding.actions.emplace_back(tr("Then run nvpectl doctor again, to get the torch build for your GPU."));
  finding.subjects = {.packages = {package.name}, .missing = names};
  return finding;
}

}  // namespace

bool is_provided_otherwise(const CheckContext& context, const std::string& name) {
  const auto is_sibling = [&](const Distribution& other) { return are_builds_of_one_package(name, other.name); };
  return has_module(context.disk, context.examined.python, replaced(name, "-", "_")) ||
         std::ranges::any_of(context.examined.distributions, is_sibling);
}

void check_requirements(const CheckContext& context, Findings& findings) {
  const ExaminedEnvironment& examined = context.examined;
  for (const Distribution& package : examined.distributions) {
    if (examined.distribution(package.name) != &package) continue;
    // conda goes by lists of its own, in which some packages have other names or ranges, and some are left out.
    const bool is_condas = !package.conda_name.empty();
    std::vector<Requirement> missing;
    for (const Requirement& requirement : package.requirements) {
      const Distribution* present = examined.distribution(requirement.name);
      if (requirement.is_conditional || (is_condas && (present == nullptr || !present->conda_name.empty()))) continue;
      if (present == nullptr) {
        if (!is_provided_otherwise(context, requirement.name)) missing.push_back(requirement);
      } else if (requirement.name != kTorch && !Version::parse(present->version).meets(requirement.range)) {
        findings.push_back(unmet_requirement(context, package, requirement, *present));
      }
    }
    if (!missing.empty()) findings.push_back(missing_requirements(context, package, missing));
  }
}

}  // namespace nvpe
