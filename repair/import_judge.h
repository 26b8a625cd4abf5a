// Judges by doctor's checks and by imports.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "repair/context.h"
#include "repair/judge.h"

namespace nvpe::repair {

class ImportJudge final : public Judge {
 public:
  explicit ImportJudge(const Context& context) : context_(context) {}

  Health assess(const Subject& subject) override;
  void prepare_for_changes() override;

 private:
  ImportChecks imports_for(const Subject& subject, const Findings& findings) const;
  void run(const Subject& subject, ImportChecks& imports) const;
  void run_and_confirm(const Subject& subject, ImportChecks& imports);
  Health health_of(const Subject& subject, Diagnosis diagnosis, ImportChecks imports);
  // Tries every top-level module of the original that `done` has not loaded, and returns those that fail.
  ImportChecks other_failures(const Subject& subject, const ImportChecks& done);
  bool worked_before(const Subject& subject, const std::string& module);

  const Context& context_;
  std::optional<Subject> original_;
  std::optional<Health> start_;
  ImportChecks first_imports_;
  std::map<std::string, std::string> packages_;  // of the original, by top-level module
  std::map<std::string, bool> worked_;           // in the original, by module
  std::set<std::string> confirmed_;              // failures that were seen twice
};

}  // namespace nvpe::repair
