// Comparing files by what they hold. Paths are absolute, and hashes are SHA-256 in lower-case hex.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/disk.h"

namespace nvpe::backup {

// Without the file's id, which is slow to get. Nothing if there is no file of that name.
std::optional<FileInfo> info_of(Disk& disk, const std::string& path);
std::string read_whole_file(Disk& disk, const std::string& path);

std::string hash_of_text(std::string_view text);
std::string hash_of_file(Disk& disk, const std::string& path);
// The patch of a library's headers does not count as a change. No file has the empty hash.
bool has_hash(Disk& disk, const std::string& path, const std::string& sha256);

// Each is false if either file is missing.
bool is_same_file(Disk& disk, const std::string& one, const std::string& other);
bool has_same_content(Disk& disk, const std::string& one, const std::string& other);

}  // namespace nvpe::backup
