#include "platform/windows/api.h"

#include <shellapi.h>

#include "platform/notices.h"

namespace nvpe::platform {

// shell32 is loaded only for this, since importing it would slow the start of every command.
bool accepts_notifications() {
  static const win::Library shell(LoadLibraryExW(L"shell32.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32));
  auto* const query =
      win::function_in<decltype(SHQueryUserNotificationState)>(shell.get(), "SHQueryUserNotificationState");
  QUERY_USER_NOTIFICATION_STATE state{};
  return query == nullptr || FAILED(query(&state)) || state == QUNS_ACCEPTS_NOTIFICATIONS || state == QUNS_APP;
}

}  // namespace nvpe::platform
