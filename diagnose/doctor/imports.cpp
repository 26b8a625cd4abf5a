#include "diagnose/doctor/imports.h"

#include <algorithm>
#include <map>

#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "diagnose/doctor/advice.h"
#include "diagnose/explain/confirm.h"
#include "diagnose/probe_script.h"
#include "diagnose/repair/guesses.h"

namespace nvpe {
namespace {

// These packages load next to nothing until a part of them is asked for.
Lines deeper_modules(const Distribution& package, const ExaminedEnvironment& examined) {
  static const std::map<std::string_view, std::string_view> parts{{"pillow", "PIL.Image"},
                                                                  {"scipy", "scipy.sparse.linalg"},
                                                                  {"matplotlib", "matplotlib.figure"},
                                                                  {"scikit-image", "skimage.transform"},
                                                                  {"librosa", "librosa.filters"},
                                                                  {"transformers", "transformers.modeling_utils"},
                                                                  {"diffusers", "diffusers.pipelines.pipeline_utils"}};
  const auto part = parts.find(package.name);
  const bool lacks_torch =
      (package.name == "transformers" || package.name == "diffusers") && examined.torch() == nullptr;
  if (part == parts.end() || lacks_torch) return {};
  const std::string path = replaced(std::string(part->second), ".", "/");
  const auto is_it = [&](const RecordedCode& file) {
    return file.path == path + ".py" || file.path == path + "/__init__.py";
  };
  return std::ranges::any_of(package.code, is_it) ? Lines{std::string(part->second)} : Lines{};
}

std::string gpu_step_of(const Framework& framework, const CheckContext& context) {
  const bool has_gpu = !context.machine.driver.gpus.empty() && !framework.cuda.empty();
  return has_gpu || framework.profile->id == FrameworkId::torch_directml ? std::string(framework.profile->gpu_step)
                                                                         : "";
}

Explanation explanation_of(const ImportTrial& trial, const ExaminedEnvironment& examined) {
  const bool is_crash = trial.exit_code >= 0x8000'0000;
  std::string log =
      formatted("\n{}\n\nexit code {}\n", trial.output, is_crash ? formatted("0x{:08X}", trial.exit_code) : "1");
  return explain_log([&] { return std::exchange(log, {}); },
                     [&](const std::string&, std::string_view module) {
                       return examined.distribution_with_module(module) != nullptr;
                     });
}

std::string quote_of(const ImportTrial& trial, const Explanation& explanation) {
  const std::string module = trial.modules.front();
  if (trial.has_hung) return tr("import {module} did not end, and was stopped.", {{"module", module}});
  const std::string error = explanation.error ? shortened(explanation.error->title(), 300) : tr("no message");
  return trial.has_imported()
             ? tr("With {module}, a sum on the GPU fails: {error}", {{"module", module}, {"error", error}})
             : tr("import {module} fails: {error}", {{"module", module}, {"error", error}});
}

Cause cause_of(const ImportTrial& trial, const Explanation& explanation) {
  if (explanation.is_error_explained && !trial.has_hung) return explanation.findings.front();
  Cause cause{{FindingId::import_failed,
               trial.has_hung ? Severity::warning : Severity::error,
               trial.has_imported() ? tr("{package} cannot use the GPU.", {{"package", trial.package}})
                                    : tr("{package} cannot be imported.", {{"package", trial.package}}),
               {""},
               {tr("nvpe knows no cause for this error. Import it yourself for the whole traceback, and compare the "
                   "versions with those that the package names.")}}};
  if (explanation.error && !explanation.error->is_programs_own && !explanation.error->raised_by.empty())
    cause.modules = {explanation.error->raised_by};
  return cause;
}

bool names(const Finding& finding, const std::string& package) {
  return std::ranges::find(finding.packages, package) != finding.packages.end();
}

void add_failure(const ImportTrial& trial, const CheckContext& context, Findings& findings) {
  const Explanation explanation = explanation_of(trial, context.examined);
  Cause cause = cause_of(trial, explanation);
  const std::string quote = quote_of(trial, explanation);
  const std::vector<Remedy> guesses =
      trial.has_imported() ? std::vector<Remedy>{} : guesses_for(cause, trial.package, context.examined);
  std::vector<std::string> blamed{trial.package};
  for (const std::string& module : cause.modules) {
    if (const Distribution* package = context.examined.distribution_with_module(module))
      blamed.push_back(package->name);
  }

  const auto is_of_that_package = [&](const Finding& finding) {
    const bool can_stop_an_import = finding.severity == Severity::error || finding.is_only_a_pin ||
                                    finding.id == FindingId::module_missing ||
                                    finding.id == FindingId::package_conflict;
    return can_stop_an_import && !finding.packages.empty() &&
           (finding.is_only_a_pin ? std::ranges::find(blamed, finding.packages.front()) != blamed.end() &&
                                        (cause.modules.size() < 2 || names(finding, blamed[1]))
                                  : names(finding, blamed.back()) && finding.failed_imports.empty());
  };
  auto known = std::ranges::find_if(findings, [&](const Finding& finding) {
    return (finding.id == cause.id && finding.summary == cause.summary) || foresees(finding, cause, context.examined);
  });
  if (known == findings.end()) known = std::ranges::find_if(findings, is_of_that_package);
  if (known == findings.end()) {
    std::vector<Cause> alone{std::move(cause)};
    confirm_causes(alone, context, {});
    known = findings.insert(findings.end(), alone.front());
    known->evidence.clear();
    known->packages = {blamed.back()};
    known->remedies.clear();
    add_once(known->packages, trial.package);
  } else if (!trial.has_hung) {
    known->severity = Severity::error;
  }
  known->evidence.insert(known->evidence.begin() + static_cast<std::ptrdiff_t>(known->failed_imports.size()), quote);
  known->failed_imports.push_back(trial.package);
  for (const Remedy& guess : guesses) add_once(known->remedies, guess);
}

// Such as matplotlib-inline, which IPython brings, and imports only where there is matplotlib.
bool is_idle_plug_in(const ImportTrial& trial, const ExaminedEnvironment& examined) {
  const Distribution* package = examined.distribution(trial.package);
  if (trial.has_imported() || package == nullptr || examined.framework_in(*package) != nullptr) return false;
  const std::vector<const Distribution*> unrequired = examined.unrequired();
  const auto is_absent = [&](const Requirement& wanted) {
    return !wanted.is_conditional && examined.distribution(wanted.name) == nullptr;
  };
  if (std::ranges::find(unrequired, package) != unrequired.end() ||
      std::ranges::any_of(package->requirements, is_absent))
    return false;
  return cause_of(trial, explanation_of(trial, examined)).rule == "missing-module";
}

CheckReport report_of(const ImportTrial& trial) {
  return {"import " + trial.modules.front(), trial.has_passed() ? CheckResult::pass : CheckResult::fail,
          trial.has_passed() && !trial.gpu_step.empty() ? tr("and a sum on the GPU") : Message(), true};
}

}  // namespace

bool ImportTrial::has_imported() const { return contains(output, "\nnvpe: imported"); }

bool ImportTrial::has_passed() const {
  return gpu_step.empty() ? has_imported() : contains(output, "\nnvpe: used the GPU");
}

std::vector<std::string> ImportTrial::arguments(const Python& python) const {
  // -B, so that looking changes nothing.
  Lines words{"-B", "-u", "-X", "faulthandler", "-c", kProbeScript, gpu_step.empty() ? "-" : gpu_step};
  if (python.is_embedded) words.insert(words.begin(), "-s");
  add_all(words, modules);
  return words;
}

ImportTrials trials_for(const CheckContext& context, const Findings& findings, const std::set<std::string>& also) {
  const ExaminedEnvironment& examined = context.examined;
  std::set<std::string> wanted = also;
  for (const Finding& finding : findings) {
    if (finding.is_fault()) wanted.insert(finding.packages.begin(), finding.packages.end());
  }
  for (const Distribution* package : examined.unrequired()) wanted.insert(package->name);
  wanted.erase("pip");

  ImportTrials trials;
  for (const Framework& framework : examined.frameworks) {
    const Distribution* package = examined.distribution_of(framework);
    const std::string name = package != nullptr ? package->name : std::string(framework.profile->name);
    const bool is_only_a_part = name_of(framework.folder) != framework.profile->modules.front() &&
                                !has_module(context.disk, examined.python, framework.profile->modules.front());
    trials.push_back({name,
                      {std::string(is_only_a_part ? name_of(framework.folder) : framework.profile->modules.front())},
                      gpu_step_of(framework, context)});
    wanted.erase(name);
  }
  for (const std::string& name : wanted) {
    const Distribution* package = examined.distribution(name);
    if (package == nullptr || package->modules.empty()) continue;
    trials.push_back({name, package->modules});
    add_all(trials.back().modules, deeper_modules(*package, examined));
  }
  return trials;
}

void add_outcome_of(const ImportTrials& trials, const CheckContext& context, Diagnosis& diagnosis) {
  for (const ImportTrial& trial : trials) {
    if (is_idle_plug_in(trial, context.examined)) {
      diagnosis.checks.push_back({"import " + trial.modules.front(), CheckResult::not_checked,
                                  tr("{package} was not imported, since it needs a module that no package requires",
                                     {{"package", trial.package}})});
      continue;
    }
    diagnosis.checks.push_back(report_of(trial));
    if (!trial.has_passed()) add_failure(trial, context, diagnosis.findings);
  }
  for (Finding& finding : diagnosis.findings) {
    const auto is_its_trial = [&](const ImportTrial& trial) {
      return trial.package == finding.packages.front() && trial.has_imported();
    };
    if (!finding.is_only_a_pin || !finding.failed_imports.empty() || std::ranges::none_of(trials, is_its_trial))
      continue;
    finding.severity = Severity::info;
    finding.evidence.push_back(tr("{package} is imported all the same.", {{"package", finding.packages.front()}}));
  }
  // What was seen to fail comes before what was only foreseen.
  std::ranges::stable_sort(diagnosis.findings, {}, [](const Finding& finding) {
    return std::pair(display_rank(finding.severity), finding.failed_imports.empty());
  });
}

}  // namespace nvpe
