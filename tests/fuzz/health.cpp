// A saved report, and the state files of health and events. Whatever is read can be shown and written back.
#include <cstdlib>

#include "core/base/json.h"
#include "protocol/daily_result.h"
#include "report/clusters.h"
#include "report/saved_report.h"
#include "report/tasks.h"
#include "service/engine/saved_state.h"
#include "tests/support/fake_disk.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace nvpe;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (const auto result = parse_daily_result(text); result && !parse_daily_result(daily_result_text(*result)))
    std::abort();

  testing::FakeDisk disk;
  for (const char* path : {R"(C:\state\events.json)", R"(C:\state\announced.json)"}) disk.put(path, text);
  SavedState saved(disk, R"(C:\)");
  const RecentEvents events = saved.read_events();
  saved.remember(events);
  if (saved.read_events().size() != events.size()) std::abort();

  const auto report = parse_saved_report(text, "LAB-1.json", Gpu{"RTX 5090", 120});
  if (const auto* machine = std::get_if<MachineHealth>(&report)) {
    const Fleet fleet{.time = {}, .machines = {*machine, *machine}};
    failure_clusters(fleet);
    if (!machine->health().empty() && (!machine->needs_attention() || tasks_for(fleet).empty())) std::abort();
  }
  return 0;
}
