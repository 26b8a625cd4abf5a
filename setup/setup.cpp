#include "setup/setup.h"

#include <algorithm>

#include "core/base/failure.h"
#include "core/base/lists.h"
#include "setup/builder.h"

namespace nvpe::setup {
namespace {

using repair::CommandRun;
using repair::Leads;

bool has_started(const CommandRun& run) { return run.works() || run.leads.fault == Leads::Fault::input; }

class Setup {
 public:
  Setup(const Context& context, Planner& planner, Dialogue& dialogue, Checker& checker)
      : context_(context),
        planner_(planner),
        dialogue_(dialogue),
        checker_(checker),
        builder_(context, planner.uv(), planner.project()) {}

  Result run(const std::vector<Plan>& plans) {
    checker_.roll_back_interrupted_repair();
    Result result = context_.request.has_command ? prove_by_command(plans) : prove_by_imports(plans.front());
    result.was_built = true;
    for (const Distribution& package : builder_.installed()) result.packages.push_back(package.pinned());
    for (const Finding& finding : result.findings) result.verdict.problems.push_back(finding.summary);
    if (result.is_finished) builder_.finish(result.plan);
    return result;
  }

 private:
  Result prove_by_imports(const Plan& plan) {
    Result result{install_or_fail(plan)};
    const Diagnosis diagnosis = checker_.check_imports(planner_.uv(), !plan.lock);
    std::ranges::copy_if(diagnosis.findings, std::back_inserter(result.findings), [](const Finding& finding) {
      return finding.severity == Severity::error || repair::keeps_from_the_gpu(finding);
    });
    result.is_finished = std::ranges::all_of(result.findings, repair::keeps_from_the_gpu);
    // Only the project's command could show that it does without these.
    result.verdict.unchecked = diagnosis.verdict().unchecked;
    add_all(result.verdict.unchecked, planner_.project().unread);
    if (!result.plan.wishes.left_out.empty())
      result.verdict.unchecked.push_back(tr("The project lists {names}, which could not be installed.",
                                            {{"names", some_of(result.plan.wishes.left_out, 10)}}));
    return result;
  }

  Result prove_by_command(const std::vector<Plan>& plans) {
    // A failure that may come from a version is left to the project's date, which settles all of them at once.
    const auto is_no_version = [](const CommandRun& run) { return run.leads.suspects.empty(); };
    const auto always = [&](const CommandRun&) { return !plans.back().lock; };
    std::optional<Result> result = plans.size() > 1 ? attempt(install(plans.front()), is_no_version) : std::nullopt;
    if (!result || !has_started(*result->command)) {
      const std::optional<Result> newest = std::move(result);
      result = attempt(newest ? install(plans.back()) : install_or_fail(plans.back()), always);
      if (newest && (!result || (!has_started(*result->command) && newest->command->is_further_than(*result->command))))
        result = attempt(install_or_fail(newest->plan), always);
    }
    Result proved = std::move(result).value();
    const CommandRun& run = proved.command.value();
    proved.is_finished = run.works() || run.leads.fault != Leads::Fault::environment;
    if (!run.works()) proved.verdict.problems.push_back(run.summary());
    // A command can pass on the CPU without a word.
    for (Finding& finding : context_.gpus.empty() ? Findings{} : checker_.check_files().findings) {
      if (repair::keeps_from_the_gpu(finding)) proved.findings.push_back(std::move(finding));
    }
    return proved;
  }

  std::optional<Result> attempt(std::optional<Plan> installed, const Checker::MayRepair& may_repair) {
    if (!installed) return std::nullopt;
    const repair::Health health = checker_.run_command(planner_.uv(), may_repair);
    return Result{.plan = std::move(*installed), .command = health.command(), .findings = health.diagnosis().findings};
  }

  Plan install_or_fail(const Plan& plan) {
    std::optional<Plan> installed = install(plan);
    if (!installed) throw Failure(Exit::needs_attention, tr("the packages could not be installed"));
    return std::move(*installed);
  }

  // Returns the plan as it was carried out.
  std::optional<Plan> install(const Plan& planned) {
    dialogue_.show_attempt(planned);
    const std::string python = builder_.create(planned.python);
    Resolver& resolver = planner_.resolver();
    resolver.allow_builds(planned.resolution.from_source, python);
    std::optional<Plan> plan = planned.resolution.from_source.empty() ? planned : revise(planned, python);
    while (plan) {
      const std::optional<Refusal> refusal = builder_.install(*plan);
      if (!refusal) break;
      dialogue_.report(refusal->reason);
      const auto was_planned = [&](const std::string& name) { return plan->resolution.from_source.contains(name); };
      if (std::ranges::none_of(refusal->not_built, was_planned)) return std::nullopt;
      for (const std::string& name : refusal->not_built) resolver.give_up_building(name);
      plan = revise(*plan, python);
    }
    if (plan) install_addresses(*plan);
    return plan;
  }

  // Until the source packages require none that the user has not agreed to.
  std::optional<Plan> revise(const Plan& plan, const std::string& python) {
    for (;;) {
      std::optional<Plan> revised = planner_.revised(plan);
      if (!revised) {
        dialogue_.report(planner_.obstacle());
        return std::nullopt;
      }
      std::vector<std::string> more;
      std::ranges::copy_if(revised->resolution.from_source, std::back_inserter(more),
                           [&](const std::string& name) { return !planner_.resolver().may_build(name); });
      if (more.empty()) return revised;
      if (!dialogue_.may_also_build(more))
        throw Failure(Exit::needs_attention, tr("{names} was not built", {{"names", some_of(more)}}));
      planner_.resolver().allow_builds(revised->resolution.from_source, python);
    }
  }

  void install_addresses(Plan& plan) {
    std::erase_if(plan.wishes.addresses, [&](const ProjectRequirement& line) {
      const Message failure = builder_.install(line);
      if (failure.empty()) return false;
      dialogue_.report(failure);
      plan.wishes.left_out.push_back(line.address);
      return true;
    });
  }

  const Context& context_;
  Planner& planner_;
  Dialogue& dialogue_;
  Checker& checker_;
  Builder builder_;
};

}  // namespace

Result carry_out(const Context& context, Dialogue& dialogue, Checker& checker) {
  require_room_for_environment(context);
  Planner planner(context);
  const std::vector<Plan> plans = planner.plans();
  if (!dialogue.may_build(planner, plans)) return {.plan = plans.front(), .packages = plans.front().resolution.pins()};
  return Setup(context, planner, dialogue, checker).run(plans);
}

}  // namespace nvpe::setup
