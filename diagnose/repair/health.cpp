#include "diagnose/repair/health.h"

#include <algorithm>

#include "core/base/text.h"

namespace nvpe {
namespace {

// They stay the same when the versions in the summary change.
std::vector<std::string> keys_of(const Finding& finding) {
  std::vector<std::string> keys;
  keys.reserve(finding.failed_imports.size());
  for (const std::string& package : finding.failed_imports) keys.push_back("import " + package);
  if (keys.empty()) keys.push_back(finding.identity());
  return keys;
}

}  // namespace

Health::Health(Diagnosis diagnosis, const ImportChecks& trials) : diagnosis_(std::move(diagnosis)) {
  add_working(trials);
  for (const ImportCheck& trial : trials) {
    tried_.insert(trial.package);
    if (!trial.has_imported()) failing_.insert(trial.package);
  }
  for (const Finding& finding : diagnosis_.findings) {
    if (!finding.is_problem()) continue;
    for (const std::string& key : keys_of(finding))
      faults_[key] = {finding.severity,
                      finding.failed_imports.empty() ? joined(finding.advice(), {}) : finding.evidence.front()};
  }
}

void Health::add_working(const ImportChecks& trials) {
  for (const ImportCheck& trial : trials) {
    if (!trial.has_imported()) continue;
    tried_.insert(trial.package);
    imported_.insert(trial.package);
    if (trial.has_passed() && !trial.gpu_step.empty()) on_gpu_.insert(trial.package);
  }
}

std::vector<std::string> Health::broken_since(const Health& before) const {
  std::vector<std::string> broken;
  for (const std::string& package : before.imported_) {
    const bool has_lost_gpu =
        before.on_gpu_.contains(package) && tried_.contains(package) && !on_gpu_.contains(package);
    if (failing_.contains(package) || has_lost_gpu) broken.push_back(package);
  }
  return broken;
}

bool Health::is_better_than(const Health& before) const {
  const auto is_new_error = [&](const auto& entry) {
    // An import that worked counts as broken, and one that was not tried may have failed all along.
    const bool is_import = entry.first.starts_with("import ");
    const bool fails_on_gpu = is_import && imported_.contains(entry.first.substr(std::string_view("import ").size()));
    return entry.second.severity == Severity::error && !before.faults_.contains(entry.first) &&
           (!is_import || fails_on_gpu);
  };
  return broken_since(before).empty() && std::ranges::none_of(faults_, is_new_error) && !cured_since(before).empty();
}

Findings Health::cured_since(const Health& before) const {
  Findings cured;
  for (const Finding& finding : before.diagnosis_.findings) {
    const auto is_gone_now = [&](const std::string& key) { return !faults_.contains(key); };
    const auto fails_now = [&](const std::string& package) { return failing_.contains(package); };
    const bool has_only_changed =
        finding.failed_imports.empty() && std::ranges::any_of(finding.subjects.packages, fails_now);
    if (finding.is_problem() && !has_only_changed && std::ranges::any_of(keys_of(finding), is_gone_now))
      cured.push_back(finding);
  }
  return cured;
}

}  // namespace nvpe
