// What a path says about a file's role in a package. Paths are relative to the environment, with forward slashes.
#pragma once

#include <string>
#include <string_view>

namespace nvpe::backup {

// conda appends to it at every install.
constexpr std::string_view kCondaHistory = "conda-meta/history";

std::string path_below(std::string_view folder, std::string_view name);
// False for a path that is absolute, climbs out, names a stream or lies in .nvpe-repair.
bool stays_inside(std::string_view path);
// Throws Failure for such a path.
void require_inside(std::string_view path, std::string_view environment);

// The package record that `path` is or lies in, or empty.
std::string_view record_of(std::string_view path);
bool is_conda_record(std::string_view path);
// In the normal form, as "opencv-python".
std::string package_name_of(std::string_view record);
std::string package_version_of(std::string_view record);

// The list of a package's files, which cannot have a hash for itself.
bool is_file_list(std::string_view path);
// What Python or Numba compiled into __pycache__, and would compile again.
bool is_bytecode(std::string_view path);
// "a/b.py" for "a/__pycache__/b.cpython-312.pyc".
std::string source_of_bytecode(std::string_view path);
// Package managers unlink any other file before they write it, so that a hard link is an exact copy.
bool is_edited_in_place(std::string_view path);

}  // namespace nvpe::backup
