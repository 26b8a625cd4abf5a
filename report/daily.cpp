#include "report/daily.h"

#include <algorithm>
#include <iterator>

#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "protocol/json.h"
#include "report/saved_report.h"

namespace nvpe {
namespace {

DailyResult daily_result_of(const MachineHealth& machine, std::chrono::sys_seconds now) {
  DailyResult result{now, machine.description.driver_reset_days.value_or(0), machine.environment_problems()};
  add_all(result.problems, machine.all_warnings());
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

bool is_unsaved_report(const HealthProblem& problem) { return problem.is(HealthId::report_not_saved); }

HealthProblem incomplete_check(ServiceGap gap) {
  const auto problem = [](const Message& summary, const Message& fix) -> HealthProblem {
    return {std::string(enum_name(HealthId::not_checked)), summary.english(), "", fix.english(),
            command_to_check_again()};
  };
  switch (gap) {
    case ServiceGap::paused:
      return problem(tr("The daily check may have missed environments, because the service was paused."),
                     tr("In an elevated prompt, run nvpectl resume, and then:"));
    case ServiceGap::not_covering:
      return problem(tr("The daily check may have missed environments, because the service had no valid settings or "
                        "could not read a root."),
                     tr("Once that is fixed, start the check from an elevated prompt:"));
    case ServiceGap::scanning: break;
  }
  return problem(tr("The daily check may have missed environments, because the scan had not ended."),
                 tr("Start the check from an elevated prompt:"));
}

// What was found before still stands, and keeps its time.
DailyResult after_failure(const DailyRun& run, const Message& reason) {
  DailyResult result = run.previous.value_or(DailyResult{run.now});
  std::erase_if(result.problems,
                [](const HealthProblem& problem) { return problem.is_error && problem.environment.empty(); });
  result.problems.insert(
      result.problems.begin(),
      {std::string(enum_name(HealthId::not_checked)), tr("The last daily check failed.").english(), reason.english(),
       tr("Start the check from an elevated prompt:").english(), command_to_check_again()});
  return result;
}

bool deliver_with_retries(const DailyRun& run, const std::string& text) {
  for (int failures = 1;; ++failures) {
    try {
      return run.deliver(text);
    } catch (const std::runtime_error&) {
      if (!run.wait_to_retry || !run.wait_to_retry(failures)) throw;
    }
  }
}

}  // namespace

std::optional<ServiceGap> gap_in(const Status& status) {
  if (status.paused) return ServiceGap::paused;
  if (status.scanning) return ServiceGap::scanning;
  const bool has_no_settings = !status.discover && status.roots.empty() && !status.problems.empty();
  const bool lacks_a_root =
      std::ranges::any_of(status.roots, [](const RootStatus& root) { return root.problem.has_value(); });
  return has_no_settings || lacks_a_root ? std::optional(ServiceGap::not_covering) : std::nullopt;
}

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
    outcome.has_report = true;
    outcome.result = daily_result_of(machine, run.now);
  }

  if (!outcome.has_report) {
    outcome.result = after_failure(run, joined(outcome.verdict.unchecked, verbatim(" ")));
  } else if (run.gap) {
    const HealthProblem gap = incomplete_check(*run.gap);
    outcome.verdict.unchecked.push_back(gap.description());
    outcome.result.problems.push_back(gap);
  }
  try {
    if (!deliver_with_retries(run, text) && run.previous)
      std::ranges::copy_if(run.previous->problems, std::back_inserter(outcome.result.problems), is_unsaved_report);
  } catch (const std::runtime_error& error) {
    const HealthProblem problem = unsaved_report(error);
    outcome.verdict.problems.push_back(problem.description());
    outcome.result.problems.push_back(problem);
  }
  return outcome;
}

}  // namespace nvpe
