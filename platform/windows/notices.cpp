#include "platform/windows/api.h"

#include "core/base/lists.h"
#include "platform/notices.h"
#include "platform/windows/idle_mark.h"
#include "platform/windows/siblings.h"
#include "platform/windows/token.h"

namespace nvpe::platform {

void show_notification(const std::string& title, const std::string& text, const std::vector<std::string>& on_click) {
  std::vector<std::string> arguments{std::string(win::kShowOption), title, text};
  add_all(arguments, on_click);
  win::start_sibling(win::kNotifierName, arguments, 0);
}

std::vector<Sid> own_sids() { return win::own_caller().sids; }

std::shared_ptr<void> let_installer_end_us() {
  win::set_idle_mark(true);
  return {nullptr, [](void*) { win::set_idle_mark(false); }};
}

}  // namespace nvpe::platform
