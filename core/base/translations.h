// The library nvpe_translations, which the build makes from translations/. The service does not link it.
#pragma once

#include "core/base/message.h"

namespace nvpe {

// Sets the language of tr(). Call it before any thread starts.
void speak(Language wanted);

}  // namespace nvpe
