// The records that pip, uv and setuptools keep in a module folder.
#pragma once

#include "python/installed/distribution.h"
#include "python/installed/python.h"

namespace nvpe {

// A .dist-info or .egg-info.
bool is_record_name(std::string_view name);
// The paths of the records in a module folder, which may itself be an egg.
std::vector<std::string> records_in(Disk& disk, const std::string& module_folder);

// As far as a name such as torch-2.1.0+cu118.dist-info shows it. The version may be escaped, or missing.
Distribution distribution_named_by(const std::string& record);
// Nothing if the record has no usable name and version.
std::optional<Distribution> read_pip_record(Disk& disk, const std::string& record, const Python& python);

}  // namespace nvpe
