// `nvpectl doctor`: the verdict, its cause and one next step.
#include <algorithm>

#include "cli/commands.h"
#include "cli/doctor_fleet.h"
#include "cli/output/answer.h"
#include "cli/output/output.h"
#include "client/examination.h"
#include "client/importer.h"
#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "core/security/folder_writers.h"
#include "diagnose/diagnosis_json.h"
#include "diagnose/doctor/advice.h"
#include "platform/files.h"
#include "protocol/json.h"
#include "protocol/replies.h"

namespace nvpe::cli {
namespace {

void print_heading(const Answer& answer, const CheckContext& context) {
  const ExaminedEnvironment& examined = context.examined;
  Messages parts{examined.python.version.empty() ? tr("an unknown Python")
                                                 : verbatim("Python " + examined.python.version)};
  for (const Framework& framework : examined.frameworks) parts.push_back(framework.description());
  for (const Gpu& gpu : context.gpus)
    parts.push_back(
        joined(Messages{tr_if_known(gpu.name), verbatim(formatted(" ({})", capability_text(gpu.capability)))}, {}));
  if (context.gpus.empty()) parts.push_back(tr("no NVIDIA GPU"));
  if (!context.machine.driver.version.empty())
    parts.push_back(tr("driver {version}", {{"version", context.machine.driver.version}}));
  answer.say(tr("{subject}: {detail}", {{"subject", formatted("{} ({})", examined.environment.path,
                                                              kEnvironmentKinds.name(examined.environment.kind))},
                                        {"detail", joined(parts, tr("; "))}}));
}

void print_verdict(const Answer& answer, const Diagnosis& diagnosis, bool has_imported) {
  switch (diagnosis.verdict().result()) {
    case Verdict::Result::healthy:
      return answer.say(has_imported
                            ? tr("No problems found in the environment's files, and its packages can be imported.")
                            : tr("No problems found in the environment's files."),
                        Tone::good);
    case Verdict::Result::incomplete:
      return answer.say(tr("This environment could not be checked in full."), Tone::warning);
    case Verdict::Result::has_problems: break;
  }
  if (diagnosis.findings.front().severity == Severity::error)
    return answer.say(tr("Something in this environment will fail."), Tone::bad);
  answer.say(tr("Something in this environment may fail, or be slow."), Tone::warning);
}

void print_all_checks(const Diagnosis& diagnosis) {
  Table rows;
  for (const CheckReport& check : diagnosis.checks) {
    const Message result = check.result == CheckResult::pass   ? tr("passed")
                           : check.result == CheckResult::fail ? tr("FAILED")
                                                               : tr("not checked");
    rows.push_back({check.title, result, check.detail});
  }
  print_table(rows);
}

void print_summary_of_checks(const Answer& answer, const Diagnosis& diagnosis) {
  std::size_t passed = 0;
  std::size_t imported = 0;
  Messages not_checked;
  for (const CheckReport& check : diagnosis.checks) {
    if (check.result == CheckResult::pass) ++(check.is_import ? imported : passed);
    if (check.result == CheckResult::not_checked) add_once(not_checked, check.detail);
  }
  answer.say(imported > 0 ? tr_count("{checks} checks and {count} import passed. --verbose lists them.",
                                     "{checks} checks and {count} imports passed. --verbose lists them.", imported,
                                     {{"checks", passed}})
                          : tr_count("{count} check passed. --verbose lists it.",
                                     "{count} checks passed. --verbose lists them.", passed),
             Tone::faint);
  if (not_checked.empty()) return;
  answer.say(tr("Not checked:"), Tone::faint);
  for (const Message& sentence : not_checked) answer.list_item(sentence, Tone::faint);
}

void print_diagnosis(const CheckContext& context, const Diagnosis& diagnosis, const DoctorOptions& options) {
  const Answer answer(platform::Stream::output, options.verbose);
  print_heading(answer, context);
  print_verdict(answer, diagnosis, options.run);
  Findings findings = diagnosis.findings;
  // Notes wait for --verbose, unless the user asked how many workers fit.
  std::erase_if(findings, [&](const Finding& finding) {
    return !finding.is_problem() && !options.verbose && !(options.workers && finding.id == FindingId::commit_limit);
  });
  if (options.workers) {
    std::ranges::stable_partition(findings, [](const Finding& finding) {
      return finding.severity == Severity::error || (finding.id == FindingId::commit_limit && finding.is_problem());
    });
  }
  if (!findings.empty() && context.machine.is_windows && !context.examined.manager.has_lock_file()) {
    const std::string& environment = context.examined.environment.path;
    recommend_next_step(findings.front(), environment, writers_of(*platform::caller_disks(), environment),
                        options.gpu ? std::optional(options.gpu->capability) : std::nullopt);
  }
  answer.print_findings(findings);
  answer.say();
  if (options.verbose) {
    print_all_checks(diagnosis);
  } else {
    print_summary_of_checks(answer, diagnosis);
  }
  if (!diagnosis.has_problem() && context.machine.is_windows && !context.examined.python.program.empty())
    answer.say_under({}, {advice_to_try_the_program(context.examined.environment.path)});
}

Json diagnosis_json(const CheckContext& context, const Diagnosis& diagnosis, const Messages& fixed) {
  const ExaminedEnvironment& examined = context.examined;
  return {{"environment", examined.environment.path},
          {"python", or_null(examined.python.version)},
          {"frameworks", frameworks_json(builds_of(examined.frameworks))},
          {"torch", or_null(examined.torch() != nullptr ? examined.torch()->version : "")},
          {"gpus", json_of(context.gpus)},
          {"driver", or_null(context.machine.driver.version)},
          {"fixed", texts_of(fixed)},
          {"checks", checks_json(diagnosis.checks)},
          {"findings", findings_json(diagnosis.findings)}};
}

}  // namespace

Exit run_doctor(const DoctorOptions& options) {
  ExaminationOptions wanted{options.data_dir, options.environment, options.gpu, options.workers, options.fix};
  wanted.uses_machines_path = options.fleet.has_value();
  Examination examination(std::move(wanted));
  if (options.fleet) return run_doctor_for_fleet(examination, options);
  if (options.run) require_right_to_run(examination.context());
  const Messages fixed = options.fix ? examination.apply_fixes() : Messages{};
  Diagnosis diagnosis = examination.diagnose();
  const CheckContext context = examination.context();
  add_unfinished_setup(context, diagnosis);
  if (options.run) {
    ImportChecks imports = import_checks_for(context, diagnosis.findings);
    platform::SystemRunner runner;
    import_packages(runner, context, imports);
    add_results_of(imports, context, diagnosis);
  } else if (!context.examined.python.program.empty()) {
    diagnosis.checks.push_back({tr("Packages can be imported"), CheckResult::not_checked,
                                tr("No package was imported. To import them too, add --run.")});
  }
  if (options.workers && !context.machine.commit)
    warn(tr("--workers needs to read the Windows machine's memory, so it has no effect here."));

  if (options.json) {
    print_json(diagnosis_json(context, diagnosis, fixed));
  } else {
    for (const Message& line : fixed) say(line);
    if (options.fix && fixed.empty()) say(tr("There was nothing for --fix to do."));
    print_diagnosis(context, diagnosis, options);
  }
  return exit_code_for(diagnosis.verdict());
}

}  // namespace nvpe::cli
