#pragma once

#include "core/base/disk.h"

namespace nvpe::posix {

std::unique_ptr<Disk> open_disk(Links links);
// `code` is a value of errno.
IoError error_from(int code, std::string_view operation, std::string_view path);

}  // namespace nvpe::posix
