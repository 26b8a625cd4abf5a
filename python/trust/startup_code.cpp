#include "python/trust/startup_code.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/base/pattern.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

// An escape that gives a character by its number is not decoded, so a path with one can never pass as checked.
std::string unescaped(char letter) {
  if (letter == '\\' || letter == '\'' || letter == '"') return {letter};
  if (letter == 'n') return "\n";
  return contains("xuUN01234567", {&letter, 1}) ? std::string(kReplacementCharacter) : std::string{'\\', letter};
}

// Removes the string literal at the front of `code`, and returns its value.
std::string take_literal(std::string_view& code, bool is_raw) {
  const std::string_view quote = code.substr(0, code.starts_with("'''") || code.starts_with(R"(""")") ? 3 : 1);
  std::string value;
  for (code.remove_prefix(quote.size()); !code.empty() && !code.starts_with(quote);) {
    const std::size_t length = code.front() == '\\' && code.size() > 1 ? 2 : 1;
    value += length == 2 && !is_raw ? unescaped(code[1]) : std::string(code.substr(0, length));
    code.remove_prefix(length);
  }
  code.remove_prefix(std::min(quote.size(), code.size()));
  return value;
}

bool is_absolute_windows_path(std::string_view text) {
  static const Pattern start(R"(^(?:[A-Za-z]:[\\/]|[\\/]{2}[\w?.]))");
  return start.is_in(text);
}

// The code without spaces and comments, with a $ for each absolute path and a " for any other string.
std::string outline_of(std::string_view code, std::vector<std::string>& paths, int depth = 0) {
  constexpr int kDeepestExec = 4;
  std::string outline;
  for (char previous = 0; !code.empty();) {
    const char c = code.front();
    if (c == '#') {
      code.remove_prefix(std::min(code.find('\n'), code.size()));
    } else if (c != '\'' && c != '"') {
      if (c != ' ' && c != '\t') outline += c;
      code.remove_prefix(1);
    } else {
      const bool is_raw = previous == 'r' || previous == 'R';
      if (is_raw) outline.pop_back();
      const std::string value = take_literal(code, is_raw);
      if (outline.ends_with("exec(") && depth < kDeepestExec) outline += outline_of(value, paths, depth + 1);
      outline += is_absolute_windows_path(value) ? '$' : '"';
      for (const std::string_view part : split(value, ";")) {  // as in a new value of PATH
        if (is_absolute_windows_path(part)) paths.push_back(resolved_path("", part));
      }
    }
    previous = c;
  }
  return outline;
}

}  // namespace

StartupPaths paths_in_startup_code(std::string_view code) {
  static const Pattern call_without_literal(
      R"((?:addsitedir|addpackage|run_path|sys\.path\.(?:append|extend|insert))\((?!(?:-?\d+,)?\[?\$(?:,\$)*\]?[,)]))");
  // easy-install.pth moves the entries that it has just added, as `new`.
  static const Pattern assignment_without_literal(R"(sys\.path(?:\[[^\]]*\])?\+?=(?!=|new;|\[\$(?:,\$)*\]))");
  StartupPaths found;
  const std::string outline = outline_of(code, found.paths);
  found.adds_site_folder = contains(outline, "addsitedir");
  found.adds_unknown_folder = call_without_literal.is_in(outline) || assignment_without_literal.is_in(outline);
  return found;
}

}  // namespace nvpe
