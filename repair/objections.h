// Harm that no import would show. A plan that does any is never tried.
#pragma once

#include <optional>

#include "python/examined_environment.h"
#include "repair/plan.h"
#include "repair/transaction/changes.h"

namespace nvpe::repair {

// The installed package that the change replaces or removes, or null.
const Distribution* package_changed_by(const PackageChange& change, const ExaminedEnvironment& examined);

std::optional<Message> objection_to(const Plan& plan, const ExaminedEnvironment& examined);
// Once the new files are known. `after` shows the environment with them.
std::optional<Message> objection_to_files(const Plan& plan, const FileChanges& files, Disk& before, Disk& after,
                                          const ExaminedEnvironment& examined);

}  // namespace nvpe::repair
