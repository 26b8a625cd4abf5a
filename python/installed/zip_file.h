// Reads small files from a zip archive, such as a zipped egg.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/base/disk.h"

namespace nvpe {

// The files directly in one of the archive's folders, by name, each cut to `most` bytes.
// An archive that is damaged or cannot be read has none.
std::map<std::string, std::string> peek_zip_folder(Disk& disk, const std::string& archive, std::string_view folder,
                                                   std::size_t most);

// At most `size` bytes of a raw DEFLATE stream.
std::string inflated(const std::string& packed, std::size_t size);

}  // namespace nvpe
