#pragma once

#include <string>

namespace nvpe {

// A path as it was typed, made absolute. It forgives stray quotes and unexpanded %VARIABLES%.
std::string typed_path(const std::string& text);
// True also for what is there but closed to the caller.
bool is_on_disk(const std::string& real_path);

// Absolute, and with its links as they were typed, since an exclusion may name one of them.
std::string unresolved_path(const std::string& text);

}  // namespace nvpe
