#include "platform/windows/api.h"

#include "platform/entries.h"
#include "platform/forwarding_disk.h"

namespace nvpe::platform {
namespace {

bool is_deleted_or_missing(BOOL is_deleted) {
  return is_deleted || GetLastError() == ERROR_FILE_NOT_FOUND || GetLastError() == ERROR_PATH_NOT_FOUND;
}

class WindowsMutableDisk final : public ForwardingDisk {
 public:
  void create_folder(const std::string& path) override {
    const std::wstring name = win::extended_path(path);
    win::check(CreateDirectoryW(name.c_str(), nullptr) || GetLastError() == ERROR_ALREADY_EXISTS, "create", path);
  }

  bool try_to_link(const std::string& file, const std::string& new_name) override {
    return CreateHardLinkW(win::extended_path(new_name).c_str(), win::extended_path(file).c_str(), nullptr) != FALSE;
  }

  void copy_file(const std::string& file, const std::string& copy) override {
    const std::wstring from = win::extended_path(file);
    const std::wstring to = win::extended_path(copy);
    win::check(CopyFileW(from.c_str(), to.c_str(), TRUE), "copy", file);
  }

  void move_entry(const std::string& from, const std::string& to) override {
    const std::wstring old_name = win::extended_path(from);
    const std::wstring new_name = win::extended_path(to);
    win::check(MoveFileExW(old_name.c_str(), new_name.c_str(), 0), "move", from);
  }

  // The read-only attribute belongs to all of a file's names, so a file that has others gets it back.
  bool try_to_delete_file(const std::string& path) override {
    const std::wstring name = win::extended_path(path);
    if (is_deleted_or_missing(DeleteFileW(name.c_str()))) return true;
    const win::Handle file = win::own(CreateFileW(name.c_str(), FILE_READ_ATTRIBUTES | FILE_WRITE_ATTRIBUTES,
                                                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                                  OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, nullptr));
    FILE_BASIC_INFO before{};
    if (!file || !GetFileInformationByHandleEx(file.get(), FileBasicInfo, &before, sizeof before) ||
        (before.FileAttributes & FILE_ATTRIBUTE_READONLY) == 0)
      return false;
    const bool is_deleted = SetFileAttributesW(name.c_str(), FILE_ATTRIBUTE_NORMAL) && DeleteFileW(name.c_str());
    SetFileInformationByHandle(file.get(), FileBasicInfo, &before, sizeof before);
    return is_deleted;
  }

  bool try_to_delete_empty_folder(const std::string& path) override {
    const std::wstring name = win::extended_path(path);
    return is_deleted_or_missing(RemoveDirectoryW(name.c_str()));
  }
};

}  // namespace

std::unique_ptr<MutableDisk> open_mutable_disk() { return std::make_unique<WindowsMutableDisk>(); }

}  // namespace nvpe::platform
