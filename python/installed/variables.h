// The .pth file through which `repair` sets environment variables for one environment. Python reads it at every start,
// so they also hold in an IDE, in a notebook and without activation.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nvpe {

constexpr std::string_view kVariablesFile = "nvpe-variables.pth";

struct EnvironmentVariable {
  std::string name;
  std::string value;          // empty to clear it
  bool is_prepended = false;  // to a list such as PATH

  // What it makes of the value that Python was started with.
  std::string applied_to(const std::string& inherited) const;
  bool operator==(const EnvironmentVariable&) const = default;
};

using EnvironmentVariables = std::vector<EnvironmentVariable>;

std::string line_setting(const EnvironmentVariable& variable);
// Unlike a bare path, which older Pythons read in the ANSI code page, this line is ASCII.
std::string line_adding_module_folder(const std::string& folder);
// From the lines that set them, in their order.
EnvironmentVariables variables_set_by(std::string_view text);

}  // namespace nvpe
