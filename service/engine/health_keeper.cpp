#include "service/engine/health_keeper.h"

#include <algorithm>
#include <iterator>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/replacement.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr auto kFreshFor = std::chrono::days(2);
// After an install, or after the machine was off, the task needs this long to start and finish.
constexpr auto kTimeToCatchUp = std::chrono::hours(2);
// The clock also runs while the machine sleeps, when the task cannot.
constexpr std::chrono::minutes kLongestTick(10);
constexpr std::size_t kLargestResult = 16 << 20;
constexpr std::string_view kOverdueFile = "state/overdue-minutes.txt";

bool is_failure_of_the_check(const HealthProblem& problem) {
  return problem.is_error && problem.is(HealthId::not_checked) && problem.environment.empty();
}

HealthProblem driver_not_checked() {
  return {.id = std::string(enum_name(HealthId::not_checked)),
          .summary = tr("The state of the NVIDIA driver is unknown, because it may still be starting.").english(),
          .fix = tr("Check again in five minutes.").english(),
          .is_error = false};
}

AnnouncedProblems::value_type identity_of(const HealthProblem& problem) { return {problem.id, problem.environment}; }

EventId event_for(const HealthProblem& problem) {
  const bool is_machines = problem.environment.empty() || problem.is(HealthId::driver_too_old);
  return is_machines ? EventId::machine_problem : EventId::environment_problem;
}

}  // namespace

HealthKeeper::HealthKeeper(Disk& own_disk, const std::string& data_folder, SavedState& saved, Reporter& reporter,
                           AudienceOf audience_of)
    : disk_(own_disk),
      path_(join_path(data_folder, kDailyResultFile)),
      overdue_path_(join_path(data_folder, kOverdueFile)),
      saved_(saved),
      reporter_(reporter),
      audience_of_(std::move(audience_of)),
      overdue_time_(leading_number(peek_text(disk_, overdue_path_)).value_or(0)),
      announced_(saved.announced()) {}

void HealthKeeper::read_daily_result() {
  if (auto result = parse_daily_result(peek_text(disk_, path_, kLargestResult))) result_ = std::move(result);
}

void HealthKeeper::update(MachineState machine, bool is_driver_starting, Time now, std::chrono::sys_seconds date) {
  const bool awaits_driver = is_driver_starting && driver_problem(machine.cards, machine.answering_gpus) &&
                             !announced_.contains({std::string(enum_name(HealthId::driver_not_working)), ""});
  if (awaits_driver) machine.cards.clear();
  const HealthProblems seen_now = machine_problems(machine);
  const DailyResult result = result_.value_or(DailyResult{});
  machine.driver_reset_days = result.driver_reset_days;
  // What a stale result found is no longer shown, but has not been seen to end either.
  HealthProblems standing = machine_problems(machine);
  add_all(standing, result.problems);

  health_ = {.problems = standing,
             .shared_environments = {result.shared_environments.begin(), result.shared_environments.end()}};
  if (result_) health_.checked = result.time;
  if (result_ && std::chrono::abs(date - result.time) <= kFreshFor) {
    overdue_counted_until_.reset();
    remember_overdue_time({});
  } else {
    HealthProblem overdue = overdue_check(now);
    if (overdue.is_error) standing.push_back(overdue);
    overdue.is_error =
        overdue.is_error || std::ranges::count(standing, true, &HealthProblem::is_error) > std::ssize(seen_now);
    health_.problems = seen_now;
    std::ranges::copy_if(result.problems, std::back_inserter(health_.problems), is_failure_of_the_check);
    health_.problems.push_back(std::move(overdue));
  }
  if (awaits_driver) health_.problems.insert(health_.problems.begin(), driver_not_checked());
  announce(standing, machine);
}

HealthProblem HealthKeeper::overdue_check(Time now) {
  const Time counted_until = overdue_counted_until_.value_or(now);
  const auto passed = std::chrono::floor<std::chrono::minutes>(now - counted_until);
  overdue_counted_until_ = counted_until + passed;
  remember_overdue_time(std::min<std::chrono::minutes>(overdue_time_ + std::min(passed, kLongestTick), kTimeToCatchUp));
  const std::string id(enum_name(HealthId::not_checked));
  const Message summary =
      result_ ? tr("The health of the shared environments is unknown, because the last daily check is too old.")
              : tr("The health of the shared environments is unknown, because the daily check has not run yet.");
  return {.id = id,
          .summary = summary.english(),
          .detail = result_ ? iso_day(result_->time) : "",
          .fix = tr("Start the check from an elevated prompt:").english(),
          .command = command_to_check_again(),
          .is_error = overdue_time_ >= kTimeToCatchUp || announced_.contains({id, ""})};
}

// A machine that is on only for a lesson at a time would otherwise never run out of time to catch up.
void HealthKeeper::remember_overdue_time(std::chrono::minutes time) {
  if (time == overdue_time_) return;
  overdue_time_ = time;
  try {
    replace_file(disk_, overdue_path_, formatted("{}\n", time.count()));
  } catch (const IoError&) {
    return;  // the time still counts until the service stops
  }
}

// A problem that is no longer listed has ended only if something looked for it.
bool HealthKeeper::was_checked(const AnnouncedProblems::value_type& identity, const MachineState& machine) const {
  const HealthProblem problem{.id = identity.first, .summary = {}, .environment = identity.second};
  if (problem.environment.empty()) {
    if (problem.is(HealthId::page_file_too_small)) return machine.page_file.has_value();
    return !problem.is(HealthId::driver_not_working) || !machine.is_device_list_unreadable ||
           machine.answering_gpus > 0;
  }
  const auto hides_it = [&](const HealthProblem& gap) {
    return is_failure_of_the_check(gap) || (gap.is(HealthId::not_checked) && gap.environment == problem.environment);
  };
  return result_ && std::ranges::none_of(result_->problems, hides_it);
}

void HealthKeeper::announce(const HealthProblems& standing, const MachineState& machine) {
  const auto raise = [&](EventId event, const AnnouncedProblems::value_type& identity, const std::string& message,
                         const std::string& public_message) {
    const auto& [id, environment] = identity;
    reporter_.emit({event,
                    message,
                    environment.empty() ? Audience::everyone() : audience_of_(environment),
                    {.environment = environment, .reason = id},
                    public_message});
  };
  AnnouncedProblems current;
  for (const HealthProblem& problem : standing) {
    if (!problem.is_error) continue;
    if (!current.insert(identity_of(problem)).second || announced_.contains(identity_of(problem))) continue;
    raise(event_for(problem), identity_of(problem),
          formatted("{} {}", problem.description().english(), problem.advice().english()),
          formatted("A shared environment in a private folder has the problem {}.", problem.id));
  }
  for (const auto& identity : announced_) {
    const auto& [id, environment] = identity;
    if (!was_checked(identity, machine)) current.insert(identity);
    if (current.contains(identity)) continue;
    const std::string message = formatted("The problem {} is no longer found", id);
    raise(EventId::problem_resolved, identity,
          formatted("{}{}{}.", message, environment.empty() ? "" : " in ", environment),
          message + " in a private folder.");
  }
  announced_ = std::move(current);
  saved_.remember(announced_);
}

}  // namespace nvpe
