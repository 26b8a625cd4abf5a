#include "setup/planner.h"

#include <algorithm>
#include <ranges>

#include "core/base/failure.h"
#include "core/base/lists.h"
#include "core/base/text.h"
#include "python/catalog/project_lines.h"
#include "python/catalog/python_releases.h"
#include "python/catalog/torch_builds.h"
#include "setup/torch_choice.h"

namespace nvpe::setup {
namespace {

constexpr int kMostChangedPins = 60;
constexpr std::size_t kMostPythonsBeyondPins = 3;

ProjectImports imports_of_project(const Context& context) {
  context.require_trust(Context::Trusted::folder, context.request.project);
  return read_imports(context.disk, context.request.project, context.request.script);
}

Project project_to_set_up(const Context& context, const ProjectImports& imports) {
  const std::string& folder = context.request.project;
  Python any;
  any.version = python_releases().back().series;
  Project project = read_project(context.disk, folder, any);
  const Wishes wishes = wishes_of(context, imports, any.version);
  if (project.files.empty() && !context.request.has_command &&
      wishes.requirements.size() <= kToolsOfAnEnvironment.size())
    throw Failure(Exit::bad_usage,
                  tr("{path} has no requirements.txt, pyproject.toml or environment.yml, and no script there imports a "
                     "package that nvpe knows",
                     {{"path", folder}}));
  if (project.lock && project.lock->tool == LockFile::Tool::pixi)
    throw Failure(Exit::bad_usage, tr("pixi manages this project and its environment. Run: {command}",
                                      {{"command", shell_command("pixi install --frozen")}}));
  if (project.python_series.empty()) project.python_series = wishes.python_of_code;
  return project;
}

BasePythons at_least_one(BasePythons pythons) {
  if (pythons.empty())
    throw Failure(Exit::needs_attention,
                  tr("no 64-bit Python 3.7 or later was found that this environment could use. Install one, put it on "
                     "PATH, and try again"));
  return pythons;
}

// Another Python may have wheels of these.
std::ptrdiff_t unusual_builds(const Plan& plan) {
  return std::ranges::count_if(plan.resolution.from_source, [](const std::string& name) {
    return std::ranges::count(usual_source_packages(), name) == 0;
  });
}

// uv may settle a conflict with a pre-release, such as a release candidate of TensorFlow beside an old keras.
bool turns_to_prerelease(const Plan& from, const Plan& to) {
  return std::ranges::any_of(from.resolution.versions, [&](const auto& package) {
    const auto other = to.resolution.versions.find(package.first);
    return other != to.resolution.versions.end() && Version::parse(other->second).is_prerelease() &&
           !Version::parse(package.second).is_prerelease();
  });
}

}  // namespace

std::vector<std::string> Plan::to_build() const {
  std::vector<std::string> names(resolution.from_source.begin(), resolution.from_source.end());
  for (const ProjectRequirement& line : wishes.addresses) {
    if (!ends_with_folded(line.address, ".whl")) names.push_back(line.address);
  }
  return names;
}

Planner::Planner(const Context& context)
    : context_(context),
      imports_(imports_of_project(context)),
      project_(project_to_set_up(context, imports_)),
      day_(context.request.as_of.empty() ? project_.date.value_or("") : context.request.as_of),
      on_machine_(at_least_one(pythons_on_machine(context))),
      uv_(context, on_machine_),
      resolver_(uv_, get_python(context, on_machine_.front())) {
  for (const ProjectIndex& index : project_.indexes) {
    if (is_the_usual_or_torchs_index(index.address) || is_public_mirror(index.address)) continue;
    indexes_.push_back(index);
    uv_.add_index(index);
  }
}

BasePythons Planner::candidates() const {
  BasePythons pythons = candidate_pythons(context_, on_machine_, project_, day_.empty() ? context_.today : day_);
  const std::string& wanted = context_.request.python;
  if (pythons.empty())
    throw Failure(Exit::needs_attention,
                  tr("Python {version} is not installed, and nvpe cannot download it here. Install it, and try again",
                     {{"version", wanted.empty() ? project_.python_range : wanted}}));
  return pythons;
}

std::vector<Plan> Planner::plans() {
  if (project_.lock) return {{.python = candidates().front(), .lock = project_.lock}};
  std::optional<Plan> dated = plan_within_pins();
  const Message first_obstacle = obstacle_;
  if (!dated) dated = plan_beyond_pins();
  if (!dated)
    throw Failure(Exit::needs_attention, tr("the project's requirements cannot be installed on any Python that is "
                                            "available here. {reason}",
                                            {{"reason", first_obstacle}}));
  // In an elevated prompt the files are copied in, which is done only once.
  const bool tries_newest = context_.request.has_command && context_.request.as_of.empty() && !dated->as_of.empty() &&
                            !context_.machine.is_elevated;
  const std::optional<Plan> newest = tries_newest ? newest_plan(*dated) : std::nullopt;
  if (!newest || turns_to_prerelease(*dated, *newest)) return {*dated};
  return newest->resolution.versions == dated->resolution.versions ? std::vector{*newest}
                                                                   : std::vector{*newest, *dated};
}

std::optional<std::string> Planner::python_with_wheels() {
  const std::optional<Plan> plan = project_.lock ? std::nullopt : plan_within_pins();
  return plan ? std::optional(plan->python.series) : std::nullopt;
}

std::optional<Plan> Planner::revised(const Plan& plan) {
  return plan_for(plan.python, plan.wishes, plan.as_of, Pins::may_give_way);
}

std::optional<Plan> Planner::plan_within_pins() {
  std::optional<Plan> best;
  Message first_obstacle;
  for (const BasePython& python : candidates()) {
    if (best && (unusual_builds(*best) == 0 || is_too_new(python, project_, day_.empty() ? context_.today : day_)))
      break;
    std::optional<Plan> plan = plan_for(python, wishes_of(context_, imports_, python.series), day_, Pins::hold);
    if (!plan && first_obstacle.empty()) first_obstacle = obstacle_;
    // If two Pythons need the same builds, those packages have no wheels at all.
    if (plan && best && unusual_builds(*plan) >= unusual_builds(*best)) break;
    if (plan) best = std::move(plan);
  }
  obstacle_ = first_obstacle;
  return best;
}

std::optional<Plan> Planner::plan_beyond_pins() {
  const auto distance = [](const Plan& plan) {
    return std::pair(plan.wishes.left_out.size(), plan.wishes.loosened.size());
  };
  std::optional<Plan> best;
  std::size_t compared = 0;
  for (const BasePython& python : candidates()) {
    std::optional<Plan> plan = plan_for(python, wishes_of(context_, imports_, python.series), day_, Pins::may_give_way);
    if (!plan) continue;
    if (!best || distance(*plan) < distance(*best)) best = std::move(plan);
    if (best->wishes.left_out.size() + best->wishes.loosened.size() <= 1 || ++compared == kMostPythonsBeyondPins) break;
  }
  return best;
}

std::optional<Plan> Planner::newest_plan(const Plan& dated) {
  for (const BasePython& python : candidate_pythons(context_, on_machine_, project_, context_.today)) {
    if (dated.python.is_on_machine() || !python.is_on_machine()) continue;
    std::optional<Plan> plan = plan_for(python, wishes_of(context_, imports_, python.series), "", Pins::hold);
    if (plan && unusual_builds(*plan) <= unusual_builds(dated)) return plan;
  }
  return plan_for(dated.python, dated.wishes, "", Pins::hold);
}

// Whether the pins can hold at all is settled without a date, since a pin may be newer than the project's files.
std::optional<Plan> Planner::plan_for(const BasePython& python, Wishes wishes, const std::string& day, Pins pins) {
  context_.show_progress(tr("Resolving the requirements for Python {version}...", {{"version", python.series}}));
  Plan plan{python, "", std::move(wishes)};
  for (int changes = 0;; ++changes) {
    plan.resolution = resolver_.resolve(plan.wishes.query(python.series, ""));
    const std::optional<Refusal>& refusal = plan.resolution.refusal;
    if (!refusal) break;
    obstacle_ = refusal->reason;
    if (changes == kMostChangedPins ||
        !(plan.wishes.drop_helper(*refusal) || (pins == Pins::may_give_way && plan.wishes.give_way_to(*refusal))))
      return std::nullopt;
  }
  if (!day.empty()) go_back_to(day, plan);
  return add_torch_build(plan) ? std::optional(std::move(plan)) : std::nullopt;
}

// To the first day on which the requirements had Windows wheels. An index that has no upload times leaves it undated.
void Planner::go_back_to(std::string day, Plan& plan) {
  if (is_too_new(plan.python, project_, day)) day = first_day_with_wheels(plan.python.series);
  if (plan.resolution.versions.contains(std::string(kTorch)))
    day = std::max(day, std::string(kFirstDayOfTorchOnWindows));
  for (const int delay : {0, 120, 365, 730, 1460}) {
    const std::string later = days_after(day, delay);
    if (later >= context_.today) return;
    Resolution then = resolver_.resolve(plan.wishes.query(plan.python.series, later));
    if (then.refusal) continue;
    plan.as_of = later;
    plan.resolution = std::move(then);
    return;
  }
}

// The chosen releases stay, except where this torch needs newer ones. This also adds today's pip.
bool Planner::add_torch_build(Plan& plan) {
  TorchChoice torch = torch_for(context_, plan.wishes, plan.resolution, plan.python.series);
  if (!torch.obstacle.empty()) {
    obstacle_ = torch.obstacle;
    return false;
  }
  if (plan.as_of.empty() && torch.overrides.empty() && torch.constraints.empty()) return true;
  Query query = plan.wishes.query(plan.python.series, "");
  query.preferences = plan.resolution.pins();
  query.overrides = std::move(torch.overrides);
  add_all(query.constraints, std::move(torch.constraints));
  // The user's own index may mirror these builds.
  Resolution found = resolver_.resolve(query);
  if (found.refusal && !torch.backend.empty()) {
    query.torch_backend = torch.backend;
    found = resolver_.resolve(query);
  }
  if (found.refusal) {
    obstacle_ = found.refusal->reason;
    return torch.backend.empty();
  }
  plan.resolution = std::move(found);
  plan.torch_backend = query.torch_backend;
  plan.torch_note = torch.note;
  return true;
}

}  // namespace nvpe::setup
