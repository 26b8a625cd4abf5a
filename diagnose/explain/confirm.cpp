#include "diagnose/explain/confirm.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "diagnose/doctor/advice.h"
#include "python/catalog/module_names.h"

namespace nvpe {
namespace {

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
  return id == FindingId::commit_limit || id == FindingId::openmp_duplicate || id == FindingId::python_missing ||
         id == FindingId::cuda_path_stale || id == FindingId::no_gpu || kFindingIds.name(id).starts_with("jit-");
}

bool has_word(std::string_view text, std::string_view word) {
  const std::string wanted = replaced(folded(word), "_", "-");
  std::string words = replaced(folded(text), "_", "-");
  // Chinese puts no space between a name and its own punctuation.
  for (const std::string_view mark : {"，", "。", "：", "；", "、", "（", "）", "“", "”"})
    words = replaced(words, mark, " ");
  const std::vector<std::string_view> all = split(words, " ,:;()<>=!~.'\"");
  return std::ranges::find(all, wanted) != all.end();
}

bool is_about(const Finding& found, const std::string& module, const ExaminedEnvironment& examined) {
  const std::string text = found.summary + ' ' + (found.id == FindingId::numpy_abi ? joined(found.evidence, " ") : "");
  const Distribution* provider = examined.distribution_with_module(module);
  const auto is_its_package = [&](const Distribution& distribution) {
    return (distribution.packages.contains(folded(module)) || &distribution == provider) &&
           has_word(text, distribution.name);
  };
  const auto is_its_framework = [&](const Framework& framework) {
    return framework.profile->modules.front() == module && contains(text, framework.title());
  };
  return has_word(text, module) || std::ranges::any_of(examined.distributions, is_its_package) ||
         std::ranges::any_of(examined.frameworks, is_its_framework);
}

void confirm_missing_module(Cause& cause, const CheckContext& context) {
  const ExaminedEnvironment& examined = context.examined;
  const std::string_view package = distribution_with(cause.missing_module);
  if (package.empty() || examined.python.program.empty() ||
      has_module(context.disk, examined.python, cause.missing_module))
    return;
  cause.confidence = Confidence::confirmed;
  cause.evidence.push_back(tr("No module folder of {python} has it.", {{"python", examined.python.program}}));
  if (cause.id == FindingId::module_missing)
    cause.fix = {tr("It is in the package {package}:", {{"package", package}}),
                 command_to_install(context, {std::string(package)})};
}

}  // namespace

bool foresees(const Finding& found, const Cause& cause, const ExaminedEnvironment& examined) {
  if (!found.is_fault() || !can_show_as(found.id, cause.id)) return false;
  if (!cause.missing_module.empty())
    return found.id == cause.id && has_word(joined(found.evidence, " "), distribution_with(cause.missing_module));
  if (is_of_no_package(cause.id) || found.id == FindingId::no_gpu) return true;
  const auto is_named = [&](const std::string& module) { return is_about(found, module, examined); };
  if (!cause.modules.empty()) return std::ranges::all_of(cause.modules, is_named);
  // With no traceback, the log's line or the rule's own words must name the package. A summary that is about a
  // package starts with it, in every language.
  const std::string_view subject = std::string_view(found.summary).substr(0, found.summary.find(' '));
  const auto is_its_framework = [&](const Framework& framework) {
    const std::string module(framework.profile->modules.front());
    return is_named(module) && has_word(cause.summary, module);
  };
  return (examined.distribution(subject) != nullptr && has_word(cause.evidence.front(), subject)) ||
         std::ranges::any_of(examined.frameworks, is_its_framework);
}

void confirm_causes(std::vector<Cause>& causes, const CheckContext& context, const Findings& found) {
  for (Cause& cause : causes) {
    if (!cause.missing_module.empty()) {
      confirm_missing_module(cause, context);
      continue;
    }
    const auto same =
        std::ranges::find_if(found, [&](const Finding& finding) { return foresees(finding, cause, context.examined); });
    if (same == found.end()) continue;
    cause.confidence = Confidence::confirmed;
    // A script may go by `commit-limit`, which is what the program met.
    if (cause.id != FindingId::commit_limit) cause.id = same->id;
    cause.summary = same->summary;
    cause.evidence.resize(1);
    add_all(cause.evidence, same->evidence);
    cause.fix = same->fix;
  }
}

}  // namespace nvpe
