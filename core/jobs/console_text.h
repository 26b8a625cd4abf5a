// Recovers a program's text from what a pseudoconsole sends to its terminal.
#pragma once

#include <string>
#include <string_view>

namespace nvpe {

// Before Windows Terminal 1.22, a line that wraps on the bottom row arrives as CR LF, a cursor move back to the end of
// the row above, and that row's last character again. This takes those out, and leaves all else as it is.
std::string with_wrapped_lines_joined(std::string_view output);

// For showing the text on a console whose cursor is somewhere else.
std::string without_escape_sequences(std::string_view output);

}  // namespace nvpe
