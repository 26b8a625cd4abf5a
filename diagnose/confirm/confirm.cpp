#include "diagnose/confirm/confirm.h"

#include <algorithm>
#include <array>

#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "diagnose/doctor/advice.h"
#include "diagnose/doctor/package_changes.h"
#include "python/catalog/module_names.h"
#include "python/catalog/torch_builds.h"

namespace nvpe {
namespace {

template <class Range, class Value, class Projection = std::identity>
bool has(const Range& range, const Value& value, Projection projection = {}) {
  return std::ranges::find(range, value, projection) != std::ranges::end(range);
}

// Whether doctor's finding, of the files, can be what the log shows.
bool can_show_as(FindingId found, FindingId logged) {
  if (found == logged) return true;
  switch (logged) {
    case FindingId::commit_limit: return found == FindingId::writable_fatbin;
    case FindingId::dll_missing: return found == FindingId::dll_bad_image || found == FindingId::python_mismatch;
    case FindingId::dll_symbol_missing: return found == FindingId::package_mismatch;
    case FindingId::package_mismatch: return found == FindingId::dll_symbol_missing || found == FindingId::numpy_abi;
    case FindingId::module_missing: return found == FindingId::python_mismatch || found == FindingId::dll_missing;
    case FindingId::cpu_only_build: return found == FindingId::driver_too_old || found == FindingId::no_gpu;
    default: return false;
  }
}

// These are faults of the machine or of the whole process, whichever package runs into them.
bool is_of_no_package(FindingId id) {
  using enum FindingId;
  return has(std::array{commit_limit, openmp_duplicate, python_missing, cuda_path_stale, no_gpu, jit_build_failed,
                        jit_compiler_mismatch, jit_missing_sdk, jit_module_missing, jit_no_compiler, jit_no_ninja,
                        jit_no_python_headers, jit_stale_lock, jit_torch_api},
             id);
}

bool is_about(const Finding& found, std::string_view module, const ExaminedEnvironment& examined) {
  const Distribution* provider = examined.distribution_with_module(module);
  const auto provides_it = [&](const std::string& name) {
    const Distribution* package = examined.distribution(name);
    return name == normal_name(module) ||
           (package != nullptr && (package == provider || package->packages.contains(folded(module))));
  };
  return has(found.subjects.modules, module) || std::ranges::any_of(found.subjects.packages, provides_it);
}

bool is_named_in(std::string_view log_line, const std::string& package) {
  return has(split(log_line, " ,:;()<>=!~.'\""), package, normal_name);
}

void confirm_missing_module(Cause& cause, const CheckContext& context) {
  const ExaminedEnvironment& examined = context.examined;
  const std::string_view package = distribution_with(cause.missing_module);
  if (package.empty() || examined.python.program.empty() ||
      has_module(context.disk, examined.python, cause.missing_module))
    return;
  cause.confidence = Confidence::confirmed;
  cause.evidence.push_back(
      tr("The module is not on the import path of {python}.", {{"python", examined.python.program}}));
  if (cause.id != FindingId::module_missing) return;
  if (!is_on_torch_index(package)) {
    cause.actions = {tr("The module is in the package {package}:", {{"package", package}}),
                     change_packages(examined, {.wanted = {std::string(package)}})};
  } else if (const Framework* torch = examined.torch()) {
    // Its latest release requires the latest torch, which pip would take from PyPI, without CUDA.
    Distribution absent;
    absent.name = package;
    cause.actions.clear();
    advise_to_match_torch(context, absent, *torch, cause);
  }
}

}  // namespace

bool predicts(const Finding& found, const Cause& cause, const ExaminedEnvironment& examined) {
  if (!found.is_problem() || !can_show_as(found.id, cause.id)) return false;
  if (!cause.missing_module.empty())
    return found.id == cause.id && has(found.subjects.missing, distribution_with(cause.missing_module));
  if (is_of_no_package(cause.id) || found.id == FindingId::no_gpu) return true;
  const auto is_subject = [&](std::string_view module) { return is_about(found, module, examined); };
  if (!cause.modules.empty()) return std::ranges::all_of(cause.modules, is_subject);
  // With no traceback, the log's line or the rule must name the package.
  return std::ranges::any_of(found.subjects.packages,
                             [&](const std::string& name) { return is_named_in(cause.quote, name); }) ||
         (cause.rule != nullptr && std::ranges::any_of(cause.rule->about, is_subject));
}

void confirm_causes(std::vector<Cause>& causes, const CheckContext& context, const Findings& found) {
  for (Cause& cause : causes) {
    if (!cause.missing_module.empty()) {
      confirm_missing_module(cause, context);
      continue;
    }
    const auto same =
        std::ranges::find_if(found, [&](const Finding& finding) { return predicts(finding, cause, context.examined); });
    if (same == found.end()) continue;
    cause.confidence = Confidence::confirmed;
    // A script may go by `commit-limit`, which is what the program met.
    if (cause.id != FindingId::commit_limit) cause.id = same->id;
    cause.summary = same->summary;
    cause.evidence.resize(1);
    add_all(cause.evidence, same->evidence);
    cause.actions = same->actions;
    cause.further_advice = same->further_advice;
    cause.subjects = same->subjects;
    cause.who = same->who;
  }
}

}  // namespace nvpe
