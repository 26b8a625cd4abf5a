// Packages that were built for another torch or NumPy than the one that is installed.
#include <algorithm>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "diagnose/doctor/advice.h"
#include "diagnose/doctor/checks.h"
#include "python/catalog/packages.h"
#include "python/catalog/torch_builds.h"
#include "python/installed/lookup.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

Finding mismatch_with_torch(const CheckContext& context, const Distribution& package, const Framework& torch,
                            Severity severity, Message evidence) {
  Finding finding{
      FindingId::package_mismatch,
      severity,
      tr("{package} is not compatible with {other}.", {{"package", package.title()}, {"other", torch.title()}}),
      {std::move(evidence)}};
  advise_to_match_torch(context, package, torch, finding);
  return finding;
}

const Requirement* requirement_on(const Distribution& package, std::string_view name) {
  const auto found = std::ranges::find(package.requirements, name, &Requirement::name);
  return found == package.requirements.end() || found->range.empty() ? nullptr : &*found;
}

// Without a range of its own, it goes by the table, or for Triton by what torch asks for on Linux.
std::optional<std::string> wrong_series(const CheckContext& context, const Distribution& package,
                                        const Framework& torch) {
  const Distribution* own = context.examined.distribution_of(torch);
  const Requirement* triton =
      own != nullptr && package.name == kTritonForWindows ? requirement_on(*own, kTriton) : nullptr;
  const bool is_pinned = triton != nullptr && (triton->range.starts_with("==") || triton->range.starts_with("~="));
  std::string wanted = series_of(is_pinned ? triton->range.substr(2) : companion_version(package.name, torch.version));
  if (wanted.empty() || wanted == series_of(package.version)) return std::nullopt;
  return wanted;
}

// version.py has '0.13.1+cpu' or '0.13.1+cu116', even where the record has no such suffix.
std::optional<Message> other_cuda(const CheckContext& context, const Distribution& package, const Framework& torch) {
  if (!is_torch_companion(package.name)) return std::nullopt;
  std::string version =
      setting_in(peek_text(context.disk, join_path(package.folder, package.name + "/version.py")), "__version__");
  if (version.empty()) version = package.version;
  if (version.ends_with("+cpu") && torch_package(package.name)->has_gpu_operations && !torch.cuda.empty())
    return tr("The package was built without CUDA, so operations such as nms fail on the GPU.");
  const std::size_t plus = version.find("+cu");
  const int major = plus == std::string::npos ? 0 : leading_number(version.substr(plus + 3)).value_or(0) / 10;
  if (major == 0 || major == leading_number(torch.cuda)) return std::nullopt;
  return torch.cuda.empty()
             ? tr("The package was built with CUDA {cuda}, but torch was built without CUDA.", {{"cuda", major}})
             : tr("The package was built with CUDA {cuda}, but torch was built with CUDA {other}.",
                  {{"cuda", major}, {"other", torch.cuda}});
}

std::string torch_that_built(const CheckContext& context, const Distribution& package) {
  const TorchPackage* known = torch_package(package.name);
  if (known == nullptr || known->build_file.empty()) return {};
  return setting_in(peek_text(context.disk, join_path(package.folder, known->build_file)), kTorch);
}

void check_against_torch(const CheckContext& context, const Distribution& package, const Framework& torch,
                         Findings& findings) {
  const Requirement* requirement = requirement_on(package, kTorch);
  if (requirement != nullptr && requirement->is_conditional) requirement = nullptr;
  const bool is_compiled = !package.libraries.empty() || !companion_version(package.name, torch.version).empty();
  const std::string built_for = torch_that_built(context, package);
  if (requirement != nullptr && !is_in_range(torch.version, requirement->range)) {
    findings.push_back(mismatch_with_torch(
        context, package, torch, is_compiled ? Severity::error : Severity::warning,
        tr("{package} requires {requirement}, but {other} is installed.",
           {{"package", package.title()}, {"requirement", requirement->text()}, {"other", torch.title()}})));
    findings.back().is_only_a_pin = !is_compiled;
  } else if (const auto series = requirement == nullptr ? wrong_series(context, package, torch) : std::nullopt) {
    Finding finding = mismatch_with_torch(context, package, torch,
                                          package.name == kTritonForWindows ? Severity::warning : Severity::error,
                                          tr("This version of torch was released with {package} {version}.",
                                             {{"package", package.name}, {"version", *series}}));
    if (package.name == kTritonForWindows)
      finding.actions = {change_packages(context.examined, {.wanted = {formatted("{}=={}.*", package.name, *series)}})};
    findings.push_back(std::move(finding));
  } else if (const auto evidence = other_cuda(context, package, torch)) {
    findings.push_back(mismatch_with_torch(context, package, torch, Severity::error, *evidence));
  } else if (requirement == nullptr && !built_for.empty() && release_of(built_for) != release_of(torch.version)) {
    findings.push_back(mismatch_with_torch(context, package, torch, Severity::warning,
                                           tr("The package was built for torch {version}.", {{"version", built_for}})));
  }
}

// NumPy 1's headers put only the old name of its core into a module. NumPy 2's put both.
std::optional<bool> is_built_for_numpy_1(Disk& disk, const std::string& module) {
  const std::string text = peek_constants(disk, module);
  if (contains(text, "numpy._core")) return false;
  return contains(text, "numpy.core._multiarray_umath") ? std::optional(true) : std::nullopt;
}

bool has_numpy_1_module(const CheckContext& context, const Distribution& package) {
  int modules_left = 8;  // a package's modules were all built together
  for (const std::string& path : package.libraries) {
    if (!ends_with_folded(path, ".pyd") && !ends_with_folded(path, "torch_python.dll")) continue;
    if (const std::optional<bool> verdict = is_built_for_numpy_1(context.disk, path)) return *verdict;
    if (--modules_left == 0) break;
  }
  return false;
}

void check_numpy(const CheckContext& context, Findings& findings) {
  const ExaminedEnvironment& examined = context.examined;
  const Distribution* numpy = examined.distribution(kNumpy);
  if (numpy == nullptr || !is_in_range(numpy->version, ">=2")) return;
  Lines old;
  Lines modules{numpy->name};
  std::vector<const Distribution*> old_packages;
  std::set<const Distribution*> judged{numpy};
  for (const Framework& framework : examined.frameworks) {
    if (!framework.is_among(framework.profile->built_for_numpy_1)) continue;
    old.push_back(framework.title());
    modules.emplace_back(framework.profile->modules.front());
    judged.insert(examined.distribution_of(framework));
    if (examined.distribution_of(framework) != nullptr) old_packages.push_back(examined.distribution_of(framework));
  }
  for (const Distribution& package : examined.distributions) {
    if (judged.contains(&package) || !has_numpy_1_module(context, package)) continue;
    old.push_back(package.title());
    old_packages.push_back(&package);
  }
  if (old.empty()) return;
  Finding finding{
      FindingId::numpy_abi,
      Severity::error,
      tr("{packages} cannot run with NumPy {version}.", {{"packages", some_of(old)}, {"version", numpy->version}}),
      {tr("These packages were built for NumPy 1: {packages}.", {{"packages", joined(old, ", ")}})},
      {},
      {.modules = modules}};
  if (is_in_range(examined.python.version, kPythonsWithoutNumpy1) && !examined.python.version.empty()) {
    finding.actions = {
        tr("NumPy 1 has no wheel for this Python, so upgrade the packages that were built for NumPy 1.")};
  } else {
    finding.actions = {change_packages(examined, {.wanted = {std::string(kNumpy1)}})};
  }
  PackageRequest upgrade;
  for (const Distribution* package : old_packages) {
    finding.subjects.packages.push_back(package->name);
    if (examined.may_move(*package) && package->name != kTorch)
      upgrade.wanted.push_back(formatted("{}>{}", package->name, package->version));
  }
  if (upgrade.wanted.size() == old.size()) finding.alternatives.push_back(std::move(upgrade));
  findings.push_back(std::move(finding));
}

}  // namespace

CheckOutcome check_versions(const CheckContext& context) {
  const ExaminedEnvironment& examined = context.examined;
  if (examined.distributions.empty())
    return examined.frameworks.empty()
               ? kDoesNotApply
               : CheckOutcome{
                     .not_checked =
                         tr("Package versions were not checked, because there is no pip or conda metadata here.")};
  CheckOutcome outcome;
  const Framework* torch = examined.torch();
  for (const Distribution& package : examined.distributions) {
    if (torch != nullptr && !torch->version.empty() && examined.distribution(package.name) == &package)
      check_against_torch(context, package, *torch, outcome.findings);
  }
  check_numpy(context, outcome.findings);
  check_requirements(context, outcome.findings);
  return outcome;
}

}  // namespace nvpe
