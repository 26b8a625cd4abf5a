// Windows' event logs, as nvpectl reads and writes them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/events.h"

namespace nvpe::platform {

// The XML of the newest events that match an XPath query. Nothing if the log cannot be read, as on Linux.
std::optional<std::vector<std::string>> newest_events(const std::string& log, const std::string& query,
                                                      std::size_t most);
// The XML of the first event that the log still has. Nothing if it cannot be read, or is empty.
std::optional<std::string> oldest_event(const std::string& log);

// Writes to the Application log. False if that fails, as on Linux.
bool report_event(const Event& event);

}  // namespace nvpe::platform
