// What nvpectl needs of the system to notify its user. Linux has none of it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/security/accounts.h"

namespace nvpe::platform {

// False while Windows would discard one: in quiet time, on a locked screen, or behind a full-screen program.
bool accepts_notifications();

// Has the nvpenotify beside this program show it, and returns at once. A click runs nvpectl with those arguments.
// Throws IoError.
void show_notification(const std::string& title, const std::string& text, const std::vector<std::string>& on_click);

// The caller's account and enabled groups.
std::vector<Sid> own_sids();

// While the result lives, an upgrade or an uninstall may end this process, so as not to need a reboot.
[[nodiscard]] std::shared_ptr<void> let_installer_end_us();

}  // namespace nvpe::platform
