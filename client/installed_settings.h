#pragma once

#include "config/scope.h"

namespace nvpe {

// `name` is what errors call the file.
std::vector<Assignment> read_settings_file(const std::string& path, const std::string& name);
// What the installed service runs with; the defaults where there is none.
ResolvedSettings installed_settings();
Scope installed_scope();
// Whatever is wrong with the other settings, since the report is how the admin learns of that.
std::string installed_report_to();

}  // namespace nvpe
