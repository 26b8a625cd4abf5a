#include "platform/entries.h"
#include "platform/windows/api.h"

#include "platform/windows/security.h"
#include "platform/windows/wine.h"

namespace nvpe::platform {
namespace {

Security read_security_of(const std::string& path, DWORD flags) {
  const std::wstring name = win::extended_path(path);
  const win::Handle entry =
      win::own(CreateFileW(name.c_str(), READ_CONTROL, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                           OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | flags, nullptr));
  win::check(entry, "open", path);
  return win::read_security(entry.get(), path);
}

}  // namespace

bool has_real_acls() { return !win::running_under_wine(); }

Security security_of(const std::string& path) { return read_security_of(path, 0); }

Security security_of_entry(const std::string& path) { return read_security_of(path, FILE_FLAG_OPEN_REPARSE_POINT); }

}  // namespace nvpe::platform
