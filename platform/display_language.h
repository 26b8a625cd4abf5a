#pragma once

#include "core/base/message.h"

namespace nvpe::platform {

// The user's, if nvpe has it, and otherwise English. Traditional Chinese has other characters and other terms.
Language display_language();

}  // namespace nvpe::platform
