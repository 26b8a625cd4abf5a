// Finds the top-level modules that could be imported before a change, and cannot after it.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "repair/context.h"
#include "repair/judge.h"

namespace nvpe::repair {

class ModuleGuard {
 public:
  // `done` are imports that were already tried in the original.
  ModuleGuard(const Context& context, const Subject& original, const ImportChecks& done = {});

  bool is_originals(const std::string& module) const { return packages_.contains(module); }
  bool worked_before(const Subject& subject, const std::string& module);
  // Of the original's modules that `done` has not loaded.
  ImportChecks newly_failing(const Subject& subject, const ImportChecks& done = {});
  // Before the first attempt that has no trial, since the original cannot be asked during one.
  void prepare_for_changes(const ImportChecks& done = {});

 private:
  ImportChecks other_failures(const Subject& subject, const ImportChecks& done);

  const Context& context_;
  Subject original_;
  std::map<std::string, std::string> packages_;  // of the original, by top-level module
  std::map<std::string, bool> worked_;           // in the original, by module
};

// A trial's files appear in the output under the paths that they would have in the environment.
void run_imports(const Context& context, const Subject& subject, ImportChecks& imports);

}  // namespace nvpe::repair
