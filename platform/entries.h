// Making, linking and moving files and folders, with the caller's own rights. All throw IoError.
#pragma once

#include <memory>
#include <string>

#include "core/base/mutable_disk.h"
#include "core/security/security.h"

namespace nvpe::platform {

// It follows links.
std::unique_ptr<MutableDisk> open_mutable_disk();

// Its parent must exist. It may too.
void make_folder(const std::string& path);
// False if the file system cannot give this file another name.
bool try_to_link(const std::string& file, const std::string& new_name);
// With its time of change. The new name must be free.
void copy_file(const std::string& file, const std::string& copy);
// Within a volume, to a name that is free. It works on a DLL that is loaded.
void move_entry(const std::string& from, const std::string& to);
// These two throw nothing, and are false if it is still there.
bool try_to_remove_file(const std::string& path);
bool try_to_remove_empty_folder(const std::string& path);

bool has_real_acls();
// Of what the path leads to.
Security security_of(const std::string& path);
// If it is a link, of the link itself.
Security security_of_entry(const std::string& path);

}  // namespace nvpe::platform
