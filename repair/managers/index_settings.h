// uv does not read pip.ini, and must still take its packages from the indexes that the user gave pip.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace nvpe::repair {

// A URL may hold a password, so it goes into a variable and not into the command line.
struct UvSettings {
  std::map<std::string, std::string> variables{};
  std::vector<std::string> arguments{};
};

// From the output of `pip config list`.
UvSettings uv_settings_from_pip(std::string_view listing);

}  // namespace nvpe::repair
