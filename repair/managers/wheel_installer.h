// pip or uv. Neither is ever asked to change the user's environment: they resolve against it, and fill a trial.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "repair/managers/tools.h"
#include "repair/plan.h"

namespace nvpe::repair {

struct Question {
  std::vector<std::string> requirements;
  std::vector<std::string> constraints{};  // they hold only for what gets installed
  bool is_exact = false;                   // just these, without their dependencies, even if they are installed
  bool ignores_installed = false;          // as for a new environment
  std::string as_of{};                     // no release after this day
  // The packages that must not be built from source, which runs their code even in a dry run.
  std::vector<std::string> wheels_only{":all:"};
};

class WheelInstaller {
 public:
  virtual ~WheelInstaller() = default;

  // What would be installed, each with `name` and `to`.
  virtual std::optional<PackageChanges> resolve(const Question& question) = 0;
  // Into a folder with an environment's layout. The launchers in Scripts name the real Python.
  virtual bool install(const Arguments& pins, const std::string& prefix) = 0;
  // Fills in `bytes` where the index tells.
  virtual void add_sizes(PackageChanges& changes) = 0;
};

Arguments pins_of(const PackageChanges& changes);
// As arguments for pip or uv.
Arguments arguments_for(const Question& question, Workspace& workspace);
// For those that have a URL and no size yet.
void ask_for_sizes(Tools& tools, PackageChanges& changes);

}  // namespace nvpe::repair
