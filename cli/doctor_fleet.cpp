#include "cli/doctor_fleet.h"

#include "cli/output/answer.h"
#include "cli/output/output.h"
#include "client/local_report.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "diagnose/doctor/advice.h"
#include "platform/files.h"
#include "report/fleet_fit.h"

namespace nvpe::cli {
namespace {

struct ResultLabel {
  Translatable text;
  Tone tone;
};

constexpr NameTable<FleetResult, 4, ResultLabel> kResultLabels{
    {{{FleetResult::fails, {tr_later("Fails: {machines}"), Tone::bad}},
      {FleetResult::unknown, {tr_later("Unknown: {machines}"), Tone::warning}},
      {FleetResult::compiles_first, {tr_later("Runs, after compiling for minutes: {machines}"), Tone::warning}},
      {FleetResult::runs, {tr_later("Runs: {machines}"), Tone::good}}}}};

Message some_hosts(const std::vector<std::string>& hosts, const DoctorOptions& options) {
  return some_of(hosts, options.verbose ? hosts.size() : 8);
}

void print_kind(const Answer& answer, const MachineKind& kind, const DoctorOptions& options) {
  Messages parts{tr_count("{count} machine", "{count} machines", kind.hosts.size())};
  if (kind.gpu) parts.push_back(describe(*kind.gpu));
  if (!kind.driver.version.empty()) parts.push_back(tr("driver {version}", {{"version", kind.driver.version}}));
  const ResultLabel label = kResultLabels.name(kind.result);
  answer.say();
  answer.say(tr(label.text, {{"machines", joined(parts, tr("; "))}}), label.tone);
  answer.say_under(tr("Machines"), {some_hosts(kind.hosts, options)});
  if (!kind.reasons.empty()) answer.say_under(tr("Evidence"), kind.reasons);
  if (!kind.fix.empty()) answer.say_under(tr("Next"), kind.fix);
}

void print_builds(const Answer& answer, const std::vector<BuildForCards>& builds, const DoctorOptions& options) {
  if (builds.size() > 1) {
    answer.say();
    answer.say(tr("No single torch build serves all these cards. Each build needs an environment of its own."));
    answer.say(
        tr("Put each environment only on the machines that it serves. On the others, add it to the setting exclude, or "
           "status will report it as broken."));
  }
  for (const BuildForCards& build : builds) {
    answer.say();
    answer.say(tr("{build} serves {cards}.", {{"build", build.build}, {"cards", some_of(build.gpus, 20)}}));
    Messages steps;
    if (!build.environment.empty()) answer.say_under({}, {tr("{path} has that build.", {{"path", build.environment}})});
    if (build.is_new_environment) steps.push_back(tr("Run this in the folder that has the course's requirements:"));
    if (!build.command.empty()) steps.push_back(build.command);
    if (!build.needing_driver.empty()) {
      steps.push_back(tr("That build needs a newer NVIDIA driver on {hosts}.",
                         {{"hosts", some_hosts(build.needing_driver, options)}}));
    }
    if (!steps.empty()) answer.say_under(tr("Next"), steps);
  }
}

}  // namespace

Exit run_doctor_for_fleet(Examination& examination, const DoctorOptions& options) {
  const Fleet fleet = read_saved_reports({options.fleet.value()}, std::nullopt);
  require_reports(fleet);
  const CheckContext context = examination.context();
  const std::optional<Writers> writers = context.machine.is_windows
                                             ? writers_of(*platform::caller_disks(), context.examined.environment.path)
                                             : std::nullopt;
  const FleetFit fit = judge_for_fleet(context, fleet, writers,
                                       [&](const CheckContext& reading) { return examination.diagnose(reading); });
  Verdict verdict = fit.verdict();
  for (const UnusedFile& file : fleet.skipped) verdict.unchecked.push_back(file.reason);

  const ExaminedEnvironment& examined = context.examined;
  if (options.json) {
    print_json({{"environment", examined.environment.path},
                {"python", or_null(examined.python.version)},
                {"frameworks", frameworks_json(builds_of(examined.frameworks))},
                {"fleet", machine_kinds_json(fit)},
                {"builds", fleet_builds_json(fit)},
                {"findings", findings_json(fit.findings)}});
    return exit_code_for(verdict);
  }
  const Answer answer(platform::Stream::output, options.verbose);
  answer.say(tr_count("{environment} on {count} machine, judged by its files and the saved reports:",
                      "{environment} on {count} machines, judged by its files and the saved reports:",
                      fleet.machines.size(), {{"environment", examined.environment.path}}));
  for (const MachineKind& kind : fit.kinds) print_kind(answer, kind, options);
  print_builds(answer, fit.builds, options);
  answer.print_findings(fit.findings);
  return exit_code_for(verdict);
}

}  // namespace nvpe::cli
