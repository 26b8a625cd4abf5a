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

void say(const Message& line) { say(line.text()); }

void say(std::string_view line) { print_text(printable(line) + '\n'); }

void print_json(const Json& fields, int indent) { print_text(json_text(with_schema(fields), indent) + '\n'); }

// With its host and time, since a scheduled task collects it in the place of a report.
void print_failure(std::string_view message, Exit exit, bool as_json) {
  warn(message);
  try {
    if (as_json)
      print_json({{"error", kFailureNames.name(exit)},
                  {"message", message},
                  {"host", platform::host_name()},
                  {"time", iso_time(std::chrono::system_clock::now())}});
  } catch (const std::runtime_error&) {
    return;  // the exit code tells of a failure already
  }
}

void print_table(const std::vector<std::vector<std::string>>& rows, const std::set<std::size_t>& right_aligned) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], display_width(printable(row[i])));
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - display_width(printable(row[i])), ' ');
      line += (right_aligned.contains(i) ? padding + row[i] : row[i] + padding) + "  ";
    }
    say(line.erase(line.find_last_not_of(' ') + 1));
  }
}

}  // namespace nvpe::cli
