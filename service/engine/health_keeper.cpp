#include "service/engine/health_keeper.h"

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr auto kFreshFor = std::chrono::days(2);
// After an install, or after the machine was off, the task needs this long to start and finish.
constexpr auto kTimeToCatchUp = std::chrono::hours(2);
constexpr std::size_t kLargestResult = 16 << 20;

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
      saved_(saved),
      reporter_(reporter),
      audience_of_(std::move(audience_of)),
      announced_(saved.announced()) {}

void HealthKeeper::read_daily_result() {
  if (auto result = parse_daily_result(peek_text(disk_, path_, kLargestResult))) result_ = std::move(result);
}

void HealthKeeper::update(MachineState machine, bool is_driver_starting, Time now, std::chrono::sys_seconds date) {
  if (is_driver_starting && !announced_.contains({std::string(enum_name(HealthId::driver_not_working)), ""}))
    machine.cards.clear();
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
    overdue_since_.reset();
  } else {
    HealthProblem overdue = overdue_check(now);
    if (overdue.is_error) standing.push_back(overdue);
    overdue.is_error = overdue.is_error || standing.size() > seen_now.size();
    health_.problems = seen_now;
    health_.problems.push_back(std::move(overdue));
  }
  announce(standing);
}

HealthProblem HealthKeeper::overdue_check(Time now) {
  if (!overdue_since_) overdue_since_ = now;
  const std::string id(enum_name(HealthId::not_checked));
  const Message summary =
      result_ ? tr("The health of the shared environments is unknown, because the last daily check is too old.")
              : tr("The health of the shared environments is unknown, because the daily check has not run yet.");
  return {.id = id,
          .summary = summary.english(),
          .detail = result_ ? iso_day(result_->time) : "",
          .fix = tr("Start the check from an elevated prompt:").english(),
          .command = command_to_check_again(),
          .is_error = now - *overdue_since_ >= kTimeToCatchUp || announced_.contains({id, ""})};
}

void HealthKeeper::announce(const HealthProblems& standing) {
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
    if (!current.insert(identity_of(problem)).second || announced_.contains(identity_of(problem))) continue;
    raise(event_for(problem), identity_of(problem),
          formatted("{} {}", problem.description().english(), problem.advice().english()),
          formatted("A shared environment in a private folder has the problem {}.", problem.id));
  }
  for (const auto& identity : announced_) {
    const auto& [id, environment] = identity;
    if (!result_ && !environment.empty()) current.insert(identity);
    if (current.contains(identity)) continue;
    const std::string message = formatted("The problem {} is no longer found", id);
    raise(EventId::problem_resolved, identity, message + (environment.empty() ? "" : " in ") + environment + '.',
          message + " in a private folder.");
  }
  announced_ = std::move(current);
  saved_.remember(announced_);
}

}  // namespace nvpe
