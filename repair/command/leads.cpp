#include "repair/command/leads.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "diagnose/confirm/confirm.h"
#include "diagnose/confirm/guesses.h"
#include "python/catalog/module_names.h"
#include "python/catalog/nvidia.h"
#include "python/catalog/packages.h"
#include "python/catalog/project_lines.h"
#include "python/installed/lookup.h"
#include "python/installed/versions.h"
#include "python/project/usable_requirements.h"
#include "repair/command/build_tools.h"
#include "repair/command/suspects.h"

namespace nvpe::repair {
namespace {

bool is_failed_build(FindingId id) {
  using enum FindingId;
  return id == jit_no_ninja || id == jit_no_compiler || id == jit_missing_sdk || id == jit_compiler_mismatch ||
         id == jit_module_missing || id == jit_build_failed;
}

class LeadFinder {
 public:
  LeadFinder(const CommandRun& run, const Findings& found, const Context& context, const Subject& subject)
      : run_(run), found_(found), context_(context), subject_(subject), examined_(subject.context.examined) {}

  Leads find() {
    const Explanation& explanation = run_.explanation;
    const Cause* cause = explanation.is_error_explained ? &explanation.findings.front() : nullptr;
    leads_.fault = fault_of(run_, cause, subject_.context);
    if (leads_.fault == Leads::Fault::program || leads_.fault == Leads::Fault::input) return leads_;
    if (cause == nullptr || may_be_a_version(cause->id)) leads_.suspects = suspects_of(run_, cause, examined_);
    if (leads_.fault == Leads::Fault::unclear) {
      want(unmet_requirements(true));
      return leads_;
    }
    if (cause != nullptr) add_stated_by(*cause);
    add_missing_module();
    add_named_in_error();
    if (!leads_.suspects.empty()) want(unmet_requirements(true));
    add_broken_pins();
    if (cause != nullptr) add_guesses(*cause);
    return leads_;
  }

 private:
  void add(const Goal& goal) {
    if (!goal.is_empty()) add_once(leads_.stated, goal);
  }
  void want(std::vector<std::string> wanted) { add(goal_for({.wanted = std::move(wanted)}, run_)); }

  void add_requests_of(const Finding& finding) {
    for (const PackageRequest& request : finding.package_requests()) {
      if (!subject_.context.gpus.empty() || std::ranges::none_of(request.wanted, is_nvidia_package))
        add(goal_for(request, run_));
    }
    for (const AddDllFolder& folder : actions_of_kind<AddDllFolder>(finding.actions))
      add({.dll_folders = {folder.folder}});
    // Python has read its own variables before a .pth file could set them.
    for (const SetVariable& set : actions_of_kind<SetVariable>(finding.actions)) {
      if (!set.name.starts_with("PYTHON")) add({.variables = {{set.name, set.value}}});
    }
  }

  void add_stated_by(const Cause& cause) {
    leads_.suspects_own_fixes = cause.id == FindingId::jit_stale_lock || cause.id == FindingId::commit_limit ||
                                cause.id == FindingId::commit_limit_mapping;
    if (is_failed_build(cause.id)) {
      Goal tools = missing_build_tools(context_, subject_);
      tools.reasons = goal_for(tools.request, run_).reasons;
      add(tools);
    }
    if (const std::string_view sets = cause.rule != nullptr ? cause.rule->sets : ""; !sets.empty()) {
      const std::vector<std::string_view> parts = split(sets, "=");
      add({.variables = {{std::string(parts.at(0)), std::string(parts.at(1))}}});
    }
    for (const PackageRequest& known : cause.alternatives) {
      if (!std::ranges::all_of(known.wanted, [&](const std::string& wanted) { return is_met(wanted); }))
        want(known.wanted);
    }
    for (const Finding& finding : found_) {
      if (predicts(finding, cause, examined_) && !is_failed_build(finding.id)) add_requests_of(finding);
    }
    // A missing module names a package that is not there, so the packages in its traceback are innocent.
    if (cause.handler == Handler::missing_module) leads_.suspects.clear();
  }

  bool is_met(const std::string& wanted) const {
    const Distribution* present = examined_.distribution(name_in_requirement(wanted));
    return present != nullptr && is_in_range(present->version, wanted.substr(present->name.size()));
  }

  // Those that come from a folder or an address are left to the user.
  std::vector<std::string> unmet_requirements(bool includes_other_versions) const {
    std::vector<std::string> unmet;
    for (const ProjectRequirement& listed : usable_requirements(context_.project).requirements) {
      const Requirement& wanted = listed.requirement;
      const auto is_build_of_it = [&](const Distribution& other) {
        return other.name == wanted.name || are_builds_of_one_package(other.name, wanted.name);
      };
      const bool is_absent = std::ranges::none_of(examined_.distributions, is_build_of_it);
      const bool differs = examined_.distribution(wanted.name) != nullptr && !is_met(wanted.text());
      if (!wanted.is_conditional && listed.address.empty() &&
          (!listed.has_conda_name || is_known_package(wanted.name)) &&
          (is_absent || (includes_other_versions && differs)))
        unmet.push_back(wanted.text());
    }
    return unmet;
  }

  bool is_part_of_project(const std::string& module) const {
    std::vector<std::string> folders{context_.project.folder};
    for (const Frame& frame : run_.own_frames) folders.emplace_back(parent_of(frame.path));
    std::erase(folders, "");
    return find_in(context_.disk, folders, module) || find_in(context_.disk, folders, module + ".py") ||
           std::ranges::any_of(folders, [&](const std::string& folder) { return name_of(folder) == module; });
  }

  // Such a project's README says to install it, or to set PYTHONPATH.
  void add_project_to_path(const std::string& module) {
    const std::string& top = context_.project.folder;
    for (const std::string& folder :
         top.empty() ? std::vector<std::string>{} : std::vector{top, join_path(top, "src")}) {
      if (!paths_matching(context_.disk, join_path(join_path(folder, module), "*.py")).empty())
        return add({.variables = {{"PYTHONPATH", folder, true}}});
    }
  }

  // As the project lists it, if it does.
  std::string requirement_with(const std::string& module) const {
    const std::string_view known = distribution_with(module);
    const std::string name = known.empty() ? normal_name(module) : std::string(known);
    for (const std::string& listed : unmet_requirements(false)) {
      if (name_in_requirement(listed) == name || are_builds_of_one_package(name_in_requirement(listed), name))
        return listed;
    }
    const bool is_from_an_address = context_.project.requirement_for(name) != nullptr;
    return !known.empty() && !is_from_an_address && examined_.distribution(name) == nullptr ? name : "";
  }

  // Each would otherwise cost an attempt of its own.
  std::vector<std::string> missing_imports_of_failing_file() const {
    static const Pattern statement(R"(^(?:import|from) (\w+))");
    std::vector<std::string> missing;
    const std::string code = run_.own_frames.empty() ? "" : peek_text(context_.disk, run_.own_frames.back().path);
    for (const std::string_view line : split(code, "\r\n")) {
      const std::string module(statement.first(line));
      if (module.empty() || has_module(subject_.context.disk, examined_.python, module) || is_part_of_project(module))
        continue;
      if (const std::string wanted = requirement_with(module); !wanted.empty()) add_once(missing, wanted);
    }
    return missing;
  }

  void add_missing_module() {
    static const Pattern no_module(R"(No module named '([\w.]{1,100})')");
    const std::string module(run_.explanation.error ? no_module.first(run_.explanation.error->text) : "");
    const std::string top =
        is_namespace(module.substr(0, module.find('.'))) ? module : module.substr(0, module.find('.'));
    if (module.empty() || has_module(subject_.context.disk, examined_.python, top)) return;
    add_project_to_path(top);
    const std::string wanted = requirement_with(top);
    std::vector<std::string> all = unmet_requirements(false);
    add_all(all, missing_imports_of_failing_file());
    if (!wanted.empty()) all.push_back(wanted);
    Goal at_once = goal_for({}, run_);
    at_once.request.add({.wanted = all});
    for (const std::string& name : all) {
      const bool is_listed = context_.project.requirement_for(name_in_requirement(name)) != nullptr;
      at_once.reasons[name_in_requirement(name)] = name == wanted ? run_.summary()
                                                   : is_listed    ? tr("The project's requirements list it.")
                                                                  : tr("The program imports it.");
    }
    if (!wanted.empty() || !unmet_requirements(false).empty()) add(at_once);
    if (!wanted.empty()) want({wanted});
    if (wanted.empty() && !is_part_of_project(top) && is_plain_word(top) &&
        !is_a_name_within_python(normal_name(top)) && examined_.distribution(normal_name(top)) == nullptr &&
        leads_.stated.empty())
      leads_.unknown_module = top;
  }

  // "requires accelerate>=0.26.0", "pip install sentencepiece". A log is anybody's text, so the name must be known.
  void add_named_in_error() {
    static const Pattern requirement(R"(([A-Za-z][\w.-]{0,60}) ?((?:[<>=]=?\d[\d.]*\d,?){1,2}))");
    static const Pattern command(R"(pip install (?:-U |--upgrade )?['"`]?([A-Za-z][\w-]{0,60}))");
    const std::string text = run_.explanation.error ? run_.explanation.error->text : "";
    for (const Pattern* form : {&requirement, &command}) {
      const std::optional<Groups> groups = form->find(text);
      if (!groups) continue;
      const std::string name = normal_name(groups->at(1));
      std::string wanted = name + std::string(groups->size() > 2 ? groups->at(2) : "");
      if (wanted.ends_with(',')) wanted.pop_back();
      const Distribution* present = examined_.distribution(name);
      if (present != nullptr ? as_suspect(present, examined_) && !is_met(wanted) : is_known_package(name))
        want({wanted});
    }
  }

  void add_broken_pins() {
    for (const Finding& finding : found_) {
      const auto is_suspect = [&](const std::string& name) {
        return std::ranges::count(leads_.suspects, name, &Suspect::name) > 0;
      };
      if (finding.is_problem() && may_be_a_version(finding.id) &&
          std::ranges::any_of(finding.subjects.packages, is_suspect))
        add_requests_of(finding);
    }
  }

  // The search goes back through the releases itself.
  void add_guesses(const Cause& cause) {
    if (!cause.missing_module.empty() && examined_.distribution(distribution_with(cause.missing_module)) == nullptr)
      return;
    for (const PackageRequest& guess : guesses_for(cause, "", examined_)) {
      const Goal goal = goal_for(guess, run_);
      if (guess.steps_back == 0 && std::ranges::count(leads_.stated, goal) == 0) leads_.guesses.push_back(goal);
    }
  }

  const CommandRun& run_;
  const Findings& found_;
  const Context& context_;
  const Subject& subject_;
  const ExaminedEnvironment& examined_;
  Leads leads_;
};

}  // namespace

Goal goal_for(PackageRequest request, const CommandRun& run) {
  Goal goal{std::move(request)};
  for (const auto* names : {&goal.request.wanted, &goal.request.reinstall, &goal.request.remove}) {
    for (const std::string& name : *names) goal.reasons.emplace(name_in_requirement(name), run.summary());
  }
  return goal;
}

Leads leads_from(const CommandRun& run, const Findings& found, const Context& context, const Subject& subject) {
  if (run.outcome == CommandRun::Outcome::failed) return LeadFinder(run, found, context, subject).find();
  const bool may_wait_for_lock = run.outcome == CommandRun::Outcome::waiting &&
                                 std::ranges::count(found, FindingId::jit_stale_lock, &Finding::id) > 0;
  return {.fault = may_wait_for_lock ? Leads::Fault::environment : Leads::Fault::input,
          .suspects_own_fixes = may_wait_for_lock};
}

}  // namespace nvpe::repair
