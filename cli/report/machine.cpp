#include "cli/report/machine.h"

#include <algorithm>

#include "client/ask.h"
#include "client/files/typed_path.h"
#include "core/base/json.h"
#include "core/base/time.h"
#include "core/patch/history.h"
#include "platform/events.h"
#include "platform/files.h"
#include "platform/installed.h"
#include "platform/machine.h"
#include "platform/processes.h"
#include "protocol/json.h"

namespace nvpe::cli {
namespace {

using HistoryReader = std::function<HistoryPage(std::uint64_t start)>;

// A history that cannot be read must not cost the report.
std::optional<std::chrono::sys_seconds> first_patch_in(const HistoryReader& read) {
  try {
    for (std::optional<std::uint64_t> start = 0; start;) {
      const HistoryPage page = read(*start);
      const auto patch = std::ranges::find(page.edits, EditAction::patched, &Edit::action);
      if (patch != page.edits.end()) return parse_iso_time(patch->time);
      start = page.next;
    }
    return std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace

bool MachinePast::ran_out_of_commit_lately() const {
  const auto counts = [&](const TroubleWeek& week) {
    const auto count = week.counts.find(Trouble::commit_exhausted);
    return count != week.counts.end() && count->second > 0 && (!first_patch || week.start >= *first_patch);
  };
  return std::ranges::any_of(std::span(weeks).last(std::min<std::size_t>(weeks.size(), 2)), counts);
}

MachineDescription describe_this_machine(const Driver& driver) {
  MachineDescription machine{.driver = driver.version, .windows_build = platform::windows_build()};
  if (const std::optional<Commit> commit = platform::read_commit()) {
    machine.ram_bytes = commit->ram;
    // Without a page file, the limit is a little below the RAM.
    machine.page_file_bytes = commit->limit - std::min(commit->limit, commit->ram);
    machine.commit_limit_bytes = commit->limit;
  }
  return machine;
}

std::optional<Mode> mode_of_service() {
  try {
    return parse_status(ask({Command::status})).mode;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

std::optional<std::chrono::sys_seconds> first_recorded_patch(const CommonOptions& options) {
  const std::string folder = options.data_dir.empty() ? platform::data_folders().front() : typed_path(options.data_dir);
  const auto disk = platform::open_disk(Links::follow);
  const auto own = first_patch_in([&](std::uint64_t start) { return read_history(*disk, folder, start); });
  const auto services =
      first_patch_in([](std::uint64_t start) { return parse_history(ask({Command::history, start})); });
  if (own && services) return std::min(own, services);
  return own ? own : services;
}

LogExtracts read_event_logs() {
  constexpr std::size_t kMostEvents = 5000;
  LogExtracts logs;
  for (const TroubleSource& source : kTroubleSources) {
    auto matches = platform::newest_events(source.log, source.query(), kMostEvents);
    const auto newest = platform::newest_events(source.log, "*", 1);
    // Last, in case the log is cleared meanwhile.
    const auto oldest = platform::oldest_event(source.log);
    if (!matches || !newest || newest->empty() || !oldest) continue;
    const bool is_cut = matches->size() == kMostEvents;
    logs[source.trouble] = {*oldest, newest->front(), std::move(*matches), is_cut};
  }
  return logs;
}

Json machine_json(const MachineDescription& machine) {
  return {{"driver", or_null(machine.driver)},
          {"ram_bytes", or_null(machine.ram_bytes)},
          {"page_file_bytes", or_null(machine.page_file_bytes)},
          {"commit_limit_bytes", or_null(machine.commit_limit_bytes)},
          {"windows_build", or_null(machine.windows_build)},
          {"mode", machine.mode ? Json(kModes.name(*machine.mode)) : Json()}};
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

}  // namespace nvpe::cli
