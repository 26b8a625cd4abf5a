#include "config/paths.h"

#include <algorithm>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"

namespace nvpe {
namespace {

bool has_drive(std::string_view path) {
  const char letter = path.empty() ? '\0' : static_cast<char>(path[0] | 0x20);
  return letter >= 'a' && letter <= 'z' && path.substr(1, 1) == ":" && (path.size() == 2 || path[2] == '\\');
}

std::string machine_value(const std::string& name, const Variables& variables) {
  const std::string lower = folded(name);
  if (lower == "userprofile") return std::string(kEachProfile);
  if (lower == "localappdata") return formatted(R"({}\AppData\Local)", kEachProfile);
  if (lower == "appdata") return formatted(R"({}\AppData\Roaming)", kEachProfile);
  if (lower == "username" || lower == "homepath") {
    throw SettingsError(
        tr("%{variable}% is not defined for a service. To cover every profile, start the path with %USERPROFILE%",
           {{"variable", name}}));
  }
  if (auto value = variables(name)) return *value;
  throw SettingsError(tr("%{variable}% is not set on this machine", {{"variable", name}}));
}

enum class Shares { refused, allowed };

// Backslashes, single ones, none at the end, and no "." or "..".
std::string normal_path(std::string_view text, const Variables& variables, Shares shares = Shares::refused) {
  check_no_escapes(text);
  std::string path = expanded(unquoted(text), [&](const std::string& name) { return machine_value(name, variables); });
  std::ranges::replace(path, '/', '\\');
  if (path.starts_with("~\\")) path.replace(0, 1, kEachProfile);
  if (path.starts_with(R"(\\?\)") && has_drive(path.substr(4))) path.erase(0, 4);
  const bool is_on_share = path.starts_with(R"(\\)");
  if (is_on_share && shares == Shares::refused)
    throw SettingsError(tr("{path} is on the network. The service works on local volumes only", {{"path", path}}));
  if (path.find_first_of("<>\"|") != std::string::npos || path.find(':', 2) != std::string::npos) {
    throw SettingsError(
        tr("{path} contains a character that is not allowed in a path. Is a separator missing between two paths?",
           {{"path", path}}));
  }
  if (std::ranges::any_of(components_of(path), looks_like_short_name))
    throw SettingsError(tr("{path} has an 8.3 name. Use the long name", {{"path", path}}));
  if (path.find(kEachProfile, 1) != std::string::npos)
    throw SettingsError(tr("a per-user variable such as %USERPROFILE% is allowed only at the start of a path"));

  std::vector<std::string> names;
  for (const std::string_view name : split(path, "\\")) {
    if (name == ".." && names.size() > 1) {
      names.pop_back();
    } else if (name == "..") {
      throw SettingsError(tr("{path} has too many '..' parts", {{"path", path}}));
    } else if (name != ".") {
      names.emplace_back(name);
    }
  }
  if (names.empty()) throw SettingsError(tr("a path is empty"));
  path = (is_on_share ? R"(\\)" : "") + joined(names, "\\");
  if (has_drive(path)) path[0] = static_cast<char>(path[0] & ~0x20);
  return has_drive(path) && path.size() == 2 ? path + '\\' : path;
}

bool is_anchored(std::string_view path) { return has_drive(path) || path.starts_with(kEachProfile); }

}  // namespace

void check_no_escapes(std::string_view text) {
  if (std::ranges::none_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x20; })) return;
  std::string typed(text);
  for (const auto& [character, escape] :
       {std::pair{"\t", "\\t"}, {"\n", "\\n"}, {"\r", "\\r"}, {"\b", "\\b"}, {"\f", "\\f"}}) {
    typed = replaced(typed, character, escape);
  }
  throw SettingsError(
      tr("between double quotes a backslash starts an escape. Use single quotes: '{path}'", {{"path", typed}}));
}

std::string_view unquoted(std::string_view text) {
  // Every layer, so that a path means the same after the installer has written it out again.
  for (std::size_t before = 0; text.size() != before;) {
    before = text.size();
    text = trimmed(text);
    if (text.size() >= 2 && text.starts_with('\'') && text.ends_with('\'')) text = text.substr(1, text.size() - 2);
    if (text.starts_with('"')) text.remove_prefix(1);
    if (text.ends_with('"')) text.remove_suffix(1);
  }
  return text;
}

std::string expanded(std::string_view text, const Variables& variables) {
  std::string result;
  for (std::size_t open = text.find('%'); open != std::string_view::npos; open = text.find('%')) {
    const std::size_t close = text.find_first_of("%\\/", open + 1);
    const bool is_variable = close != std::string_view::npos && text[close] == '%' && close > open + 1;
    const auto value = is_variable ? variables(std::string(text.substr(open + 1, close - open - 1))) : std::nullopt;
    result.append(text.substr(0, open)).append(value.value_or("%"));
    text.remove_prefix((value ? close : open) + 1);
  }
  return result.append(text);
}

std::string normal_root(std::string_view text, const Variables& variables) {
  std::string path = normal_path(text, variables);
  if (!is_anchored(path))
    throw SettingsError(tr(R"({path} is not a full path, such as D:\envs)", {{"path", unquoted(text)}}));
  if (has_wildcard(path))
    throw SettingsError(
        tr("{path} has a wildcard. A root is one folder, or starts with %USERPROFILE%", {{"path", path}}));
  return path;
}

std::string normal_destination(std::string_view text, const Variables& variables) {
  if (unquoted(text).empty()) return {};
  std::string path = normal_path(text, variables, Shares::allowed);
  const bool is_share = path.starts_with(R"(\\)") && split(path, "\\").size() >= 2 && !contains(text, R"(\\.\)");
  if ((!has_drive(path) && !is_share) || has_wildcard(path)) {
    throw SettingsError(
        tr(R"({path} is not a full path to a folder or share, such as \\server\nvpe)", {{"path", unquoted(text)}}));
  }
  return path;
}

std::string normal_pattern(std::string_view text, const Variables& variables) {
  const std::string pattern = normal_path(text, variables);
  return is_anchored(pattern) || pattern.starts_with("**") ? pattern : "**\\" + pattern;
}

}  // namespace nvpe
