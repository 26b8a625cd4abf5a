// Text files in UTF-8 or UTF-16, with or without a byte order mark, as UTF-8. Legacy code pages pass through.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace nvpe {

// `read` gives the next piece of the file, and nothing at its end. `take` gets the text in pieces.
void decode_text(const std::function<std::string()>& read, const std::function<void(std::string_view)>& take);
std::string decoded_text(std::string_view bytes);

// For .pth files, which Python reads as UTF-8 if it can, and otherwise in the machine's ANSI code page.
// Linux has no such code page, so there the bytes pass through.
std::string decoded_as_python_does(std::string_view bytes);

}  // namespace nvpe
