// The only file here that includes toml11, which is slow to compile.
#include <toml.hpp>

#include <algorithm>
#include <mutex>

#include "core/base/json.h"
#include "core/base/text.h"
#include "python/project/project_files.h"

namespace nvpe {
namespace {

// The parser recurses for each bracket and each dot of a key, and quotes the whole line for each value.
bool is_too_much_for_the_parser(std::string_view text) {
  constexpr std::size_t kLargest = 256 << 10;
  constexpr std::size_t kLongestLine = 4000;
  constexpr std::ptrdiff_t kDeepest = 100;
  std::ptrdiff_t depth = 0;
  for (const std::string_view line : split(text, "\n")) {
    const auto count = [&](char c) { return std::ranges::count(line, c); };
    depth += count('[') + count('{');
    if (line.size() > kLongestLine || depth + count('.') > kDeepest) return true;
    if (line.find_first_of("#\"'") == std::string_view::npos || count('[') + count('{') >= count(']') + count('}'))
      depth = std::max<std::ptrdiff_t>(depth - count(']') - count('}'), 0);
  }
  return text.size() > kLargest;
}

Json json_of(const toml::ordered_value& value) {
  if (value.is_string()) return value.as_string();
  if (value.is_boolean()) return value.as_boolean();
  Json json;
  if (value.is_array()) {
    json = Json::array();
    for (const toml::ordered_value& item : value.as_array()) json.push_back(json_of(item));
  } else if (value.is_table()) {
    json = Json::object();
    for (const auto& [key, item] : value.as_table()) json[key] = json_of(item);
  }
  return json;
}

}  // namespace

Json parse_toml_as_json(const std::string& text) {
  static std::mutex one_at_a_time;  // see CMakeLists.txt
  const std::scoped_lock lock(one_at_a_time);
  if (is_too_much_for_the_parser(text)) return {};
  try {
    return json_of(toml::parse_str<toml::ordered_type_config>(text + '\n'));
  } catch (const toml::exception&) {
    return {};
  }
}

}  // namespace nvpe
