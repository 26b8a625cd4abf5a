#pragma once

#include <string_view>

#include "core/base/message.h"

namespace nvpe::cli {

// CLI11 speaks only English. Its usual errors are shown in the user's language, and any other as it is.
Message translated_parser_error(std::string_view error);

}  // namespace nvpe::cli
