#include "report/machine.h"

#include <algorithm>

#include "core/base/json.h"
#include "core/base/time.h"

namespace nvpe {

void MachineDescription::set_memory(const Commit& commit) {
  ram_bytes = commit.ram;
  // Without a page file, the limit is a little below the RAM.
  page_file_bytes = commit.limit - std::min(commit.limit, commit.ram);
  commit_limit_bytes = commit.limit;
}

void MachinePast::add_patch_time(std::optional<std::chrono::sys_seconds> time) {
  if (time && (!first_patch || *time < *first_patch)) first_patch = time;
}

void MachinePast::add_history(const std::function<HistoryPage(std::uint64_t start)>& read) {
  try {
    for (std::optional<std::uint64_t> start = 0; start;) {
      const HistoryPage page = read(*start);
      const auto patch = std::ranges::find(page.edits, EditAction::patched, &Edit::action);
      if (patch != page.edits.end()) return add_patch_time(parse_iso_time(patch->time));
      start = page.next;
    }
  } catch (const std::runtime_error&) {
    return;
  }
}

bool MachinePast::ran_out_of_commit_recently() const {
  const auto counts = [&](const TroubleWeek& week) {
    const auto count = week.counts.find(Trouble::commit_exhausted);
    return count != week.counts.end() && count->second > 0 && (!first_patch || week.start >= *first_patch);
  };
  return std::ranges::any_of(std::span(weeks).last(std::min<std::size_t>(weeks.size(), 2)), counts);
}

Json machine_json(const MachineDescription& machine) {
  return {{"driver", or_null(machine.driver)},
          {"ram_bytes", or_null(machine.ram_bytes)},
          {"page_file_bytes", or_null(machine.page_file_bytes)},
          {"commit_limit_bytes", or_null(machine.commit_limit_bytes)},
          {"windows_build", or_null(machine.windows_build)},
          {"mode", machine.mode ? Json(kModes.name(*machine.mode)) : Json()},
          {"driver_cuda", or_null(machine.driver_cuda)},
          {"driver_reset_days", or_null(machine.driver_reset_days)}};
}

Json first_patch_json(const MachinePast& past) { return past.first_patch ? Json(iso_time(*past.first_patch)) : Json(); }

Json weeks_json(const MachinePast& past) {
  Json weeks;  // null if there is none
  for (const TroubleWeek& week : past.weeks) {
    Json json{{"start", iso_day(week.start)}};
    for (const auto& [trouble, name] : kTroubles.rows)
      json[name] = week.counts.contains(trouble) ? Json(week.counts.at(trouble)) : Json();
    weeks.push_back(std::move(json));
  }
  return weeks;
}

}  // namespace nvpe
