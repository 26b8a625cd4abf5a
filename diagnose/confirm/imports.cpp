#include "diagnose/confirm/imports.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>

#include "core/base/failure.h"
#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "diagnose/confirm/confirm.h"
#include "diagnose/confirm/guesses.h"
#include "diagnose/doctor/advice.h"
#include "diagnose/probe_script.h"
#include "python/catalog/packages.h"

namespace nvpe {
namespace {

Lines deeper_modules(const Distribution& package, const ExaminedEnvironment& examined) {
  const DeeperModule* deeper = deeper_module_of(package.name);
  if (deeper == nullptr || (deeper->needs_torch && examined.torch() == nullptr)) return {};
  const std::string path = replaced(std::string(deeper->module), ".", "/");
  const auto is_it = [&](const RecordedCode& file) {
    return file.path == path + ".py" || file.path == path + "/__init__.py";
  };
  return std::ranges::any_of(package.code, is_it) ? Lines{std::string(deeper->module)} : Lines{};
}

// A build that is meant for another machine's card may rightly fail on this one.
bool is_judged_for_own_gpus(const CheckContext& context) {
  const std::vector<Gpu>& own = context.machine.driver.gpus;
  return !own.empty() && std::ranges::all_of(own, [&](const Gpu& gpu) {
    return std::ranges::count(context.gpus, gpu.capability, &Gpu::capability) > 0;
  });
}

std::string gpu_step_of(const Framework& framework, const CheckContext& context) {
  const bool has_gpu = is_judged_for_own_gpus(context) && !framework.cuda.empty();
  return has_gpu || framework.profile->id == FrameworkId::torch_directml ? std::string(framework.profile->gpu_step)
                                                                         : "";
}

Explanation explanation_of(const ImportCheck& check, const ExaminedEnvironment& examined) {
  return explain_output(check.output, {check.exit_code == 0 ? 1 : check.exit_code},
                        [&](const std::string&, std::string_view module) {
                          return examined.distribution_with_module(module) != nullptr;
                        });
}

Message quote_of(const ImportCheck& check, const Explanation& explanation) {
  const std::string module = check.modules.front();
  if (check.has_hung) return tr("import {module} did not finish in time, and was stopped.", {{"module", module}});
  const Message error = explanation.error ? verbatim(shortened(explanation.error->title(), 300)) : tr("no message");
  return check.has_imported()
             ? tr("A test calculation on the GPU with {module} fails: {error}", {{"module", module}, {"error", error}})
             : tr("import {module} fails: {error}", {{"module", module}, {"error", error}});
}

Cause cause_of(const ImportCheck& check, const Explanation& explanation) {
  if (explanation.is_error_explained && !check.has_hung) return explanation.findings.front();
  Cause cause{{FindingId::import_failed,
               check.has_hung ? Severity::warning : Severity::error,
               check.has_imported() ? tr("{package} cannot use the GPU.", {{"package", check.package}})
                                    : tr("{package} cannot be imported.", {{"package", check.package}}),
               {Message()},
               {tr("nvpe does not know the cause of this error. Import the package yourself to see the whole "
                   "traceback, and compare the installed versions with those that the package requires.")}}};
  if (explanation.error && !explanation.error->is_programs_own && !explanation.error->raised_by.empty())
    cause.modules = {explanation.error->raised_by};
  return cause;
}

bool names(const Finding& finding, const std::string& package) {
  return std::ranges::find(finding.subjects.packages, package) != finding.subjects.packages.end();
}

void add_failure(const ImportCheck& check, const CheckContext& context, Findings& findings) {
  const Explanation explanation = explanation_of(check, context.examined);
  Cause cause = cause_of(check, explanation);
  const Message quote = quote_of(check, explanation);
  const std::vector<PackageRequest> guesses =
      check.has_imported() ? std::vector<PackageRequest>{} : guesses_for(cause, check.package, context.examined);
  std::vector<std::string> blamed{check.package};
  for (const std::string& module : cause.modules) {
    if (const Distribution* package = context.examined.distribution_with_module(module))
      blamed.push_back(package->name);
  }

  const auto is_of_that_package = [&](const Finding& finding) {
    const bool can_stop_an_import = finding.severity == Severity::error || finding.is_only_a_pin ||
                                    finding.id == FindingId::module_missing ||
                                    finding.id == FindingId::package_conflict;
    return can_stop_an_import && !finding.subjects.packages.empty() &&
           (finding.is_only_a_pin ? std::ranges::find(blamed, finding.subjects.packages.front()) != blamed.end() &&
                                        (cause.modules.size() < 2 || names(finding, blamed[1]))
                                  : names(finding, blamed.back()) && finding.failed_imports.empty());
  };
  auto known = std::ranges::find_if(findings, [&](const Finding& finding) {
    return (finding.id == cause.id && finding.summary == cause.summary) || predicts(finding, cause, context.examined);
  });
  if (known == findings.end()) known = std::ranges::find_if(findings, is_of_that_package);
  if (known == findings.end()) {
    std::vector<Cause> alone{std::move(cause)};
    confirm_causes(alone, context, {});
    known = findings.insert(findings.end(), alone.front());
    known->evidence.clear();
    known->subjects.packages = {blamed.back()};
    known->alternatives.clear();
    // It is installed only as a guess, which checks where the package may come from.
    for (Action& action : known->actions) {
      if (auto* change = std::get_if<ChangePackages>(&action)) change->is_for_repair = false;
    }
    add_once(known->subjects.packages, check.package);
  } else if (!check.has_hung) {
    known->severity = Severity::error;
  }
  known->evidence.insert(known->evidence.begin() + static_cast<std::ptrdiff_t>(known->failed_imports.size()), quote);
  known->failed_imports.push_back(check.package);
  for (const PackageRequest& guess : guesses) add_once(known->alternatives, guess);
}

// Such as matplotlib-inline, which IPython brings, and imports only where there is matplotlib.
bool is_idle_plug_in(const ImportCheck& check, const ExaminedEnvironment& examined) {
  const Distribution* package = examined.distribution(check.package);
  if (check.has_imported() || package == nullptr || examined.framework_in(*package) != nullptr) return false;
  const std::vector<const Distribution*> unrequired = examined.unrequired();
  const auto is_absent = [&](const Requirement& wanted) {
    return !wanted.is_conditional && examined.distribution(wanted.name) == nullptr;
  };
  if (std::ranges::find(unrequired, package) != unrequired.end() ||
      std::ranges::any_of(package->requirements, is_absent))
    return false;
  return cause_of(check, explanation_of(check, examined)).handler == Handler::missing_module;
}

CheckReport report_of(const ImportCheck& check) {
  return {verbatim("import " + check.modules.front()), check.has_passed() ? CheckResult::pass : CheckResult::fail,
          check.has_passed() && !check.gpu_step.empty() ? tr("A test calculation on the GPU also passed.") : Message(),
          true};
}

void run_check(Runner& runner, Program python, const CheckContext& context, ImportCheck& check) {
  constexpr std::size_t kMostOutput = 256 << 10;
  add_all(python.arguments, check.arguments(context.examined.python));
  // The driver may first have to compile the framework's kernels.
  python.time_limit = std::chrono::seconds(check.gpu_step.empty() ? 120 : 300);
  const auto keep = [&](std::string_view piece) {
    check.output += piece;
    if (check.output.size() > 2 * kMostOutput) check.output.erase(kMostOutput / 2, kMostOutput);
  };
  const EndedProgram ended = runner.run(python, keep, {});
  if (ended.how == EndedProgram::How::interrupted) throw Interrupted();
  check.exit_code = ended.exit_code;
  check.has_hung = ended.how == EndedProgram::How::out_of_time;
}

// Each framework's Python may take gigabytes of commit, and a failure for lack of it would be nvpe's own doing.
unsigned how_many_at_once(const MachineFacts& machine) {
  constexpr std::uint64_t kRoomForEach = 6ULL << 30;
  const std::optional<Commit>& commit = machine.commit;
  const std::uint64_t room =
      commit && commit->limit > commit->in_use ? (commit->limit - commit->in_use) / kRoomForEach : 1;
  return static_cast<unsigned>(std::clamp<std::uint64_t>(std::min<std::uint64_t>(room, machine.processors), 1, 4));
}

}  // namespace

void run_import_checks(Runner& runner, const Program& python, const CheckContext& context, ImportChecks& checks,
                       const std::function<void(const Message&)>& on_progress) {
  std::atomic<std::size_t> next = 0;
  std::mutex showing;
  const auto work = [&] {
    for (std::size_t index = next++; index < checks.size(); index = next++) {
      {
        const std::scoped_lock lock(showing);
        on_progress(tr("Importing {module} ({number} of {count})...",
                       {{"module", checks[index].modules.front()}, {"number", index + 1}, {"count", checks.size()}}));
      }
      run_check(runner, python, context, checks[index]);
    }
  };
  std::vector<std::future<void>> others;
  for (unsigned count = how_many_at_once(context.machine); count > 1; --count)
    others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& other : others) other.get();
}

bool ImportCheck::has_imported() const { return contains(output, "\nnvpe: imported"); }

bool ImportCheck::has_passed() const {
  return gpu_step.empty() ? has_imported() : contains(output, "\nnvpe: used the GPU");
}

std::vector<std::string> ImportCheck::arguments(const Python& python) const {
  // -B, so that looking changes nothing.
  Lines words{"-B", "-u", "-X", "faulthandler", "-c", kProbeScript, gpu_step.empty() ? "-" : gpu_step};
  if (python.is_embedded) words.insert(words.begin(), "-s");
  add_all(words, modules);
  return words;
}

ImportChecks import_checks_for(const CheckContext& context, const Findings& findings,
                               const std::set<std::string>& also) {
  const ExaminedEnvironment& examined = context.examined;
  std::set<std::string> wanted = also;
  for (const Finding& finding : findings) {
    if (finding.is_problem()) wanted.insert(finding.subjects.packages.begin(), finding.subjects.packages.end());
  }
  for (const Distribution* package : examined.unrequired()) wanted.insert(package->name);
  wanted.erase(std::string(kPip));

  ImportChecks checks;
  for (const Framework& framework : examined.frameworks) {
    const Distribution* package = examined.distribution_of(framework);
    const std::string name = package != nullptr ? package->name : std::string(framework.profile->name);
    const bool is_only_a_part = name_of(framework.folder) != framework.profile->modules.front() &&
                                !has_module(context.disk, examined.python, framework.profile->modules.front());
    checks.push_back({name,
                      {std::string(is_only_a_part ? name_of(framework.folder) : framework.profile->modules.front())},
                      gpu_step_of(framework, context)});
    wanted.erase(name);
  }
  for (const std::string& name : wanted) {
    const Distribution* package = examined.distribution(name);
    if (package == nullptr || package->modules.empty()) continue;
    checks.push_back({name, package->modules});
    add_all(checks.back().modules, deeper_modules(*package, examined));
  }
  return checks;
}

void add_results_of(const ImportChecks& checks, const CheckContext& context, Diagnosis& diagnosis) {
  for (const ImportCheck& check : checks) {
    if (is_idle_plug_in(check, context.examined)) {
      diagnosis.checks.push_back(
          {verbatim("import " + check.modules.front()), CheckResult::not_checked,
           tr("{package} was not imported, because it needs an optional module that is not installed.",
              {{"package", check.package}})});
      continue;
    }
    diagnosis.checks.push_back(report_of(check));
    if (!check.has_passed()) add_failure(check, context, diagnosis.findings);
  }
  for (Finding& finding : diagnosis.findings) {
    const auto is_its_check = [&](const ImportCheck& check) {
      return check.package == finding.subjects.packages.front() && check.has_imported();
    };
    if (!finding.is_only_a_pin || !finding.failed_imports.empty() || std::ranges::none_of(checks, is_its_check))
      continue;
    finding.severity = Severity::info;
    finding.evidence.push_back(
        tr("{package} can still be imported.", {{"package", finding.subjects.packages.front()}}));
  }
  // What was seen to fail comes before what was only predicted.
  std::ranges::stable_sort(diagnosis.findings, {}, [](const Finding& finding) {
    return std::pair(display_rank(finding.severity), finding.failed_imports.empty());
  });
}

}  // namespace nvpe
