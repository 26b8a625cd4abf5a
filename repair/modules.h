// The top-level modules of an environment, which a repair must not break.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "repair/context.h"
#include "repair/judge.h"

namespace nvpe::repair {

// Each with its package. In a namespace that packages share, a module is like google.protobuf.
std::map<std::string, std::string> top_level_modules(const ExaminedEnvironment& examined);

// A Python that is started like this ends an import check by listing what it has loaded.
Program listing_loaded_modules(Program python);
std::set<std::string> modules_loaded_by(const ImportChecks& imports);

// Imports them one after another, in as few Pythons as possible. Throws Interrupted.
std::vector<std::string> modules_that_fail(const Context& context, const Subject& subject,
                                           std::vector<std::string> modules);

}  // namespace nvpe::repair
