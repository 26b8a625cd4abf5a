#include "platform/entries.h"

#include <filesystem>

#include "core/base/disk.h"

namespace nvpe::platform {

void make_folder(const std::string& path) { std::filesystem::create_directory(path); }

bool try_to_link(const std::string& file, const std::string& new_name) {
  std::error_code error;
  std::filesystem::create_hard_link(file, new_name, error);
  return !error;
}

void copy_file(const std::string& file, const std::string& copy) {
  std::filesystem::copy_file(file, copy);
  std::filesystem::last_write_time(copy, std::filesystem::last_write_time(file));
}

void move_entry(const std::string& from, const std::string& to) { std::filesystem::rename(from, to); }

bool try_to_remove_file(const std::string& path) {
  std::error_code error;
  std::filesystem::remove(path, error);
  return !error;
}

bool try_to_remove_empty_folder(const std::string& path) { return try_to_remove_file(path); }

bool has_real_acls() { return false; }

Security security_of(const std::string& path) {
  throw IoError(Fault::other, "read the ACL of", path, "only nvpectl for Windows can");
}

Security security_of_entry(const std::string& path) { return security_of(path); }

}  // namespace nvpe::platform
