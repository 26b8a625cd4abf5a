#include "repair/planner.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "python/catalog/packages.h"
#include "python/catalog/torch_builds.h"
#include "python/installed/versions.h"
#include "repair/objections.h"
#include "repair/torch_set.h"

namespace nvpe::repair {
namespace {

// Those that hold now, or whose package is absent. A plan is not to blame for the others.
std::vector<Requirement> pins_of_project(const Context& context) {
  std::vector<Requirement> pins;
  for (const ProjectRequirement& listed : context.project.requirements) {
    const Requirement& pin = listed.requirement;
    const Distribution* present = context.original.examined.distribution(pin.name);
    if (!pin.range.empty() && !pin.is_conditional && (present == nullptr || is_in_range(present->version, pin.range)))
      pins.push_back(pin);
  }
  return pins;
}

}  // namespace

std::optional<Plan> Planner::plan_for(const Goal& goal) {
  managers_.tools.context.show_progress(tr("Asking the package manager for a plan..."));
  std::optional<Plan> plan = plan_with_bounds(goal, {});
  if (!plan || !plan->overrides_a_pin()) return plan;
  // A resolver may also move a pinned package that it could have left alone.
  std::vector<std::string> pins;
  std::vector<std::string> other_pins;
  for (const Requirement& pin : pins_of_project(managers_.tools.context)) {
    pins.push_back(pin.text());
    if (std::ranges::count(goal.request.wanted, pin.name, name_in_requirement) == 0) other_pins.push_back(pin.text());
  }
  std::optional<Plan> within = plan_with_bounds(goal, pins);
  if (!within && !other_pins.empty() && other_pins != pins) within = plan_with_bounds(goal, other_pins);
  return within ? within : plan;
}

std::optional<PackageChanges> Planner::look_up(Question question) {
  managers_.tools.context.show_progress(tr("Asking the package manager for a plan..."));
  if (purpose_ == Purpose::command) question.wheels_only = native_packages(examined_);
  WheelInstaller* installer = managers_.installer(Source::index);
  return installer != nullptr ? installer->resolve(question) : std::nullopt;
}

std::optional<Plan> Planner::plan_with_bounds(Goal goal, const std::vector<std::string>& bounds) {
  PackageRequest rest = goal.request;
  add_all(rest.bounds, bounds);
  if (purpose_ == Purpose::command) {
    if (std::optional<Message> obstacle = move_torch_as_a_set(rest, managers_.tools.context.original)) {
      objection_ = std::move(*obstacle);
      return std::nullopt;
    }
  }
  Plan plan{std::move(goal)};
  plan.torch_backend = rest.torch_backend;
  // What conda installed is changed by conda.
  std::erase_if(rest.wanted, [&](const std::string& wanted) {
    const Distribution* package = condas(name_in_requirement(wanted));
    if (package != nullptr) rest.conda_wanted.push_back(package->conda_name + wanted.substr(package->name.size()));
    return package != nullptr;
  });
  std::erase_if(rest.remove, [&](const std::string& name) {
    return condas(name) != nullptr || examined_.distribution(name) == nullptr;
  });
  if (!add_torch_builds(rest, plan) || !add_wheels(rest, plan)) return std::nullopt;
  if (!rest.conda_wanted.empty() &&
      (managers_.conda() == nullptr || !managers_.conda()->add_installs(rest.conda_wanted, plan)))
    return std::nullopt;
  if (!add_reinstalls(rest, plan)) return std::nullopt;
  for (const std::string& name : rest.remove) {
    if (plan.change_of(name) == nullptr) plan.changes.push_back({name, examined_.distribution(name)->version, ""});
  }
  describe_changes(plan);
  if (const std::optional<Message> objection = objection_to(plan, examined_)) {
    objection_ = *objection;
    return std::nullopt;
  }
  return plan.is_empty() ? std::nullopt : std::optional(std::move(plan));
}

void Planner::describe_changes(Plan& plan) const {
  const std::vector<Requirement> pins = pins_of_project(managers_.tools.context);
  for (PackageChange& change : plan.changes) {
    const Distribution* package = package_changed_by(change, examined_);
    const std::string name = package != nullptr ? package->name : normal_name(change.name);
    const auto reason = plan.goal.reasons.find(name);
    change.reason = reason != plan.goal.reasons.end() ? reason->second : Message();
    const auto pin = std::ranges::find(pins, name, &Requirement::name);
    if (pin != pins.end() && !change.to.empty() && !is_in_range(change.to, pin->range))
      change.overridden_pin = pin->text();
  }
}

void Planner::add_sizes(Plan& plan) {
  for (const Source source : {Source::index, Source::torch_index}) {
    PackageChanges downloads;
    std::ranges::copy_if(plan.changes, std::back_inserter(downloads),
                         [&](const PackageChange& change) { return change.source == source && !change.to.empty(); });
    if (downloads.empty()) continue;
    managers_.installer(source, plan.torch_backend)->add_sizes(downloads);
    for (const PackageChange& sized : downloads)
      std::ranges::find(plan.changes, sized.name, &PackageChange::name)->bytes = sized.bytes;
  }
}

// The user's own index may mirror these builds. If not, uv knows PyTorch's index by the backend's name, and takes from
// there nothing but torch and its companions: what they require follows from the user's index in the next round.
bool Planner::add_torch_builds(PackageRequest& request, Plan& plan) {
  if (request.torch_backend.empty()) return true;
  const auto is_torchs = [](const std::string& wanted) { return is_on_torch_index(name_in_requirement(wanted)); };
  Question builds{.requirements = {}, .is_exact = true};
  std::ranges::copy_if(request.wanted, std::back_inserter(builds.requirements), is_torchs);
  for (const std::string& name : request.reinstall) {
    const Distribution* package = examined_.distribution(name);
    const bool is_wanted = std::ranges::count(request.wanted, name, name_in_requirement) > 0;
    if (is_torchs(name) && !is_wanted && package != nullptr && package->conda_name.empty())
      builds.requirements.push_back(package->pinned());
  }
  if (builds.requirements.empty()) return true;
  WheelInstaller* own = managers_.installer(Source::index);
  if (own == nullptr || own->resolve(builds)) return own != nullptr;
  WheelInstaller* uv = managers_.installer(Source::torch_index, request.torch_backend);
  const std::optional<PackageChanges> resolved = uv != nullptr ? uv->resolve(builds) : std::nullopt;
  std::erase_if(request.wanted, is_torchs);
  return resolved && add_resolved(*resolved, Source::torch_index, request, plan);
}

bool Planner::add_wheels(PackageRequest& request, Plan& plan) {
  if (request.wanted.empty()) return true;
  Wish wish{request.wanted, request.bounds, {request.remove.begin(), request.remove.end()}, request.is_guess};
  for (const PackageChange& change : plan.changes) wish.leaving.insert(change.name);
  WheelInstaller* installer = managers_.installer(Source::index);
  if (installer == nullptr) return false;
  std::optional<PackageChanges> resolved = least_changes(*installer, wish, examined_);
  wish.may_build = !resolved && purpose_ == Purpose::command;
  if (wish.may_build) resolved = least_changes(*installer, wish, examined_);
  if (!resolved) return false;
  for (const PackageChange& change : *resolved) {
    if (settles_for_prerelease(change, wish, *installer))
      return managers_.tools.refuse(tr("Only a pre-release of {package} would fit.", {{"package", change.name}}));
  }
  return add_resolved(*resolved, Source::index, request, plan);
}

// A resolver may settle a conflict with a pre-release. TensorFlow's require keras-nightly, which overwrites keras.
bool Planner::settles_for_prerelease(const PackageChange& change, const Wish& wish, WheelInstaller& installer) const {
  if (!Version::parse(change.to).is_prerelease()) return false;
  const auto wanted = std::ranges::find(wish.wanted, change.name, name_in_requirement);
  if (wanted == wish.wanted.end()) {
    const Distribution* present = examined_.distribution(change.name);
    return present != nullptr && !Version::parse(present->version).is_prerelease();
  }
  const std::optional<PackageChanges> alone = installer.resolve({.requirements = {*wanted}, .is_exact = true});
  return alone && alone->size() == 1 && !Version::parse(alone->front().to).is_prerelease();
}

bool Planner::add_reinstalls(const PackageRequest& request, Plan& plan) {
  PackageChanges again;
  for (const std::string& name : request.reinstall) {
    const Distribution* package = examined_.distribution(name);
    if (package == nullptr || plan.change_of(name) != nullptr || plan.change_of(package->conda_name) != nullptr)
      continue;
    if (package->conda_name.empty()) {
      again.push_back({name, package->version, package->version});
    } else if (managers_.conda() == nullptr || !managers_.conda()->add_reinstall(package->conda_name, plan)) {
      return false;
    }
  }
  if (again.empty()) return true;
  WheelInstaller* installer = managers_.installer(Source::index);
  if (installer == nullptr) return false;
  // This fails for a version that has no wheel, which a trial can still build.
  const auto found = purpose_ == Purpose::preview ? installer->resolve({pins_of(again), {}, true}) : std::nullopt;
  for (const PackageChange& wheel : found.value_or(PackageChanges{})) {
    const auto same = std::ranges::find(again, wheel.name, &PackageChange::name);
    if (same != again.end()) same->url = wheel.url;
  }
  add_all(plan.changes, std::move(again));
  return true;
}

bool Planner::add_resolved(const PackageChanges& resolved, Source source, PackageRequest& request, Plan& plan) {
  for (PackageChange change : resolved) {
    if (!is_plain_word(change.name) || !is_plain_word(replaced(change.to, "!", "")))
      return managers_.tools.refuse(tr("The package manager's answer could not be read."));
    const Distribution* present = examined_.distribution(change.name);
    // A second build would overwrite the first, which serves as well.
    const auto is_staying_build = [&](const Distribution& other) {
      return are_builds_of_one_package(change.name, other.name) && std::ranges::count(request.remove, other.name) == 0;
    };
    if (plan.change_of(change.name) != nullptr ||
        (present == nullptr && std::ranges::any_of(examined_.distributions, is_staying_build)))
      continue;
    if (condas(change.name) != nullptr) {
      request.conda_wanted.push_back(formatted("{}={}", present->conda_name, series_of(change.to)));
      continue;
    }
    change.from = present != nullptr ? present->version : "";
    change.source = source;
    plan.changes.push_back(std::move(change));
  }
  return true;
}

const Distribution* Planner::condas(const std::string& name) const {
  const Distribution* package = examined_.distribution(name);
  return package != nullptr && !package->conda_name.empty() ? package : nullptr;
}

}  // namespace nvpe::repair
