// Notices when a run of the user's command changes files that the project already had, such as checkpoints.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/disk.h"

namespace nvpe::repair {

class ProjectChanges {
 public:
  ProjectChanges(Disk& disk, std::vector<std::string> folders);

  // Those that were changed or deleted. Each is returned once.
  std::vector<std::string> take();

 private:
  using Stamps = std::map<std::string, Stamp>;

  Stamps files_now() const;

  Disk& disk_;
  std::vector<std::string> folders_;
  Stamps watched_;
};

}  // namespace nvpe::repair
