// Text inside nvpe is UTF-8.
#pragma once

#include <fmt/base.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/message.h"

namespace nvpe {

// fmt's formatter is compiled once, behind this function, instead of in every file.
std::string vformatted(fmt::string_view pattern, fmt::format_args arguments);

template <class... Arguments>
std::string formatted(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  return vformatted(pattern.str, fmt::make_format_args(arguments...));
}

// U+FFFD, which conversions put in the place of whatever is not Unicode.
constexpr std::string_view kReplacementCharacter = "\xEF\xBF\xBD";
bool is_valid_utf8(std::string_view text);

// The same for every letter case, with ASCII in lower case. Its length may differ from the text's.
std::string folded(std::string_view text);
bool equal_folded(std::string_view a, std::string_view b);
bool starts_with_folded(std::string_view text, std::string_view ascii_prefix);
bool ends_with_folded(std::string_view text, std::string_view ascii_suffix);
bool contains(std::string_view text, std::string_view part);

// One line that is safe for a terminal or a log: control and direction characters are spelled out.
std::string printable(std::string_view text);
inline std::string printable(const Message& message) { return printable(message.text()); }
std::size_t display_width(std::string_view text);

std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
std::string joined(std::span<const std::string> parts, std::string_view separator);

std::string replaced(std::string text, std::string_view from, std::string_view to);
// At most `most` bytes, with "..." in the place of its middle.
std::string shortened(std::string_view text, std::size_t most);

std::string counted(std::uint64_t count, std::string_view noun);
std::string human_size(std::uint64_t bytes);
std::optional<int> leading_number(std::string_view text);
std::size_t edit_distance(std::string_view a, std::string_view b);
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> choices);

}  // namespace nvpe
