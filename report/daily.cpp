#include "report/daily.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "protocol/json.h"
#include "report/saved_report.h"

namespace nvpe {
namespace {

DailyResult daily_result_of(const MachineHealth& machine, std::chrono::sys_seconds now) {
  DailyResult result{now, machine.description.driver_reset_days.value_or(0), machine.environment_problems()};
  for (const EnvironmentHealth& environment : machine.environments) {
    if (environment.ownership.is_shared) result.shared_environments.push_back(environment.path);
  }
  return result;
}

Message why_no_report(const EndedProgram& ended, const Message& flaw) {
  if (ended.how == EndedProgram::How::interrupted) throw Interrupted();
  if (ended.how == EndedProgram::How::out_of_time) return tr("the time limit was reached");
  return tr("nvpectl report exited with {code}, and its output is unusable: {reason}",
            {{"code", formatted("{:#x}", ended.exit_code)}, {"reason", flaw}});
}

HealthProblem unsaved_report(const std::exception& error) {
  return {std::string(enum_name(HealthId::report_not_saved)),
          tr("The daily report could not be saved to report_to.").english(), error.what(),
          tr("Make sure that the machine's account can write there. Then run this in an elevated prompt:").english(),
          command_to_check_again()};
}

}  // namespace

DailyOutcome check_daily(Runner& runner, const DailyRun& run) {
  std::string text;
  const auto take = [&](std::string_view piece) {
    if (text.size() <= kLargestReport) text += piece;
  };
  const EndedProgram ended = runner.run(run.report, take, [](std::string_view /*reasons*/) {});
  const std::variant<MachineHealth, Message> parsed = parse_saved_report(text, "", std::nullopt);

  DailyOutcome outcome;
  if (const Message* flaw = std::get_if<Message>(&parsed)) {
    const Message reason = why_no_report(ended, *flaw);
    outcome.verdict.unchecked.push_back(tr("The report failed: {reason}.", {{"reason", reason}}));
    text = json_text(with_schema(
        {{"error", "failed"}, {"message", reason.english()}, {"host", run.host}, {"time", iso_time(run.now)}}));
  } else if (const auto& machine = std::get<MachineHealth>(parsed); machine.has_failed) {
    outcome.verdict = {.unchecked = machine.problems, .is_service_unreachable = machine.is_service_down};
  } else {
    outcome.result = daily_result_of(machine, run.now);
  }
  try {
    run.deliver(text);
  } catch (const std::runtime_error& error) {
    const HealthProblem problem = unsaved_report(error);
    outcome.verdict.problems.push_back(problem.description());
    if (outcome.result) outcome.result->problems.push_back(problem);
  }
  return outcome;
}

}  // namespace nvpe
