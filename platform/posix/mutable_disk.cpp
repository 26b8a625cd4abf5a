#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "platform/entries.h"
#include "platform/forwarding_disk.h"
#include "platform/posix/disk.h"

namespace nvpe::platform {
namespace {

class PosixMutableDisk final : public ForwardingDisk {
 public:
  void create_folder(const std::string& path) override {
    if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) throw posix::error_from(errno, "create", path);
  }

  bool try_to_link(const std::string& file, const std::string& new_name) override {
    return link(file.c_str(), new_name.c_str()) == 0;
  }

  void copy_file(const std::string& file, const std::string& copy) override {
    try {
      std::filesystem::copy_file(file, copy);
      std::filesystem::last_write_time(copy, std::filesystem::last_write_time(file));
    } catch (const std::filesystem::filesystem_error& error) {
      throw posix::error_from(error.code().value(), "copy", file);
    }
  }

  void move_entry(const std::string& from, const std::string& to) override {
    if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) != 0)
      throw posix::error_from(errno, "move", from);
  }

  bool try_to_delete_file(const std::string& path) override { return unlink(path.c_str()) == 0 || errno == ENOENT; }

  bool try_to_delete_empty_folder(const std::string& path) override {
    return rmdir(path.c_str()) == 0 || errno == ENOENT;
  }
};

}  // namespace

std::unique_ptr<MutableDisk> open_mutable_disk() { return std::make_unique<PosixMutableDisk>(); }

}  // namespace nvpe::platform
