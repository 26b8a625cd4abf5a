// Judges by doctor's checks and by imports.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "repair/context.h"
#include "repair/judge.h"
#include "repair/module_guard.h"

namespace nvpe::repair {

class ImportJudge final : public Judge {
 public:
  explicit ImportJudge(const Context& context) : context_(context) {}

  Health assess(const Subject& subject) override;
  void prepare_for_changes() override;
  bool has_goals(const Health& health) const override;
  std::optional<Attempt> search(const SearchSteps& steps, const Health& start) override;

 private:
  ImportChecks imports_for(const Subject& subject, const Findings& findings) const;
  void run_and_confirm(const Subject& subject, ImportChecks& imports);
  Health health_of(const Subject& subject, Diagnosis diagnosis, ImportChecks imports);

  const Context& context_;
  std::optional<ModuleGuard> guard_;
  std::optional<Health> start_;
  ImportChecks first_imports_;
  std::set<std::string> confirmed_;  // failures that were seen twice
};

}  // namespace nvpe::repair
