// Versions as the texts that packages give, which messages and commands must repeat as they are.
#pragma once

#include <string>
#include <string_view>

#include "core/base/versions.h"

namespace nvpe {

// As Version::release_meets has it.
bool is_in_range(std::string_view version, std::string_view range);

// "2.1.0+cu118" gives "2.1.0".
std::string release_of(std::string_view version);
// And this gives "2.1", or nothing for less than two numbers.
std::string series_of(std::string_view version);

// Whether a name or version that a file or log gave us can be put into a command without quotes.
bool is_plain_word(std::string_view word);

}  // namespace nvpe
