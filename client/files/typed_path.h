#pragma once

#include <string>

namespace nvpe {

// A path as it was typed, made absolute. It tolerates stray quotes, and expands %VARIABLES%.
std::string typed_path(const std::string& text);
// Also true if it exists but access is denied.
bool is_on_disk(const std::string& real_path);

// Absolute, and with its links as they were typed, since an exclusion may name one of them.
std::string unresolved_path(const std::string& text);

}  // namespace nvpe
