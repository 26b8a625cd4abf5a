// What to ask pip's or uv's resolver. nvpe resolves nothing itself.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "python/examined_environment.h"
#include "repair/managers/wheel_installer.h"

namespace nvpe::repair {

struct Wish {
  std::vector<std::string> wanted;  // such as "numpy<2"
  std::vector<std::string> bounds{};
  std::set<std::string> leaving{};  // packages that the plan removes or replaces otherwise, so their pins do not count
  bool is_guess = false;            // so it is not meant to meet a pin that is broken already
  bool may_build = false;           // a package that has no native code, from source
};

// For Question::wheels_only, so that pure Python packages can come as source.
std::vector<std::string> native_packages(const ExaminedEnvironment& examined);

// The fewest installs that meet the wish, by up to three dry runs.
std::optional<PackageChanges> least_changes(WheelInstaller& installer, const Wish& wish,
                                            const ExaminedEnvironment& examined);

}  // namespace nvpe::repair
