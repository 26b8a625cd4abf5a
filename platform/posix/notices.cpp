#include "platform/notices.h"

#include "core/base/disk.h"

namespace nvpe::platform {

bool accepts_notifications() { return false; }

void show_notification(const std::string& /*title*/, const std::string& /*text*/,
                       const std::vector<std::string>& /*on_click*/) {
  throw IoError(Fault::other, "show", "a notification", "only nvpectl for Windows can");
}

std::vector<Sid> own_sids() { return {}; }

std::shared_ptr<void> let_installer_end_us() { return nullptr; }

}  // namespace nvpe::platform
