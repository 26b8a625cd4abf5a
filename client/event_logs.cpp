#include "client/event_logs.h"

#include "platform/events.h"

namespace nvpe {

EventLogs read_event_logs() {
  constexpr std::size_t kMostEvents = 5000;
  EventLogs logs;
  for (const auto& [trouble, kind] : kTroubleEvents.rows) {
    auto matches = platform::newest_events(kind.log, query_for(trouble), kMostEvents);
    const auto newest = platform::newest_events(kind.log, "*", 1);
    // Read last, in case the log is cleared meanwhile.
    const auto oldest = platform::oldest_event(kind.log);
    if (!matches || !newest || newest->empty() || !oldest) continue;
    const bool is_truncated = matches->size() == kMostEvents;
    logs.troubles[trouble] = {*oldest, newest->front(), std::move(*matches), is_truncated};
  }
  if (auto events = platform::newest_events(kUptimeEvent.log, kUptimeEvent.query(), kMostEvents))
    logs.uptime_events = std::move(*events);
  return logs;
}

}  // namespace nvpe
