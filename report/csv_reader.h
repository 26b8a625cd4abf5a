// Tables as Excel and PowerShell's Export-Csv save them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nvpe {

struct CsvRow {
  std::size_t line = 0;
  std::vector<std::string> cells{};  // without the spaces around them
  bool has_open_quote = false;       // the row then runs to the end of the text
};

// The separator is the comma, semicolon or tab that occurs in the most rows. Empty rows, comments that start with
// a #, and Excel's "sep=" line are skipped.
std::vector<CsvRow> read_csv(std::string_view text);

}  // namespace nvpe
