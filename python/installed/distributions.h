// The packages of an environment, from the records that pip, uv and conda keep.
#pragma once

#include "python/installed/distribution.h"
#include "python/installed/modules.h"
#include "python/installed/python.h"

namespace nvpe {

// Only their names, versions and folders, as far as one listing of each module folder shows them.
std::vector<Distribution> list_distributions(Disk& disk, const Python& python);

// In the order in which Python finds them. Throws if there are far more than any real environment has.
std::vector<Distribution> read_distributions(Disk& disk, const Environment& environment, const Python& python);

// Whether it is an editable install of which every source folder is known to be gone.
bool is_source_gone(Disk& disk, const Distribution& package);

}  // namespace nvpe
