#include "report/pages/machine_rows.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/text.h"
#include "core/base/time.h"
#include "report/health.h"
#include "report/trouble_totals.h"

namespace nvpe {
namespace {

std::string weekly_average(const TroubleTally& tally) {
  if (tally.machine_weeks == 0) return tr("unknown").text();
  return formatted("{:.2f}", static_cast<double>(tally.times) / static_cast<double>(tally.machine_weeks));
}

PageData week_rows(const WeekTotals& weeks) {
  std::uint64_t most = 1;
  for (const auto& [start, week] : weeks) {
    for (const auto& [trouble, tally] : week.tallies) most = std::max(most, tally.times);
  }
  PageData rows = PageData::array();
  for (const auto& [start, week] : weeks) {
    PageData cells = PageData::array();
    for (const auto& [trouble, name] : kTroubles.rows) {
      const TroubleTally tally = week.tallies.contains(trouble) ? week.tallies.at(trouble) : TroubleTally{};
      const double percent = 35.0 * static_cast<double>(tally.times) / static_cast<double>(most);
      cells.push_back(
          {{"times", tally.times}, {"machines", tally.machine_weeks}, {"percent", formatted("{:.1f}", percent)}});
    }
    rows.push_back({{"start", iso_day(start)}, {"cells", std::move(cells)}, {"first_patches", week.first_patches}});
  }
  return rows;
}

Message first_patch_sentence(std::span<const MachinePast> machines) {
  std::vector<std::string> days;
  for (const MachinePast& past : machines) {
    if (past.first_patch) days.push_back(iso_day(*past.first_patch));
  }
  if (days.empty()) return tr("No patch has been recorded.");
  const auto first = std::ranges::min_element(days);
  if (machines.size() == 1) return tr("The first recorded patch was on {day}.", {{"day", *first}});
  return tr_count("{count} machine has recorded patches. The first was on {day}.",
                  "{count} machines have recorded patches. The first was on {day}.", days.size(), {{"day", *first}});
}

}  // namespace

PageData verdict_banner(const Verdict& verdict) {
  return {{"text", printable(verdict_sentence(verdict))}, {"style", verdict.is_healthy() ? "good" : "bad"}};
}

PageData machine_facts(const MachineDescription& machine) {
  const std::string unknown = tr("unknown").text();
  const auto text = [&](std::string_view known) { return known.empty() ? unknown : printable(known); };
  const auto size = [&](std::optional<std::uint64_t> bytes) { return bytes ? human_size(*bytes) : unknown; };
  return {{"driver", text(machine.driver)},
          {"ram", size(machine.ram_bytes)},
          {"page_file", machine.lacks_page_file() ? tr("none").text() : size(machine.page_file_bytes)},
          {"lacks_page_file", machine.lacks_page_file()},
          {"commit_limit", size(machine.commit_limit_bytes)},
          {"windows_build", text(machine.windows_build)},
          {"mode", text(machine.mode ? kModes.name(*machine.mode) : "")}};
}

PageData trouble_table(std::span<const MachinePast> machines, std::chrono::sys_seconds now) {
  PageData comparisons = PageData::array();
  for (const auto& [trouble, name] : kTroubles.rows) {
    const auto [before, after, count] = compare_around_first_patch(machines, trouble);
    comparisons.push_back({{"machines", count}, {"before", weekly_average(before)}, {"after", weekly_average(after)}});
  }
  return {{"is_for_many", machines.size() > 1},
          {"first_patch", printable(first_patch_sentence(machines))},
          {"comparisons", std::move(comparisons)},
          {"weeks", week_rows(totals_by_week(machines, now))}};
}

Message gpu_title(const Gpu& gpu) {
  return tr("{card} (compute capability {capability})",
            {{"card", tr_if_known(gpu.name)}, {"capability", capability_text(gpu.capability)}});
}

}  // namespace nvpe
