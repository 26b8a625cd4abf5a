#include "platform/windows/api.h"

#include <boost/nowide/convert.hpp>

#include <array>
#include <cstdlib>

#include "core/base/message.h"
#include "core/base/text.h"

namespace nvpe::win {
namespace {

Fault fault_of(DWORD code) {
  switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_DIRECTORY:
    case ERROR_DELETE_PENDING: return Fault::missing;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE: return Fault::busy;
    case ERROR_ACCESS_DENIED: return Fault::denied;
    case ERROR_WRITE_PROTECT: return Fault::read_only;
    default: return Fault::other;
  }
}

}  // namespace

std::wstring wide(std::string_view text) { return boost::nowide::widen(text.data(), text.size()); }
std::string narrow(std::wstring_view text) { return boost::nowide::narrow(text.data(), text.size()); }

IoError error_from(DWORD code, std::string_view operation, std::string_view subject) {
  std::array<wchar_t, 512> buffer{};
  const DWORD length =
      FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
                     nullptr, code, 0, buffer.data(), static_cast<DWORD>(buffer.size()), nullptr);
  std::string description(trimmed(narrow({buffer.data(), length})));
  if (description.ends_with('.')) description.pop_back();
  return {fault_of(code), operation, subject, tr("{cause} (error {code})", {{"cause", description}, {"code", code}})};
}

Handle make_event() {
  Handle event(CreateEventW(nullptr, TRUE, FALSE, nullptr));
  check(event, "create", "an event");
  return event;
}

std::string full_path(const std::string& path) {
  const std::wstring wide_path = wide(path);
  return filled_text(
      [&](wchar_t* text, DWORD size) { return GetFullPathNameW(wide_path.c_str(), size, text, nullptr); });
}

std::wstring extended_path(const std::string& path) {
  const std::string full = full_path(path);
  if (full.starts_with(R"(\\?\)")) return wide(full);
  return wide(full.starts_with(R"(\\)") ? R"(\\?\UNC)" + full.substr(1) : R"(\\?\)" + full);
}

std::string final_path(HANDLE file) {
  const std::string path =
      filled_text([&](wchar_t* text, DWORD size) { return GetFinalPathNameByHandleW(file, text, size, 0); });
  if (path.starts_with(R"(\\?\UNC\)")) return '\\' + path.substr(7);
  return path.starts_with(R"(\\?\)") ? path.substr(4) : path;
}

std::string program_path() {
  return filled_text([](wchar_t* text, DWORD size) { return GetModuleFileNameW(nullptr, text, size); });
}

std::string system_folder() { return filled_text(GetSystemDirectoryW); }

}  // namespace nvpe::win
