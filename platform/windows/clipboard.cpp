#include "platform/windows/api.h"

#include <cwchar>

#include "core/base/message.h"
#include "platform/console.h"

namespace nvpe::platform {
namespace {

class OpenedClipboard {
 public:
  // Only one program can have it open, and clipboard managers open it after each copy.
  OpenedClipboard() {
    for (int tries_left = 10; !OpenClipboard(nullptr); --tries_left) {
      win::check(tries_left > 0, "open", tr("the clipboard").text());
      Sleep(50);
    }
  }
  OpenedClipboard(const OpenedClipboard&) = delete;
  OpenedClipboard& operator=(const OpenedClipboard&) = delete;
  ~OpenedClipboard() { CloseClipboard(); }
};

}  // namespace

std::string read_clipboard() {
  const OpenedClipboard clipboard;
  HANDLE memory = GetClipboardData(CF_UNICODETEXT);
  const auto* text = memory != nullptr ? static_cast<const wchar_t*>(GlobalLock(memory)) : nullptr;
  if (text == nullptr) return {};
  const win::Owned<HGLOBAL, GlobalUnlock> lock(memory);
  return win::narrow({text, wcsnlen(text, GlobalSize(memory) / sizeof(wchar_t))});
}

}  // namespace nvpe::platform
