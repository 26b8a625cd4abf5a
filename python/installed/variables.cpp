#include "python/installed/variables.h"

#include "core/base/json.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr std::string_view kBeforeVariable = "import os; variable, value, is_prepended = ";
constexpr std::string_view kAfterVariable =
    R"(; old = os.environ.pop(variable, ""); )"
    R"(value = (old if value in old else value + ";" + old) if is_prepended and old else value; )"
    R"(value and os.environ.update({variable: value}))";

}  // namespace

std::string EnvironmentVariable::applied_to(const std::string& inherited) const {
  if (!is_prepended || inherited.empty()) return value;
  return contains(inherited, value) ? inherited : formatted("{};{}", value, inherited);
}

// Such a JSON array is also a valid Python literal.
std::string line_setting(const EnvironmentVariable& variable) {
  const Json fields = Json::array({variable.name, variable.value, variable.is_prepended ? 1 : 0});
  return formatted("{}{}{}\n", kBeforeVariable, json_text(fields), kAfterVariable);
}

std::string line_adding_module_folder(const std::string& folder) {
  return formatted("import sys; sys.path.append({})\n", json_text(folder));
}

EnvironmentVariables variables_set_by(std::string_view text) {
  EnvironmentVariables variables;
  for (std::string_view line : split(text, "\r\n")) {
    if (!line.starts_with(kBeforeVariable) || !line.ends_with(kAfterVariable)) continue;
    line.remove_suffix(kAfterVariable.size());
    const Json fields = parse_json(line.substr(kBeforeVariable.size()));
    if (fields.is_array() && fields.size() == 3 && fields[0].is_string() && fields[1].is_string())
      variables.push_back({fields[0].get<std::string>(), fields[1].get<std::string>(), fields[2] == 1});
  }
  return variables;
}

}  // namespace nvpe
