#pragma once

#include <string>
#include <vector>

namespace nvpe::win {

// Shows one notification, with an icon in the notification area that outlasts it. A click on either opens a console
// with nvpectl and those arguments. Returns after the click, or an hour after it was shown.
void show_in_tray(const std::string& title, const std::string& text, const std::vector<std::string>& on_click);

}  // namespace nvpe::win
