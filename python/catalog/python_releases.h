// Python's series, and when packages took each of them up.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/base/versions.h"

namespace nvpe {

struct PythonRelease {
  std::string_view series;
  std::string_view has_wheels_from;  // by this day, most packages for machine learning had Windows wheels for it
};

// uv supports none before it.
inline const Version kOldestUsablePython{3, 7};

// The oldest first.
std::span<const PythonRelease> python_releases();
// A series that is not listed yet is taken to follow the others, one a year.
std::string first_day_with_wheels(std::string_view series);
// Whether some release of the series is in a range such as ">=3.8.1,<3.11".
bool python_is_allowed(std::string_view series, std::string_view range);

}  // namespace nvpe
