#include "platform/windows/registry.h"

#include <array>
#include <cstring>

#include "core/base/text.h"

namespace nvpe::win {

RegistryKey::RegistryKey(const std::string& path) : path_(R"(HKLM\)" + path) {
  HKEY key = nullptr;
  const LSTATUS status = RegOpenKeyExW(HKEY_LOCAL_MACHINE, wide(path).c_str(), 0, KEY_READ | KEY_WOW64_64KEY, &key);
  if (status == ERROR_FILE_NOT_FOUND) return;
  if (status != ERROR_SUCCESS) throw error_from(status, "open", path_);
  key_.reset(key);
}

std::vector<std::string> RegistryKey::subkeys(std::size_t most) const {
  std::vector<std::string> names;
  std::array<wchar_t, 256> name{};
  for (DWORD i = 0; key_ && i < most; ++i) {
    auto size = static_cast<DWORD>(name.size());
    if (RegEnumKeyExW(get(), i, name.data(), &size, nullptr, nullptr, nullptr, nullptr) != ERROR_SUCCESS) break;
    names.push_back(narrow({name.data(), size}));
  }
  return names;
}

std::vector<RegistryValue> RegistryKey::values(std::size_t most) const {
  std::vector<RegistryValue> values;
  std::wstring name(16384, L'\0');
  for (DWORD i = 0; key_ && i < most; ++i) {
    auto size = static_cast<DWORD>(name.size());
    if (RegEnumValueW(get(), i, name.data(), &size, nullptr, nullptr, nullptr, nullptr) != ERROR_SUCCESS) break;
    values.push_back(read(name.substr(0, size)));
  }
  return values;
}

std::vector<std::string> RegistryKey::lines(const std::string& name) const {
  return key_ ? read(wide(name)).lines : std::vector<std::string>{};
}

std::string RegistryKey::text(const std::string& name) const { return joined(lines(name), " "); }

RegistryValue RegistryKey::read(const std::wstring& name) const {
  RegistryValue value{.name = narrow(name), .type = REG_NONE, .lines = {}};
  std::wstring data;
  DWORD size = 512;
  LSTATUS status = ERROR_MORE_DATA;
  while (status == ERROR_MORE_DATA) {
    data.assign(size / sizeof(wchar_t) + 4, L'\0');
    status = RegQueryValueExW(get(), name.c_str(), nullptr, &value.type, reinterpret_cast<BYTE*>(data.data()), &size);
  }
  if (status == ERROR_FILE_NOT_FOUND) return value;
  if (status != ERROR_SUCCESS) throw error_from(status, "read", path_ + '\\' + value.name);

  if (value.type == REG_DWORD || value.type == REG_QWORD) {
    std::uint64_t number = 0;
    std::memcpy(&number, data.data(), sizeof number);
    value.lines.push_back(std::to_string(number));
  } else if (value.type == REG_SZ || value.type == REG_EXPAND_SZ || value.type == REG_MULTI_SZ) {
    const std::string text = narrow(data);
    for (const std::string_view line : split(text, std::string_view("\0", 1))) value.lines.emplace_back(line);
  }
  return value;
}

}  // namespace nvpe::win
