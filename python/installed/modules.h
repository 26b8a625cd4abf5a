// Which modules a package provides, going by the files in its record.
#pragma once

#include "python/installed/distribution.h"

namespace nvpe {

// Such as tests and docs, which no import needs.
bool is_accessory_folder(std::string_view name);
// A name such as "a" or "a.b" that is neither private nor an accessory.
bool is_public_module(std::string_view name);

// `file.path` is relative to `base`, which is the package's module folder or the top of a conda environment.
void add_recorded_file(Distribution& package, std::string_view base, RecordedCode file);
// Call this after the last file.
void derive_modules(Distribution& package);

// Narrows `package.modules` to the one that is named like the package, or else to at most `most`.
void choose_modules(Distribution& package, std::size_t most);

}  // namespace nvpe
