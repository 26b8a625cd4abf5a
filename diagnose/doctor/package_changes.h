#pragma once

#include "diagnose/action.h"
#include "python/examined_environment.h"

namespace nvpe {

// With the commands of this environment's package manager. They also name the packages that the change would break, so
// that following them does not cause the next failure.
ChangePackages change_packages(const ExaminedEnvironment& examined, PackageRequest request);

PackageRequest reinstalling(const Distribution& package);

}  // namespace nvpe
