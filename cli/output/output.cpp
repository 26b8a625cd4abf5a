#include "cli/output/output.h"

#include <algorithm>

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "platform/console.h"
#include "platform/machine.h"
#include "protocol/json.h"

namespace nvpe::cli {

using platform::Stream;

namespace {

constexpr NameTable<Exit, 4> kFailureNames{{{{Exit::needs_attention, "failed"},
                                             {Exit::bad_usage, "bad-usage"},
                                             {Exit::unreachable, "unreachable"},
                                             {Exit::denied, "access-denied"}}}};

}  // namespace

void print_text(std::string_view text) {
  try {
    platform::write(Stream::output, text);
  } catch (const IoError& error) {
    throw Failure(Exit::needs_attention, error);
  }
}

void say(const Message& line) { print_text(printable(line) + '\n'); }

void warn_of_each(const Messages& lines) {
  for (const Message& line : lines) warn(line);
}

Message indented(const Message& line, std::string_view prefix) { return joined(Messages{verbatim(prefix), line}, {}); }

void print_json(const Json& fields, int indent) { print_text(json_text(with_schema(fields), indent) + '\n'); }

// The JSON has the host and time, because a scheduled task saves it in place of a report.
void print_failure(const Message& message, Exit exit, bool as_json) {
  warn(message);
  try {
    if (as_json)
      print_json({{"error", kFailureNames.name(exit)},
                  {"message", message.english()},
                  {"host", platform::host_name()},
                  {"time", iso_time(std::chrono::system_clock::now())}});
  } catch (const std::runtime_error&) {
    return;  // the exit code already shows the failure
  }
}

void print_table(const Table& rows, const std::set<std::size_t>& right_aligned) {
  std::vector<std::vector<std::string>> texts;
  std::vector<std::size_t> widths;
  for (const Messages& row : rows) {
    std::vector<std::string>& cells = texts.emplace_back();
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], display_width(cells.emplace_back(printable(row[i]))));
  }
  for (const std::vector<std::string>& cells : texts) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - display_width(cells[i]), ' ');
      line += (right_aligned.contains(i) ? padding + cells[i] : cells[i] + padding) + "  ";
    }
    print_text(line.erase(line.find_last_not_of(' ') + 1) + '\n');
  }
}

}  // namespace nvpe::cli
