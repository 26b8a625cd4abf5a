// `doctor --run`: what to import, and what to make of the outcome.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/runner.h"
#include "diagnose/doctor/doctor.h"

namespace nvpe {

// Each has a Python to itself. One that crashes then hides no other, and none works only because another came first.
struct ImportCheck {
  std::string package;
  std::vector<std::string> modules;
  std::string gpu_step{};  // the name of a function of the probe, or empty

  // What became of it.
  std::string output{};
  std::uint32_t exit_code = 0;
  bool has_hung = false;

  bool has_imported() const;
  bool has_passed() const;
  // For python.exe.
  std::vector<std::string> arguments(const Python& python) const;
};

using ImportChecks = std::vector<ImportCheck>;

// The frameworks, each package that nothing requires, those that `findings` have doubts of, and those in `also`.
ImportChecks import_checks_for(const CheckContext& context, const Findings& findings,
                               const std::set<std::string>& also = {});

// A few at a time. `python` starts the environment's Python, and gets the probe's arguments. Throws Interrupted.
void run_import_checks(Runner& runner, const Program& python, const CheckContext& context, ImportChecks& checks,
                       const std::function<void(const Message&)>& on_progress);

// A failure adds its real error to the finding that predicted it, or becomes one. A pin that does no harm becomes a
// note.
void add_results_of(const ImportChecks& checks, const CheckContext& context, Diagnosis& diagnosis);

}  // namespace nvpe
