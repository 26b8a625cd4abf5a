// What conda has installed, from its conda-meta folder.
#pragma once

#include "core/base/path_key.h"
#include "python/installed/distribution.h"

namespace nvpe {

// Adds the package that a file such as conda-meta\pytorch-2.5.1-cuda126_py312.json describes. If it also has a record
// in pip's form, that one is completed instead. `by_record` gives the places of those in `all`.
void add_conda_record(Disk& disk, const std::string& path, const PathMap<std::size_t>& by_record,
                      std::vector<Distribution>& all);

}  // namespace nvpe
