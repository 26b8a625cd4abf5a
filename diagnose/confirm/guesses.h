// Package changes for an import that fails although no metadata says why. Only trying them can tell.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnose/explain/cause.h"
#include "python/examined_environment.h"

namespace nvpe {

// The likeliest first. They name only packages that are installed, or that our own tables give.
std::vector<PackageRequest> guesses_for(const Cause& cause, const std::string& imported,
                                        const ExaminedEnvironment& examined);

// After a step back that led to `version` and did not help: a longer one, until it is no use.
std::optional<PackageRequest> further_back(const PackageRequest& tried, const std::string& version);

}  // namespace nvpe
