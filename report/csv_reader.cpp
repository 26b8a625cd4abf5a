#include "report/csv_reader.h"

#include <algorithm>

#include "core/base/text.h"

namespace nvpe {
namespace {

// Counts rows and not characters, because a distinguished name has many commas that need no quotes beside another
// separator.
char separator_of(std::string_view text) {
  std::string unquoted;
  bool is_quoted = false;
  for (const char c : text) {
    if (c == '"') is_quoted = !is_quoted;
    if (!is_quoted) unquoted += c;
  }
  const std::vector<std::string_view> rows = split(unquoted, "\n");
  const auto rows_with = [&](char separator) {
    return std::ranges::count_if(rows, [&](std::string_view row) { return contains(trimmed(row), {&separator, 1}); });
  };
  const char commonest = std::ranges::max({'\t', ';', ','}, {}, rows_with);
  return rows_with(commonest) > 0 ? commonest : ',';  // a tab may also indent
}

// Removes the row from the front of the text.
CsvRow take_csv_row(std::string_view& text, char separator, std::size_t line) {
  CsvRow row{line, {""}};
  std::size_t at = 0;
  for (; at < text.size() && (row.has_open_quote || text[at] != '\n'); ++at) {
    std::string& cell = row.cells.back();
    if (row.has_open_quote && text.substr(at).starts_with(R"("")")) {
      cell += text[at++];
    } else if (text[at] == '"' && (row.has_open_quote || trimmed(cell).empty())) {
      row.has_open_quote = !row.has_open_quote;
    } else if (text[at] == separator && !row.has_open_quote) {
      row.cells.emplace_back();
    } else {
      cell += text[at];
    }
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  for (std::string& cell : row.cells) cell = std::string(trimmed(cell));
  return row;
}

}  // namespace

std::vector<CsvRow> read_csv(std::string_view text) {
  const std::string plain = replaced(replaced(replaced(std::string(text), "\r\n", "\n"), "\r", "\n"), "\xC2\xA0", " ");
  const char separator = separator_of(plain);
  std::vector<CsvRow> rows;
  std::size_t line = 1;
  for (std::string_view rest = plain; !rest.empty();) {
    const std::string_view before = rest;
    CsvRow row = take_csv_row(rest, separator, line);
    line += std::ranges::count(before.substr(0, before.size() - rest.size()), '\n');
    const bool is_comment = row.cells.front().starts_with('#') || row.cells.front().starts_with("sep=");
    const bool is_empty = std::ranges::all_of(row.cells, &std::string::empty);
    if (row.has_open_quote || !(is_comment || is_empty)) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace nvpe
