#pragma once

#include "core/base/disk.h"
#include "core/machine/facts.h"

namespace nvpe {

// The folder of the environment that the user means by `typed`: a folder, a file in it, a project, a conda
// environment's name, or nothing at all. Throws Failure if there is none, or more than one.
std::string chosen_environment(Disk& disk, const MachineFacts& machine, const std::string& typed);

}  // namespace nvpe
