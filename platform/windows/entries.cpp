#include "platform/entries.h"
#include "platform/windows/api.h"

#include "platform/windows/security.h"
#include "platform/windows/wine.h"

namespace nvpe::platform {
namespace {

bool is_done_or_gone(BOOL is_done) {
  return is_done || GetLastError() == ERROR_FILE_NOT_FOUND || GetLastError() == ERROR_PATH_NOT_FOUND;
}

Security read_security_of(const std::string& path, DWORD flags) {
  const std::wstring name = win::extended_path(path);
  const win::Handle entry =
      win::own(CreateFileW(name.c_str(), READ_CONTROL, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                           OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | flags, nullptr));
  win::check(entry, "open", path);
  return win::read_security(entry.get(), path);
}

}  // namespace

void make_folder(const std::string& path) {
  const std::wstring name = win::extended_path(path);
  win::check(CreateDirectoryW(name.c_str(), nullptr) || GetLastError() == ERROR_ALREADY_EXISTS, "make", path);
}

bool try_to_link(const std::string& file, const std::string& new_name) {
  return CreateHardLinkW(win::extended_path(new_name).c_str(), win::extended_path(file).c_str(), nullptr) != FALSE;
}

void copy_file(const std::string& file, const std::string& copy) {
  const std::wstring from = win::extended_path(file);
  const std::wstring to = win::extended_path(copy);
  win::check(CopyFileW(from.c_str(), to.c_str(), TRUE), "copy", file);
}

void move_entry(const std::string& from, const std::string& to) {
  const std::wstring old_name = win::extended_path(from);
  const std::wstring new_name = win::extended_path(to);
  win::check(MoveFileExW(old_name.c_str(), new_name.c_str(), 0), "move", from);
}

// The read-only attribute belongs to all of a file's names, so a file that has others gets it back.
bool try_to_remove_file(const std::string& path) {
  const std::wstring name = win::extended_path(path);
  if (is_done_or_gone(DeleteFileW(name.c_str()))) return true;
  const win::Handle file = win::own(CreateFileW(name.c_str(), FILE_READ_ATTRIBUTES | FILE_WRITE_ATTRIBUTES,
                                                FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                                OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, nullptr));
  FILE_BASIC_INFO before{};
  if (!file || !GetFileInformationByHandleEx(file.get(), FileBasicInfo, &before, sizeof before) ||
      (before.FileAttributes & FILE_ATTRIBUTE_READONLY) == 0)
    return false;
  const bool is_removed = SetFileAttributesW(name.c_str(), FILE_ATTRIBUTE_NORMAL) && DeleteFileW(name.c_str());
  SetFileInformationByHandle(file.get(), FileBasicInfo, &before, sizeof before);
  return is_removed;
}

bool try_to_remove_empty_folder(const std::string& path) {
  const std::wstring name = win::extended_path(path);
  return is_done_or_gone(RemoveDirectoryW(name.c_str()));
}

bool has_real_acls() { return !win::running_under_wine(); }

Security security_of(const std::string& path) { return read_security_of(path, 0); }

Security security_of_entry(const std::string& path) { return read_security_of(path, FILE_FLAG_OPEN_REPARSE_POINT); }

}  // namespace nvpe::platform
