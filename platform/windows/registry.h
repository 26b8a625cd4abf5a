// Reads HKEY_LOCAL_MACHINE. A missing key or value is an empty one.
#pragma once

#include "platform/windows/api.h"

namespace nvpe::win {

struct RegistryValue {
  std::string name;
  DWORD type = REG_NONE;
  std::vector<std::string> lines;  // a number is one line of digits
};

class RegistryKey {
 public:
  explicit RegistryKey(const std::string& path);

  HKEY get() const { return key_.get(); }
  std::vector<std::string> subkeys(std::size_t most = SIZE_MAX) const;
  std::vector<RegistryValue> values(std::size_t most = SIZE_MAX) const;
  std::vector<std::string> lines(const std::string& name) const;
  std::string text(const std::string& name) const;

 private:
  RegistryValue read(const std::wstring& name) const;

  std::string path_;
  Owned<HKEY, RegCloseKey> key_;
};

}  // namespace nvpe::win
