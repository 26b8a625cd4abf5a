#include "repair/import_judge.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "diagnose/explain/explain.h"
#include "repair/search.h"

namespace nvpe::repair {
namespace {

std::optional<EndingError> error_of(const ImportCheck& check) {
  std::string log = formatted("\n{}\n", check.output);
  return explain_log([&] { return std::exchange(log, {}); }).error;
}

// It has no keyboard here, so this says nothing about the package.
bool asks_for_input(const ImportCheck& check) {
  const std::optional<EndingError> error = check.has_imported() ? std::nullopt : error_of(check);
  return error && error->type == "EOFError" && contains(check.output, "input(");
}

std::string failure_key(const ImportCheck& check) {
  const std::optional<EndingError> error = error_of(check);
  return formatted("{} {} {}", check.modules.front(), check.exit_code, error ? error->title() : "");
}

}  // namespace

Health ImportJudge::assess(const Subject& subject) {
  const Diagnosis diagnosis = context_.diagnose(subject.context);
  ImportChecks imports = imports_for(subject, diagnosis.findings);
  run_and_confirm(subject, imports);
  if (!guard_) {
    guard_.emplace(context_, subject, imports);
    first_imports_ = imports;
    return start_.emplace(health_of(subject, diagnosis, imports));
  }
  Health health = health_of(subject, diagnosis, imports);
  // Only a change that could be applied is worth the longer check.
  if (!health.is_better_than(*start_)) return health;
  const std::size_t count = imports.size();
  add_all(imports, guard_->newly_failing(subject, imports));
  return imports.size() == count ? health : health_of(subject, diagnosis, imports);
}

void ImportJudge::prepare_for_changes() { guard_->prepare_for_changes(first_imports_); }

bool ImportJudge::has_goals(const Health& health) const {
  return !goals_for(health.diagnosis().findings, !context_.original.gpus.empty()).empty();
}

std::optional<Attempt> ImportJudge::search(const SearchSteps& steps, const Health& start) {
  return Search(steps, start, !context_.original.gpus.empty()).run();
}

// A new release may have other modules or none, so those of the first check are imported under their old names.
ImportChecks ImportJudge::imports_for(const Subject& subject, const Findings& findings) const {
  std::set<std::string> packages;
  for (const ImportCheck& first : first_imports_) packages.insert(first.package);
  ImportChecks imports = import_checks_for(subject.context, findings, packages);
  for (const ImportCheck& first : first_imports_) {
    const auto same = std::ranges::find(imports, first.package, &ImportCheck::package);
    if (same == imports.end()) {
      imports.push_back({first.package, {first.modules.front()}});
    } else if (std::ranges::count(same->modules, first.modules.front()) == 0) {
      same->modules.insert(same->modules.begin(), first.modules.front());
    }
  }
  return imports;
}

// A failure can come from the network, a busy disk or a first start.
void ImportJudge::run_and_confirm(const Subject& subject, ImportChecks& imports) {
  run_imports(context_, subject, imports);
  ImportChecks again;
  std::vector<ImportCheck*> firsts;
  for (ImportCheck& check : imports) {
    if (check.has_passed() || confirmed_.contains(failure_key(check))) continue;
    again.push_back({check.package, check.modules, check.gpu_step});
    firsts.push_back(&check);
  }
  run_imports(context_, subject, again);
  for (std::size_t index = 0; index < again.size(); ++index) {
    if (!again[index].has_passed()) confirmed_.insert(failure_key(again[index]));
    *firsts[index] = std::move(again[index]);
  }
}

Health ImportJudge::health_of(const Subject& subject, Diagnosis diagnosis, ImportChecks imports) {
  std::set<std::string> harmed;
  for (const ImportCheck& check : imports) {
    const std::string& module = check.modules.front();
    const auto is_same = [&](const ImportCheck& first) { return first.modules.front() == module; };
    const auto first = std::ranges::find_if(first_imports_, is_same);
    if (check.has_imported() || !guard_->is_originals(module)) continue;
    if (first != first_imports_.end() ? first->has_imported() : guard_->worked_before(subject, module))
      harmed.insert(check.package);
  }
  std::erase_if(imports, [&](const ImportCheck& check) {
    if (harmed.contains(check.package) || !asks_for_input(check)) return false;
    diagnosis.is_complete = false;
    diagnosis.checks.push_back({verbatim("import " + check.modules.front()), CheckResult::not_checked,
                                tr("{package} waits for input when it is imported", {{"package", check.package}})});
    return true;
  });
  add_results_of(imports, subject.context, diagnosis);
  return {std::move(diagnosis), imports, std::move(harmed)};
}

}  // namespace nvpe::repair
