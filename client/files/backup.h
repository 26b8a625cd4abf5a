#pragma once

#include <string>

#include "core/base/disk.h"

namespace nvpe {

// Leaves a copy named as fixNvPe.py's. One that is there already is never overwritten: it serves if it has the
// same bytes, or if the file has been patched since. Throws IoError otherwise.
void make_backup(Disk& disk, const std::string& path, bool is_original);

}  // namespace nvpe
