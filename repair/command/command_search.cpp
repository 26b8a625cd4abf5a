#include "repair/command/command_search.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/base/text.h"
#include "repair/command/leads.h"
#include "repair/command/older_releases.h"
#include "repair/command/suspects.h"

namespace nvpe::repair {
namespace {

constexpr int kRunsKeptForAllDated = 2;
constexpr int kMostOlderReleases = 4;  // of one package for one failure
constexpr int kMostNearerReleases = 2;
constexpr int kMostLookUps = 12;
constexpr int kMostGuessesOnDetour = 2;

Version next_series(const Version& release) { return {release[0], release[1] + 1}; }

}  // namespace

std::optional<Attempt> CommandSearch::run() {
  follow_up(start_, false);
  // An attempt that had leads has not met the guard yet.
  for (Attempt& attempt : std::views::reverse(advances_)) {
    if (!attempt.health.command()->leads.is_empty()) {
      std::optional<Health> guarded = steps_.must_stop() ? std::nullopt : steps_.guard(attempt);
      if (!guarded) continue;
      attempt.health = std::move(*guarded);
    }
    if (attempt.health.is_better_than(start_.health)) return std::move(attempt);
  }
  return std::nullopt;
}

bool CommandSearch::follow_up(const Attempt& attempt, bool is_setback) {
  Base base{attempt, is_setback};
  if (base.run().leads.fault == Leads::Fault::unclear) return try_once_as_it_was(base);
  if (!try_stated(base) || !try_other_versions(base)) return false;
  const std::string& unknown = base.run().leads.unknown_module;
  if (!unknown.empty() && steps_.runs_left() > 0 && steps_.may_install_by_name(unknown) &&
      !try_goal(base, goal_for({.wanted = {normal_name(unknown)}}, base.run())))
    return false;
  return std::ranges::all_of(base.outside_pins,
                             [&](const Plan& plan) { return go_on_from(base, take_step(base, plan)); });
}

// If it also fails with the packages that it was written for, the fault is the program's.
bool CommandSearch::try_once_as_it_was(Base& base) {
  const Leads& leads = base.run().leads;
  const auto step_back = [&](PackageRequest request) {
    Goal goal = goal_for(std::move(request), base.run());
    for (const Goal& stated : leads.stated) goal = combined(stated, goal);
    return take_step(base, goal);
  };
  Step step = step_back(releases_.dated(leads.suspects));
  // Those releases may be too old for this Python.
  if (!step.attempt) step = step_back(releases_.previous_majors(leads.suspects));
  return go_on_from(base, step);
}

bool CommandSearch::try_stated(Base& base) {
  for (const Goal& goal : base.run().leads.stated) {
    if (!try_goal(base, goal)) return false;
  }
  // The error says what is needed, so nothing within the project's pins will do.
  return std::ranges::all_of(std::exchange(base.outside_pins, {}),
                             [&](const Plan& plan) { return go_on_from(base, take_step(base, plan)); });
}

bool CommandSearch::try_other_versions(Base& base) {
  const CommandRun& failed = base.run();
  const Leads& leads = failed.leads;
  if (leads.suspects.empty() && leads.guesses.empty()) return true;
  std::map<std::string, Effect> dated;
  for (const Suspect& suspect : leads.suspects) {
    const Step step = has_runs_to_spare() ? take_step(base, goal_for(releases_.dated({suspect}), failed)) : Step{};
    dated[suspect.name] = step.effect;
    if (!go_on_from(base, step)) return false;
  }
  const std::size_t first_few = std::min<std::size_t>(leads.suspects.size(), base.is_setback ? 0 : 1);
  for (const Suspect& suspect : leads.suspects | std::views::take(first_few)) {
    if (!try_older_releases(base, suspect, dated.at(suspect.name))) return false;
  }
  for (const Goal& guess : leads.guesses | std::views::take(base.is_setback ? 1 : leads.guesses.size())) {
    if (has_runs_to_spare() && !try_goal(base, guess)) return false;
  }
  if (!base.is_setback && runs_kept_from_detour_ == 0 && !std::exchange(has_tried_all_dated_, true)) {
    Goal all{releases_.all_dated()};
    for (const std::string& wanted : all.request.wanted)
      all.reasons[name_in_requirement(wanted)] =
          tr("This was its newest release on {date}.", {{"date", releases_.day_for_all()}});
    if (!try_goal(base, all)) return false;
  }
  for (const Suspect& suspect : leads.suspects | std::views::drop(first_few)) {
    if (!base.is_setback && !try_older_releases(base, suspect, dated.at(suspect.name))) return false;
  }
  return true;
}

bool CommandSearch::try_older_releases(Base& base, const Suspect& suspect, Effect dated) {
  const Version installed = Version::parse(suspect.version);
  const Version then = Version::parse(releases_.at_project_date(suspect.name).value_or(suspect.version));
  OlderReleases older(dated == Effect::none ? std::min(then, installed) : installed);
  // That release is too old for this environment, so the one that works lies between the two.
  if (dated == Effect::other_error && then < installed) older.raise_floor(next_series(then));
  Step best;
  int runs = 0;
  int last_run = kMostOlderReleases;
  for (int look_ups = 0; look_ups < kMostLookUps && runs < last_run && has_runs_to_spare(); ++look_ups) {
    const std::optional<Version> limit = older.next_limit();
    if (!limit) break;
    const std::optional<std::string> release = releases_.below(suspect.name, *limit, older.floor());
    const std::size_t waiting = base.outside_pins.size();
    Step step;
    if (release)
      step = take_step(
          base, goal_for({.wanted = {Releases::requirement_for(suspect, *release)}, .is_guess = true}, base.run()));
    if (base.outside_pins.size() > waiting) break;
    runs += step.attempt ? 1 : 0;
    const bool is_as_good = step.attempt && (!best.attempt || step.attempt->health.is_as_good_as(best.attempt->health));
    if (step.effect == Effect::none || (best.effect == Effect::further && step.attempt && !is_as_good)) {
      older.note_same_failure(Version::parse(*release));
      continue;
    }
    older.raise_floor(release ? std::max(*limit, next_series(Version::parse(*release))) : *limit);
    if (step.effect == Effect::other_error && best.effect != Effect::further && !go_on_from(base, step)) return false;
    if (step.effect != Effect::further) continue;
    if (!best.attempt) last_run = runs + kMostNearerReleases;
    best = std::move(step);
  }
  return go_on_from(base, best);
}

bool CommandSearch::try_goal(Base& base, const Goal& goal) { return go_on_from(base, take_step(base, goal)); }

bool CommandSearch::go_on_from(const Base& base, const Step& step) {
  if (step.effect == Effect::other_error && !follow_other_error(base, *step.attempt)) return false;
  if (step.effect != Effect::further) return steps_.runs_left() > 0 && !steps_.must_stop();
  if (!is_harmless(*step.attempt)) return undo_harm(*step.attempt);
  const CommandRun& furthest = *(advances_.empty() ? start_ : advances_.back()).health.command();
  // Getting over a setback is no advance yet.
  if (!step.attempt->health.command()->is_further_than(furthest))
    return step.attempt->health.command()->fails_like(furthest) || follow_up(*step.attempt, true);
  advances_.push_back(*step.attempt);
  runs_kept_from_detour_ = 0;
  follow_up(*step.attempt, false);
  return false;
}

// A wrong guess leads to errors of its own, and they must not use up the runs that the next guess needs.
bool CommandSearch::follow_other_error(const Base& base, const Attempt& attempt) {
  const CommandRun& ended = *attempt.health.command();
  const bool is_setback = ended.place_from(base.run()) == CommandRun::Place::earlier;
  if (is_setback && base.is_setback && ended.leads.stated.empty()) return true;
  const int kept_before = runs_kept_from_detour_;
  if (attempt.plan.goal.request.is_guess)
    runs_kept_from_detour_ = std::max(kept_before, steps_.runs_left() - kMostGuessesOnDetour);
  const bool goes_on = follow_up(attempt, is_setback);
  runs_kept_from_detour_ = kept_before;
  return goes_on;
}

// The command is content, but another package no longer works. It may do so in a release of the same time.
bool CommandSearch::undo_harm(const Attempt& attempt) {
  const ExaminedEnvironment& examined = context_.original.examined;
  std::vector<Suspect> harmed;
  for (const std::string& name : attempt.health.broken_since(start_.health)) {
    if (std::optional<Suspect> suspect = as_suspect(examined.distribution(name), examined)) harmed.push_back(*suspect);
  }
  const Goal dated{releases_.dated(harmed)};
  std::optional<Plan> plan = dated.is_empty() ? std::nullopt : steps_.plan_for(combined(attempt.plan.goal, dated));
  const Base from_start{start_};
  const Step step = plan ? take_step(from_start, std::move(*plan)) : Step{};
  return go_on_from(from_start, step.effect == Effect::further ? step : Step{});
}

CommandSearch::Step CommandSearch::take_step(Base& base, const Goal& goal) {
  if (goal.is_empty() || steps_.runs_left() <= 0 || steps_.must_stop()) return {};
  std::optional<Plan> plan = steps_.plan_for(combined(base.attempt.plan.goal, goal));
  if (!plan) return {};
  if (!plan->overrides_a_pin() || base.attempt.plan.overrides_a_pin()) return take_step(base, std::move(*plan));
  base.outside_pins.push_back(std::move(*plan));
  return {};
}

CommandSearch::Step CommandSearch::take_step(const Base& base, Plan plan) {
  if (steps_.runs_left() <= 0 || steps_.must_stop() || !tried_.insert(plan.results()).second) return {};
  std::optional<Health> health = steps_.try_plan(plan);
  if (!health) return {};
  Step step{Effect::other_error, Attempt{std::move(plan), std::move(*health)}};
  const CommandRun& ended = *step.attempt->health.command();
  if (ended.fails_like(base.run()) || ended.rewords_error_of(base.run())) step.effect = Effect::none;
  if (ended.is_further_than(base.run())) step.effect = Effect::further;
  if (!is_harmless(*step.attempt)) {
    steps_.report(
        tr("That breaks {packages}.", {{"packages", some_of(step.attempt->health.broken_since(start_.health))}}));
  } else if (step.effect == Effect::none) {
    steps_.report(tr("That does not help."));
  } else if (!ended.works()) {
    steps_.report(tr(step.effect == Effect::further ? tr_later("The command gets further, and then fails: {error}")
                                                    : tr_later("That leads to another error: {error}"),
                     {{"error", ended.summary()}}));
  }
  return step;
}

bool CommandSearch::has_runs_to_spare() const {
  const int kept_for_all_dated = context_.project.date && !has_tried_all_dated_ ? kRunsKeptForAllDated : 0;
  return steps_.runs_left() > std::max(kept_for_all_dated, runs_kept_from_detour_);
}

}  // namespace nvpe::repair
