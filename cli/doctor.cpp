// `nvpectl doctor`: the verdict, its cause and one next step.
#include <algorithm>

#include "cli/commands.h"
#include "cli/output/answer.h"
#include "cli/output/diagnosis_json.h"
#include "cli/output/output.h"
#include "client/examination.h"
#include "client/importer.h"
#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "protocol/json.h"
#include "protocol/replies.h"

namespace nvpe::cli {
namespace {

void tell_what_is_there(const Answer& answer, const CheckContext& context) {
  const ExaminedEnvironment& examined = context.examined;
  std::vector<std::string> parts{examined.python.version.empty() ? tr("an unknown Python")
                                                                 : "Python " + examined.python.version};
  for (const Framework& framework : examined.frameworks) parts.push_back(framework.description());
  for (const Gpu& gpu : context.gpus)
    parts.push_back(formatted("{} ({})", tr_if_known(gpu.name).text(), capability_text(gpu.capability)));
  if (context.gpus.empty()) parts.push_back(tr("no NVIDIA GPU"));
  if (!context.machine.driver.version.empty())
    parts.push_back(tr("driver {version}", {{"version", context.machine.driver.version}}));
  answer.say(verbatim(formatted("{} ({}): {}", examined.environment.path,
                                kEnvironmentKinds.name(examined.environment.kind), joined(parts, tr("; ").text()))));
}

void tell_verdict(const Answer& answer, const Diagnosis& diagnosis, bool has_imported) {
  const auto is_error = [](const Finding& finding) { return finding.severity == Severity::error; };
  if (std::ranges::any_of(diagnosis.findings, is_error))
    return answer.say(tr("Something in this environment will fail."), Tone::bad);
  if (diagnosis.has_fault())
    return answer.say(tr("Something in this environment may fail, or be slow."), Tone::warning);
  if (!diagnosis.is_complete) return answer.say(tr("This environment could not be checked in full."), Tone::warning);
  answer.say(has_imported ? tr("No problems found, in its files or on import.") : tr("No problems found in its files."),
             Tone::good);
}

void tell_checks(const Answer& answer, const Diagnosis& diagnosis, bool is_verbose) {
  std::vector<std::vector<std::string>> rows;
  std::vector<std::string> not_made;
  std::size_t passed = 0;
  std::size_t imported = 0;
  for (const CheckReport& check : diagnosis.checks) {
    const std::string result = check.result == CheckResult::pass   ? tr("yes")
                               : check.result == CheckResult::fail ? tr("NO")
                                                                   : tr("not checked");
    rows.push_back(
        {tr("{question}?", {{"question", check.title}}),
         check.detail.empty() ? result : tr("{subject}: {detail}", {{"subject", result}, {"detail", check.detail}})});
    if (check.result == CheckResult::pass) ++(check.is_import ? imported : passed);
    if (check.result == CheckResult::not_checked) not_made.push_back(check.detail);
  }
  answer.say();
  if (is_verbose) return print_table(rows);
  answer.say(imported > 0 ? tr_count("{checks} checks and {count} import passed. --verbose lists them.",
                                     "{checks} checks and {count} imports passed. --verbose lists them.", imported,
                                     {{"checks", passed}})
                          : tr("{count} checks passed. --verbose lists them.", {{"count", passed}}),
             Tone::faint);
  not_made.erase(std::ranges::unique(not_made).begin(), not_made.end());
  if (!not_made.empty())
    answer.say(tr("Not checked: {reasons}.", {{"reasons", joined(not_made, tr("; ").text())}}), Tone::faint);
}

void tell(const CheckContext& context, const Diagnosis& diagnosis, const DoctorOptions& options, bool has_imported) {
  const Answer answer(platform::Stream::output, options.verbose);
  tell_what_is_there(answer, context);
  tell_verdict(answer, diagnosis, has_imported);
  Findings findings = diagnosis.findings;
  const auto can_be_repaired = [](const Finding& finding) { return finding.is_fault() && !finding.remedies.empty(); };
  if (!findings.empty() && can_be_repaired(findings.front()) && context.machine.is_windows &&
      !context.examined.manager.has_lock_file()) {
    std::vector<std::string>& fix = findings.front().fix;
    fix.insert(fix.begin(), {formatted("nvpectl repair {}", as_argument(context.examined.environment.path)),
                             tr("That checks its cure, and can be undone. Or by hand:")});
  }
  if (diagnosis.has_fault() || options.verbose) {
    answer.tell_all(findings);
  } else {
    for (std::size_t i = 0; i < std::min<std::size_t>(findings.size(), 3); ++i) answer.mention(findings[i]);
  }
  tell_checks(answer, diagnosis, options.verbose);
}

Json diagnosis_json(const CheckContext& context, const Diagnosis& diagnosis, const std::vector<std::string>& fixed) {
  const ExaminedEnvironment& examined = context.examined;
  return {{"environment", examined.environment.path},
          {"python", or_null(examined.python.version)},
          {"frameworks", frameworks_json(builds_of(examined.frameworks))},
          {"torch", or_null(examined.torch() != nullptr ? examined.torch()->version : "")},
          {"gpus", json_of(context.gpus)},
          {"driver", or_null(context.machine.driver.version)},
          {"fixed", fixed},
          {"checks", checks_json(diagnosis.checks)},
          {"findings", findings_json(diagnosis.findings)}};
}

}  // namespace

Exit run_doctor(const DoctorOptions& options) {
  Examination examination({options.data_dir, options.environment, options.gpu, options.workers, options.fix});
  if (options.run) require_right_to_run(examination.context());
  const std::vector<std::string> fixed = options.fix ? examination.apply_fixes() : std::vector<std::string>{};
  Diagnosis diagnosis = examination.diagnose();
  const CheckContext context = examination.context();
  if (options.run) {
    ImportTrials trials = trials_for(context, diagnosis.findings);
    run_trials(context, trials);
    add_outcome_of(trials, context, diagnosis);
  } else if (!context.examined.python.program.empty()) {
    diagnosis.checks.push_back(
        {tr("Packages can be imported"), CheckResult::not_checked, tr("nothing was imported, which --run does")});
  }
  if (options.workers && !context.machine.commit)
    warn(tr("--workers needs the Windows machine's memory, which cannot be seen from here."));

  if (options.json) {
    print_json(diagnosis_json(context, diagnosis, fixed));
  } else {
    for (const std::string& line : fixed) say(line);
    if (options.fix && fixed.empty()) say(tr("There was nothing that --fix can mend."));
    tell(context, diagnosis, options, options.run);
  }
  return diagnosis.is_well() ? Exit::ok : Exit::needs_attention;
}

}  // namespace nvpe::cli
