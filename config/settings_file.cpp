#include "config/settings_file.h"

#include <boost/nowide/convert.hpp>
#include <toml.hpp>

#include <algorithm>
#include <sstream>

#include "config/paths.h"
#include "config/setting_table.h"
#include "config/settings_template.h"
#include "core/base/encoding.h"
#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

// The parser recurses for each bracket and each dot of a key, and quotes the whole line for each value.
constexpr std::size_t kMaxNesting = 200;
constexpr Translatable kLegacyText = tr_later("the text is in a legacy code page. Save the file as UTF-8");

// Accepts what is invalid TOML but can mean only one thing: `True`, and odd bytes in a comment. Those become
// U+FFFD, which is refused wherever it would matter.
std::string tidied_line(std::string_view original) {
  std::string line = boost::nowide::narrow(boost::nowide::widen(original.data(), original.size()));
  const std::string_view code = std::string_view(line).substr(0, line.find('#'));
  const std::string value = folded(trimmed(code.substr(code.find('=') + 1)));
  if (value == "true" || value == "false") return folded(code);
  return trimmed(code).empty() ? "" : line;
}

std::vector<std::string> lines_of(std::string_view bytes) {
  std::string text = replaced(replaced(decoded_text(bytes), "\r\r\n", "\n"), "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  if (text.ends_with('\x1A')) text.pop_back();                    // `copy a+b` ends a file with Ctrl-Z
  std::istringstream stream(replaced(text, "\xEF\xBB\xBF", ""));  // and leaves a byte order mark in it
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string hint_for(const std::string& line) {
  if (contains(line, "\"") && contains(line, "\\")) {
    return ". " + tr("Between double quotes a backslash starts an escape. Use single quotes: {line}",
                     {{"line", replaced(std::string(trimmed(line)), "\"", "'")}})
                      .text();
  }
  if (contains(line, "\xE2\x80")) return ". " + tr("Use straight quotes, not curly ones").text();
  if (contains(line, "\xC2\xA0")) return ". " + tr("The line has a no-break space: type it again").text();
  if (contains(line, "=") && line.find_first_of("'\"[") == std::string::npos)
    return ". " + tr("Put text in quotes").text();
  return "";
}

void check_nesting(const std::string& text, const std::string& name) {
  std::size_t brackets = 0;
  std::size_t dots = 0;
  for (const char c : text) {
    if (c == '[' || c == '{') ++brackets;
    if ((c == ']' || c == '}') && brackets > 0) --brackets;
    dots = c == '\n' || c == ',' ? 0 : dots + (c == '.' ? 1 : 0);
    if (brackets + dots > kMaxNesting)
      throw SettingsError(tr("{file} is nested more than {count} deep", {{"file", name}, {"count", kMaxNesting}}));
  }
}

toml::ordered_value parse_toml(std::string_view bytes, const std::string& name) {
  if (bytes.size() > kMaxSettingsSize)
    throw SettingsError(tr("{file} is larger than {size}", {{"file", name}, {"size", human_size(kMaxSettingsSize)}}));
  const std::vector<std::string> lines = lines_of(bytes);
  std::string text;
  for (const std::string& line : lines) text += tidied_line(line) + '\n';
  check_nesting(text, name);

  auto parsed = toml::try_parse_str<toml::ordered_type_config>(text);
  if (parsed.is_ok()) return std::move(parsed.unwrap());
  const toml::error_info& error = parsed.unwrap_err().front();
  const std::size_t number = error.locations().empty() ? 0 : error.locations().front().first.first_line_number();
  const std::string line = number >= 1 && number <= lines.size() ? lines[number - 1] : "";
  // The title starts with the name of the parser's function.
  const std::string_view cause = trimmed(std::string_view(error.title()).substr(error.title().rfind(": ") + 1));
  if (!is_valid_utf8(line.substr(0, line.find('#'))))
    throw SettingsError(
        tr("{file} line {line}: {cause}", {{"file", name}, {"line", number}, {"cause", tr(kLegacyText)}}));
  throw SettingsError(tr("{file} line {line}: {cause}", {{"file", name}, {"line", number}, {"cause", cause}}).text() +
                      hint_for(line));
}

class FileReader {
 public:
  explicit FileReader(std::string name) : name_(std::move(name)) {}

  Assignment assignment(const std::string& key, const toml::ordered_value& node) const {
    Assignment result{.name = key, .values = {}, .origin = origin(node)};
    const Setting& setting = setting_named(key, result.origin);
    for (const toml::ordered_value& item : node.is_array() ? std::span(node.as_array()) : std::span(&node, 1)) {
      result.values.push_back(item.is_table() && setting.takes_roots() ? root(item) : scalar(item));
    }
    return result;
  }

 private:
  std::string origin(const toml::ordered_value& node) const {
    return tr("{file} line {line}", {{"file", name_}, {"line", node.location().first_line_number()}});
  }

  SettingValue scalar(const toml::ordered_value& node) const {
    const std::string place = origin(node);
    if (node.is_boolean()) return {node.as_boolean() ? "true" : "false", place};
    if (node.is_integer()) return {std::to_string(node.as_integer()), place};
    if (!node.is_string())
      throw SettingsError(tr("{place}: expected text in quotes, true or false", {{"place", place}}));
    if (contains(node.as_string(), kReplacementCharacter))
      throw SettingsError(formatted("{}: {}", place, tr(kLegacyText).text()));
    return {node.as_string(), place};
  }

  SettingValue root(const toml::ordered_value& table) const {
    constexpr std::array<std::string_view, 4> kKeys{"path", "act_as", "mode", "signed"};
    std::optional<SettingValue> path;
    std::optional<std::string> act_as;
    std::map<std::string, std::string> own_keys;
    for (const auto& [key, node] : table.as_table()) {
      if (equal_folded(key, "path")) {
        path = scalar(node);
      } else if (equal_folded(key, "act_as")) {
        act_as = scalar(node).text;
      } else if (equal_folded(key, "mode") || equal_folded(key, "signed")) {
        own_keys[folded(key)] = scalar(node).text;
      } else if (find_setting(key) != nullptr) {
        throw SettingsError(
            tr("{place}: {key} must come before the first [[root]]", {{"place", origin(node)}, {"key", folded(key)}}));
      } else {
        throw SettingsError(tr(R"({place}: a root has no "{key}". Did you mean "{guess}"?)",
                               {{"place", origin(node)}, {"key", key}, {"guess", nearest_word(key, kKeys)}}));
      }
    }
    if (!path) throw SettingsError(tr("{place}: this root has no path", {{"place", origin(table)}}));
    path->act_as = act_as;
    if (!act_as && contains(path->text, "|")) {
      path = with_keys_split_off(*path);
      path->warning =
          path->act_as ? tr("the | in this path sets act_as. Use a separate line instead: act_as = '{account}'",
                            {{"account", *path->act_as}})
                       : tr("the | in this path sets the root's mode or signed. Use a separate line for each instead");
    }
    for (const auto& [key, word] : own_keys) path->root_keys[key] = word;
    return *path;
  }

  std::string name_;
};

// In single quotes where TOML allows it, so that a path's backslashes stay as they are.
toml::ordered_value text_value(const std::string& text) {
  toml::ordered_value value(text);
  if (printable(text) == text && !contains(text, "'")) value.as_string_fmt().fmt = toml::string_format::literal;
  return value;
}

// Paths stay as typed, so that their variables are expanded anew on each machine and day.
toml::ordered_value file_value(const Setting& setting, const Assignment& assignment, const Settings& settings) {
  const TypedValue value = setting.value_in(settings);
  if (const bool* flag = std::get_if<bool>(&value)) return *flag;
  if (const std::string* word = std::get_if<std::string>(&value)) {
    const bool is_path = contains(*word, "\\");
    return is_path ? text_value(std::string(unquoted(assignment.values.front().text))) : toml::ordered_value(*word);
  }
  toml::ordered_array list;
  for (const SettingValue& given : assignment.values) {
    const SettingValue item = with_keys_split_off(given);
    const toml::ordered_value path = text_value(std::string(unquoted(item.text)));
    toml::ordered_table root{{"path", path}};
    if (item.act_as) root.emplace("act_as", text_value(*item.act_as));
    for (const auto& [key, word] : item.root_keys) root.emplace(key, text_value(word));
    list.push_back(setting.takes_roots() ? toml::ordered_value(root) : path);
  }
  toml::ordered_value result(list);
  const bool has_tables = setting.takes_roots() && !list.empty();
  result.as_array_fmt().fmt = has_tables ? toml::array_format::array_of_tables : toml::array_format::multiline;
  return result;
}

}  // namespace

std::vector<Assignment> parse_settings_file(std::string_view bytes, const std::string& name) {
  const FileReader reader(name);
  const toml::ordered_value file = parse_toml(bytes, name);
  std::vector<Assignment> assignments;
  for (const auto& [key, node] : file.as_table()) {
    const Assignment next = reader.assignment(key, node);
    const auto is_twin = [&](const Assignment& other) { return equal_folded(other.name, next.name); };
    if (std::ranges::any_of(assignments, is_twin)) {
      throw SettingsError(tr("{place}: {key} is set twice", {{"place", next.origin}, {"key", folded(next.name)}}));
    }
    assignments.push_back(next);
  }
  return assignments;
}

std::string rewritten_settings_file(std::string_view bytes, const std::vector<Assignment>& changes,
                                    const Variables& variables) {
  std::vector<Assignment> assignments = parse_settings_file(bytes, std::string(kSettingsFileName));
  add_all(assignments, changes);
  const Settings settings = resolve_settings(assignments, variables).settings;
  toml::ordered_table table;
  for (const Assignment& assignment : assignments) {
    const Setting& setting = setting_named(assignment.name, assignment.origin);
    table[std::string(setting.name)] = file_value(setting, assignment, settings);
  }
  return replaced(formatted("{}\n{}", kSettingsTemplate, toml::format(toml::ordered_value(table))), "\n", "\r\n");
}

}  // namespace nvpe
