#include "platform/windows/api.h"

#include <shellapi.h>

#include <span>

#include "notify/system_library.h"
#include "notify/tray.h"
#include "platform/notices.h"
#include "platform/windows/siblings.h"

namespace nvpe::win {
namespace {

constexpr const wchar_t* kWindowClass = L"nvpenotify";
constexpr UINT kIconMessage = WM_APP + 1;
constexpr UINT_PTR kEndTimer = 1;
constexpr UINT_PTR kRetryTimer = 2;
constexpr UINT kIconLifeMs = 60 * 60 * 1000;
constexpr UINT kRetryMs = 5000;

void fill(std::span<wchar_t> field, const std::string& text) { wide(text).copy(field.data(), field.size() - 1); }

class TrayIcon {
 public:
  TrayIcon(const std::string& title, const std::string& text) {
    WNDCLASSW type{};
    type.lpfnWndProc = on_message;
    type.hInstance = GetModuleHandleW(nullptr);
    type.lpszClassName = kWindowClass;
    check(NVPE_FUNCTION_IN(user_, RegisterClassW)(&type), "register", "a window class");
    shown = this;
    icon_.hWnd = NVPE_FUNCTION_IN(user_, CreateWindowExW)(0, kWindowClass, L"", 0, 0, 0, 0, 0, HWND_MESSAGE, nullptr,
                                                          type.hInstance, nullptr);
    check(icon_.hWnd, "make", "a window");
    icon_.cbSize = sizeof icon_;
    icon_.uFlags = NIF_ICON | NIF_MESSAGE | NIF_TIP | NIF_SHOWTIP;
    icon_.uCallbackMessage = kIconMessage;
    icon_.hIcon = NVPE_FUNCTION_IN(user_, LoadIconW)(nullptr, IDI_WARNING);
    icon_.uVersion = NOTIFYICON_VERSION_4;
    icon_.dwInfoFlags = NIIF_WARNING;
    fill(icon_.szTip, "nvpe: " + title);
    fill(icon_.szInfoTitle, title);
    fill(icon_.szInfo, text);
    keep_added();
  }

  TrayIcon(const TrayIcon&) = delete;
  TrayIcon& operator=(const TrayIcon&) = delete;

  ~TrayIcon() {
    notify_icon_(NIM_DELETE, &icon_);
    destroy_window_(icon_.hWnd);
    shown = nullptr;
  }

  bool wait_for_click() {
    const auto get_message = NVPE_FUNCTION_IN(user_, GetMessageW);
    const auto dispatch = NVPE_FUNCTION_IN(user_, DispatchMessageW);
    set_timer_(icon_.hWnd, kRetryTimer, kRetryMs, nullptr);
    for (MSG message{}; get_message(&message, nullptr, 0, 0) > 0;) dispatch(&message);
    return was_clicked_;
  }

 private:
  // Just after a logon there may be no taskbar yet, a busy one adds the icon after the call has failed, and one that
  // restarts has lost it.
  void keep_added() {
    // The notification itself is sent once, and not while Windows would discard it.
    const bool sends = !has_sent_ && platform::accepts_notifications();
    icon_.uFlags = sends ? icon_.uFlags | NIF_INFO : icon_.uFlags & ~UINT{NIF_INFO};
    if (!notify_icon_(NIM_MODIFY, &icon_) && !notify_icon_(NIM_ADD, &icon_)) return;
    notify_icon_(NIM_SETVERSION, &icon_);
    if (!sends) return;
    has_sent_ = true;
    set_timer_(icon_.hWnd, kEndTimer, kIconLifeMs, nullptr);
  }

  static LRESULT CALLBACK on_message(HWND window, UINT message, WPARAM first, LPARAM second) {
    const UINT event = message == kIconMessage ? LOWORD(second) : 0;
    const bool is_click =
        event == NIN_BALLOONUSERCLICK || event == NIN_SELECT || event == NIN_KEYSELECT || event == WM_CONTEXTMENU;
    if (is_click) shown->was_clicked_ = true;
    if (is_click || (message == WM_TIMER && first == kEndTimer) || message == WM_CLOSE) {
      shown->post_quit_(0);
      return 0;
    }
    if (message == WM_TIMER) shown->keep_added();
    return shown->default_procedure_(window, message, first, second);
  }

  static inline TrayIcon* shown = nullptr;  // a process has one

  SystemLibrary user_{"user32.dll"};
  SystemLibrary shell_{"shell32.dll"};
  decltype(Shell_NotifyIconW)* notify_icon_ = NVPE_FUNCTION_IN(shell_, Shell_NotifyIconW);
  decltype(DefWindowProcW)* default_procedure_ = NVPE_FUNCTION_IN(user_, DefWindowProcW);
  decltype(DestroyWindow)* destroy_window_ = NVPE_FUNCTION_IN(user_, DestroyWindow);
  decltype(PostQuitMessage)* post_quit_ = NVPE_FUNCTION_IN(user_, PostQuitMessage);
  decltype(SetTimer)* set_timer_ = NVPE_FUNCTION_IN(user_, SetTimer);
  NOTIFYICONDATAW icon_{};
  bool has_sent_ = false;
  bool was_clicked_ = false;
};

}  // namespace

void show_in_tray(const std::string& title, const std::string& text, const std::vector<std::string>& on_click) {
  TrayIcon icon(title, text);
  if (icon.wait_for_click()) start_sibling(kCtlName, on_click, CREATE_NEW_CONSOLE);
}

}  // namespace nvpe::win
