// The names by which programs usually call packages, since a traceback does not show the imports.
#pragma once

#include <string_view>

namespace nvpe {

// "numpy" for "np"; empty for any other name.
std::string_view module_imported_as(std::string_view alias);
// "peft" for "LoraConfig"; empty for a class that is not known.
std::string_view module_with_class(std::string_view name);

}  // namespace nvpe
