// Keeps a plan's new packages in a folder with an environment's layout. A later plan reuses what it can.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/base/path_key.h"
#include "repair/managers/managers.h"
#include "repair/transaction/changes.h"

namespace nvpe::repair {

class Staging {
 public:
  explicit Staging(Managers& managers)
      : managers_(managers), context_(managers.tools.context), folder_(managers.tools.workspace.at("env")) {}

  const std::string& folder() const { return folder_; }

  // The folder then holds the plan's new files, as they were installed, and nothing else. Nothing if a package manager
  // failed. Throws Interrupted.
  std::optional<FileChanges> stage(const Plan& plan);
  // Whether that file came from `stage`.
  bool has(const std::string& path) const;
  // After nvpe has edited a staged file, so that the next `stage` installs its package again.
  void note_edit(const std::string& path);

 private:
  struct Staged {
    PackageRecord record;
    PathMap<Stamp> files{};
  };

  PathMap<Stamp> files_present() const;
  void keep_only(const Plan& plan);
  bool stage_wheels(const Plan& plan, Source source);
  bool stage_from_conda(const Plan& plan);
  std::vector<PackageRecord> old_records(const PackageChange& change) const;

  Managers& managers_;
  const Context& context_;
  std::string folder_;
  std::map<std::string, Staged> staged_;  // by the change's result
};

}  // namespace nvpe::repair
