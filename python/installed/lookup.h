// Lookups on the disk and in the caller's environment variables. Whatever cannot be read counts as absent.
#pragma once

#include "core/base/disk.h"
#include "core/machine/facts.h"

namespace nvpe {

bool exists(Disk& disk, const std::string& path);
// True only if the path is known not to exist, so false if it cannot be accessed.
bool is_gone(Disk& disk, const std::string& path);
std::optional<std::string> find_in(Disk& disk, const std::vector<std::string>& folders, std::string_view file);
// The paths that match a pattern whose last name, and no other, may have wildcards.
std::vector<std::string> paths_matching(Disk& disk, const std::string& pattern);
// The folders of a variable such as PATH.
std::vector<std::string> search_path(const MachineFacts& machine, const std::string& variable);

}  // namespace nvpe
