// Looks for the plan with which the user's command gets furthest. Each failure is followed up from the plan that led
// to it, and it changes nothing itself.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "repair/command/releases.h"
#include "repair/judge.h"

namespace nvpe::repair {

struct CommandSteps : SearchSteps {
  // The attempt's health with whatever it has harmed, without another run of the command.
  std::function<std::optional<Health>(const Attempt&)> guard;
  std::function<int()> runs_left;
  std::function<bool(const std::string& module)> may_install_by_name;
};

class CommandSearch {
 public:
  CommandSearch(const Context& context, CommandSteps steps, Health start)
      : context_(context), steps_(std::move(steps)), releases_(context, steps_), start_{{}, std::move(start)} {}

  // Nothing if no plan got the command further without harm.
  std::optional<Attempt> run();

 private:
  enum class Effect { not_tried, none, other_error, further };
  struct Step {
    Effect effect = Effect::not_tried;
    std::optional<Attempt> attempt{};
  };
  // A failure that is being followed up.
  struct Base {
    const Attempt& attempt;
    bool is_setback = false;  // the plan fails earlier than before, so it gets only the likeliest follow-ups
    std::vector<Plan> outside_pins{};

    const CommandRun& run() const { return *attempt.health.command(); }
  };

  // These return false when the search is over.
  bool follow_up(const Attempt& attempt, bool is_setback);
  bool try_once_as_it_was(Base& base);
  bool try_stated(Base& base);
  bool try_other_versions(Base& base);
  // `dated` is what its release of the project's date did.
  bool try_older_releases(Base& base, const Suspect& suspect, Effect dated);
  bool try_goal(Base& base, const Goal& goal);
  bool go_on_from(const Base& base, const Step& step);
  bool follow_other_error(const Base& base, const Attempt& attempt);
  bool undo_harm(const Attempt& attempt);

  Step take_step(Base& base, const Goal& goal);
  Step take_step(const Base& base, Plan plan);
  bool has_runs_to_spare() const;
  bool is_harmless(const Attempt& attempt) const { return attempt.health.broken_since(start_.health).empty(); }

  const Context& context_;
  CommandSteps steps_;
  Releases releases_;
  Attempt start_;
  std::vector<Attempt> advances_;  // each got further than the one before
  std::set<std::vector<std::string>> tried_;
  bool has_tried_all_dated_ = false;
  int runs_kept_from_detour_ = 0;  // while the error that a guess led to is followed up
};

}  // namespace nvpe::repair
