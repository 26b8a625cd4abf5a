#include "core/base/text.h"

#include <boost/nowide/convert.hpp>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "core/base/message.h"

namespace nvpe {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row.back();
}

bool is_valid_utf8(std::string_view text) {
  return boost::nowide::narrow(boost::nowide::widen(text.data(), text.size())) == text;
}

bool starts_with_folded(std::string_view text, std::string_view ascii_prefix) {
  return equal_folded(text.substr(0, ascii_prefix.size()), ascii_prefix);
}

bool ends_with_folded(std::string_view text, std::string_view ascii_suffix) {
  return text.size() >= ascii_suffix.size() &&
         equal_folded(text.substr(text.size() - ascii_suffix.size()), ascii_suffix);
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string joined(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) text.append(i > 0 ? separator : "").append(parts[i]);
  return text;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  std::size_t found = text.find(from);
  if (found == std::string::npos) return text;
  std::string result;
  std::size_t done = 0;
  for (; found != std::string::npos; found = text.find(from, done)) {
    result.append(text, done, found - done).append(to);
    done = found + from.size();
  }
  return result.append(text, done);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string human_size(std::uint64_t bytes) {
  const double megabytes = static_cast<double>(bytes) / (1024 * 1024);
  if (megabytes >= 999.95) return formatted("{:.2f} GB", megabytes / 1024);
  if (bytes > 0 && megabytes < 0.05) return "<0.1 MB";
  return formatted("{:.1f} MB", megabytes);
}

std::optional<int> leading_number(std::string_view text) {
  int number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc{}) return std::nullopt;
  return number;
}

std::string_view nearest_word(std::string_view word, std::span<const std::string_view> choices) {
  const std::string lower = folded(word.substr(0, 64));
  return *std::ranges::min_element(choices, {}, [&](std::string_view choice) { return edit_distance(lower, choice); });
}

std::string shortened(std::string_view text, std::size_t most) {
  if (text.size() <= most) return std::string(text);
  const auto is_inside_a_character = [&](std::size_t at) { return at < text.size() && (text[at] & 0xC0) == 0x80; };
  std::size_t head = (most - 3) / 2;
  std::size_t tail = text.size() - head;
  while (head > 0 && is_inside_a_character(head)) --head;
  while (is_inside_a_character(tail)) ++tail;
  return formatted("{}...{}", text.substr(0, head), text.substr(tail));
}

}  // namespace nvpe
