// Notices when a run of the user's command changes files that the project already had, such as checkpoints.
#pragma once

#include <string>
#include <vector>

#include "core/base/disk.h"
#include "core/base/path_key.h"

namespace nvpe::repair {

class ProjectChanges {
 public:
  ProjectChanges(Disk& disk, std::vector<std::string> folders);

  // Those that were changed or deleted. Each is returned once.
  std::vector<std::string> take();

 private:
  PathMap<Stamp> files_now() const;

  Disk& disk_;
  std::vector<std::string> folders_;
  PathMap<Stamp> watched_;
};

}  // namespace nvpe::repair
