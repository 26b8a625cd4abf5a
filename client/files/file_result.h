#pragma once

#include <vector>

#include "protocol/replies.h"

namespace nvpe {

struct FileResult : FileStatus {
  bool named_by_user = false;  // so it is shown even if it has no GPU code
};

using FileResults = std::vector<FileResult>;

}  // namespace nvpe
