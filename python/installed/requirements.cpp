#include "python/installed/requirements.h"

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/base/versions.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

// Evaluates a marker such as: os_name == "nt" and (python_version < "3.11" or platform_machine != "AMD64").
class MarkerReader {
 public:
  MarkerReader(std::string_view marker, const Python& python) : rest_(marker), python_(python) {}

  bool surely_holds() { return any_of(0) && is_sure_ && trimmed(rest_).empty(); }

 private:
  bool any_of(int depth) {
    bool holds = all_of(depth);
    while (take("or")) holds = all_of(depth) || holds;
    return holds;
  }

  bool all_of(int depth) {
    bool holds = one(depth);
    while (take("and")) holds = one(depth) && holds;
    return holds;
  }

  bool one(int depth) {
    constexpr int kDeepest = 10;
    if (depth < kDeepest && take("(")) {
      const bool holds = any_of(depth + 1);
      return take(")") && holds;
    }
    const std::string left = value();
    if (const bool is_negated = take("not"); take("in")) return contains(value(), left) != is_negated;
    for (const std::string_view sign : {"===", "==", "!=", "<=", ">=", "~=", "<", ">"}) {
      if (take(sign)) return compare(left, sign, value());
    }
    return is_sure_ = false;
  }

  static bool compare(const std::string& left, std::string_view sign, const std::string& right) {
    if (leading_number(left) && leading_number(right)) return Version::parse(left).meets(std::string(sign) + right);
    return sign == "!=" ? left != right : sign.starts_with("==") && left == right;
  }

  std::string value() {
    rest_ = trimmed(rest_);
    const bool is_quoted = rest_.starts_with('"') || rest_.starts_with('\'');
    const std::size_t end =
        std::min(is_quoted ? rest_.find(rest_[0], 1) : rest_.find_first_of(" <>=!~)"), rest_.size());
    const std::string_view word = rest_.substr(0, end);
    rest_.remove_prefix(std::min(end + (is_quoted ? 1 : 0), rest_.size()));
    return is_quoted ? std::string(word.substr(1)) : variable(word);
  }

  std::string variable(std::string_view name) {
    static const std::map<std::string_view, std::string_view> fixed{{"extra", ""},
                                                                    {"sys_platform", "win32"},
                                                                    {"os_name", "nt"},
                                                                    {"platform_system", "Windows"},
                                                                    {"implementation_name", "cpython"},
                                                                    {"platform_python_implementation", "CPython"}};
    if (const auto found = fixed.find(name); found != fixed.end()) return std::string(found->second);
    if (name == "platform_machine") return python_.assumed_processor() == Processor::arm64 ? "ARM64" : "AMD64";
    is_sure_ = is_sure_ && !python_.version.empty() && (name == "python_version" || name == "python_full_version");
    // Markers single out Python's early patch releases, which few people run.
    return name == "python_full_version" ? python_.version + ".99" : python_.version;
  }

  bool take(std::string_view word) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  std::string_view rest_;
  const Python& python_;
  bool is_sure_ = true;
};

}  // namespace

std::string normal_name(std::string_view name) {
  std::string normal;
  for (const char c : folded(name)) {
    const bool is_separator = c == '-' || c == '_' || c == '.';
    if (!is_separator || !normal.ends_with('-')) normal += is_separator ? '-' : c;
  }
  return normal;
}

std::string name_in_requirement(std::string_view text) {
  return normal_name(text.substr(0, text.find_first_of(" \t[(<>=!~@;")));
}

std::optional<Requirement> parse_requirement(std::string_view text, const Python& python) {
  // A URL can hold a semicolon, so a space must come before its marker.
  const bool has_url = contains(text.substr(0, text.find(';')), "@");
  const std::size_t semicolon = has_url && contains(text, " ;") ? text.find(" ;") + 1 : text.find(';');
  const std::string_view marker = text.substr(std::min(semicolon, text.size()));
  text.remove_suffix(marker.size());
  const std::string name = name_in_requirement(text);
  const bool is_conditional = !marker.empty() && !MarkerReader(marker.substr(1), python).surely_holds();
  if ((is_conditional && contains(marker, "extra")) || !is_plain_word(name)) return std::nullopt;
  const std::size_t start = has_url ? text.size() : std::min(text.find_first_of("<>=!~"), text.size());
  std::string range = folded(text.substr(start));
  std::erase_if(range, [](char c) { return c == ')' || c == ' ' || c == '\t'; });
  const bool is_readable =
      range.find_first_not_of("<>=!~,.*+-_0123456789abcdefghijklmnopqrstuvwxyz") == std::string::npos;
  return Requirement{name, is_readable ? range : "", is_conditional, has_url};
}

}  // namespace nvpe
