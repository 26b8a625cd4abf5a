#include <thread>

#include "cli/output/output.h"
#include "client/ask.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "protocol/json.h"

namespace nvpe::cli {

Exit run_events(const EventsOptions& options) {
  for (std::uint64_t last = 0;; std::this_thread::sleep_for(std::chrono::seconds(1))) {
    const Json reply = ask({Command::events, last});
    const std::vector<EventRecord> events = parse_events(reply);
    // While following, each batch is an object on a line of its own.
    if (options.json && (!options.follow || !events.empty())) print_json(reply, options.follow ? -1 : 2);
    for (const EventRecord& event : events) {
      last = event.number;
      if (options.json) continue;
      // These are the Event Log's records, which are always in English.
      say(verbatim(formatted("{}  {:<7}  {}  {}", event.time, kLevels.name(level_of(event.id)),
                             static_cast<int>(event.id), event.message)));
    }
    if (!options.follow) return exit_code_for({});
  }
}

}  // namespace nvpe::cli
