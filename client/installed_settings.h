#pragma once

#include "config/scope.h"

namespace nvpe {

// `name` is what errors call the file.
std::vector<Assignment> read_settings_file(const std::string& path, const std::string& name);
// What the installed service runs with; the defaults where there is none.
ResolvedSettings installed_settings();
Scope installed_scope();

}  // namespace nvpe
