// Windows paths as people type them, brought into one form. All of these throw SettingsError.
#pragma once

#include <string>

#include "config/settings.h"

namespace nvpe {

// The service has no user's variables. A path that starts with one stands for that place in every profile.
constexpr std::string_view kEachProfile = "%USERPROFILE%";

std::string normal_root(std::string_view text, const Variables& variables);

// One folder, which may be on a share. Empty text stays empty.
std::string normal_destination(std::string_view text, const Variables& variables);

// A pattern without a drive matches at any depth.
std::string normal_pattern(std::string_view text, const Variables& variables);

// Refuses what "D:\tools\new" becomes once TOML has read its backslashes as escapes.
void check_no_escapes(std::string_view text);

// Without surrounding space and quotes, or the quote that cmd leaves of "D:\envs\".
std::string_view unquoted(std::string_view text);

// Replaces each %NAME% that `variables` knows. It may throw for the others; if not, they stay.
std::string expanded(std::string_view text, const Variables& variables);

}  // namespace nvpe
