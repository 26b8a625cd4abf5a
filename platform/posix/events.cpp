#include "platform/events.h"

namespace nvpe::platform {

std::optional<std::vector<std::string>> newest_events(const std::string& /*log*/, const std::string& /*query*/,
                                                      std::size_t /*most*/) {
  return std::nullopt;
}

std::optional<std::string> oldest_event(const std::string& /*log*/) { return std::nullopt; }

bool report_event(const Event& /*event*/) { return false; }

}  // namespace nvpe::platform
