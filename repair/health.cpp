#include "repair/health.h"

#include <algorithm>

namespace nvpe::repair {

Health::Health(Diagnosis diagnosis, const ImportChecks& imports, std::set<std::string> harmed)
    : diagnosis_(std::move(diagnosis)), harmed_(std::move(harmed)) {
  for (const ImportCheck& check : imports) {
    (check.has_imported() ? imported_ : failing_).insert(check.package);
    if (check.has_passed() && !check.gpu_step.empty()) on_gpu_.insert(check.package);
  }
  for (const std::string& package : failing_) imported_.erase(package);
  for (const Finding& finding : diagnosis_.findings) problems_.merge(problems_in(finding));
}

Health::Health(Diagnosis diagnosis, CommandRun command, std::set<std::string> harmed)
    : Health(std::move(diagnosis), ImportChecks{}, std::move(harmed)) {
  command_ = std::move(command);
}

Verdict Health::verdict() const {
  if (!command_) return diagnosis_.verdict();
  return {.problems = command_->works() ? Messages{} : Messages{command_->summary()}};
}

std::vector<std::string> Health::broken_since(const Health& before) const {
  std::set<std::string> broken;
  for (const std::string& package : harmed_) {
    if (!before.harmed_.contains(package)) broken.insert(package);
  }
  for (const std::string& package : before.imported_) {
    const bool has_lost_gpu =
        before.on_gpu_.contains(package) && imported_.contains(package) && !on_gpu_.contains(package);
    if (failing_.contains(package) || has_lost_gpu) broken.insert(package);
  }
  return {broken.begin(), broken.end()};
}

Findings Health::fixed_since(const Health& before) const {
  Findings fixed;
  for (const Finding& finding : before.diagnosis_.findings) {
    const auto is_gone = [&](const auto& problem) { return !problems_.contains(problem.first); };
    const auto fails_now = [&](const std::string& package) { return failing_.contains(package); };
    const bool has_only_changed =
        finding.failed_imports.empty() && std::ranges::any_of(finding.subjects.packages, fails_now);
    if (!has_only_changed && std::ranges::any_of(problems_in(finding), is_gone)) fixed.push_back(finding);
  }
  return fixed;
}

bool Health::is_better_than(const Health& before) const {
  if (command_ && before.command_) return broken_since(before).empty() && command_->is_further_than(*before.command_);
  return broken_since(before).empty() && !has_new_error_since(before) && !fixed_since(before).empty();
}

bool Health::is_as_good_as(const Health& other) const {
  if (command_ && other.command_) return broken_since(other).empty() && command_->is_as_far_as(*other.command_);
  const auto fails_there_too = [&](const std::string& package) { return other.failing_.contains(package); };
  return broken_since(other).empty() && !has_new_error_since(other) && std::ranges::all_of(failing_, fails_there_too);
}

bool Health::has_new_error_since(const Health& before) const {
  Problems others = problems_;
  // An import that worked before counts as broken. Any other has failed all along.
  for (const std::string& package : failing_) others.erase(import_key(package));
  return std::ranges::any_of(others, [&](const auto& problem) {
    return problem.second.severity == Severity::error && !before.problems_.contains(problem.first);
  });
}

}  // namespace nvpe::repair
