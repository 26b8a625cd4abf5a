#include "core/jobs/console_text.h"

#include <optional>

#include "core/base/pattern.h"

namespace nvpe {
namespace {

std::size_t offset_in(std::string_view text, std::string_view part) {
  return static_cast<std::size_t>(part.data() - text.data());
}

}  // namespace

std::string with_wrapped_lines_joined(std::string_view output) {
  // Codes for colour and for the cursor's visibility may come between the parts. Column 1 starts a new row.
  static const Pattern wrap(R"((?:\e\[[\d;?]{0,40}[mhl]){0,8}\r\n(?:\e\[[\d;?]{0,40}[mhl]){0,8})"
                            R"(\e\[\d{1,4};(?!1H)\d{1,4}H(?:\e\[[\d;?]{0,40}[mhl]){0,8})"
                            R"(([^\e\r\n][\x80-\xBF]{0,3}))");
  std::string text;
  while (const std::optional<Groups> found = wrap.find(output)) {
    const std::string_view whole = found->front();
    const std::string_view repeated = found->at(1);
    text += output.substr(0, offset_in(output, whole));
    if (!text.ends_with(repeated)) text += whole;
    output.remove_prefix(offset_in(output, whole) + whole.size());
  }
  return text.append(output);
}

std::string without_escape_sequences(std::string_view output) {
  static const Pattern sequence(R"(\e(?:\[[\d;?]*[ -/]*[@-~]|\][^\a\e]*(?:\a|\e\\)|.?))");
  std::string text;
  while (const std::optional<Groups> found = sequence.find(output)) {
    const std::string_view code = found->front();
    text += output.substr(0, offset_in(output, code));
    if (code.ends_with('C')) text += ' ';  // the cursor moves right where the program wrote spaces
    output.remove_prefix(offset_in(output, code) + code.size());
  }
  return text.append(output);
}

}  // namespace nvpe
