// What to ask a package manager's resolver, and how to read its answer. nvpe resolves nothing itself.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "diagnose/finding.h"
#include "python/examined_environment.h"

namespace nvpe {

struct Remedy : PackageRequest {
  std::vector<std::string> dll_folders{};
  bool operator==(const Remedy&) const = default;
};

struct ResolverQuestion {
  std::vector<std::string> requirements;
  std::vector<std::string> constraints;  // they hold only for what gets installed
};

// Asked for one package alone, pip breaks others without a word. So the first two name every package that nothing
// requires: at its version, and then at any. The third is for an environment that breaks a pin elsewhere and works.
bool breaks_other_pins(const Remedy& remedy, const ExaminedEnvironment& examined);
std::vector<ResolverQuestion> questions_for(const Remedy& remedy, const ExaminedEnvironment& examined);

struct PackageChange {
  std::string name;
  std::string from;  // empty for one that is new
  std::string to;    // empty for one that goes
  bool is_condas = false;

  std::string_view action() const;  // install, upgrade, downgrade, reinstall or remove
  bool operator==(const PackageChange&) const = default;
};

using PackageChanges = std::vector<PackageChange>;

// Each is nothing if the answer cannot be read.
std::optional<PackageChanges> changes_in_pip_report(std::string_view json, const ExaminedEnvironment& examined);
std::optional<PackageChanges> changes_in_uv_output(std::string_view text, const ExaminedEnvironment& examined);
std::optional<PackageChanges> changes_in_conda_answer(std::string_view json);

// Those worth trying, in order: all that doctor is sure of at once, then each alone, then the guesses. The remedies of
// one inner list are rivals, of which the one that changes least is taken first.
std::vector<std::vector<Remedy>> remedies_to_try(const Findings& findings);

}  // namespace nvpe
