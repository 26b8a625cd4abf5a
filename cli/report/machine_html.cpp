#include "cli/report/machine_html.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/text.h"
#include "core/base/time.h"

namespace nvpe::cli {
namespace {

struct Tally {
  std::uint64_t times = 0;
  std::uint64_t weeks = 0;  // each machine's count apart

  void add(const Tally& other) {
    times += other.times;
    weeks += other.weeks;
  }
  std::string mean() const { return formatted("{:.2f}", static_cast<double>(times) / static_cast<double>(weeks)); }
};

struct Comparison {
  Tally before;
  Tally after;
  std::size_t machines = 0;
};

// Only whole weeks count, and only machines that have them on both sides of their first patch.
Comparison compare_around_patch(const std::vector<const MachinePast*>& machines, Trouble trouble) {
  Comparison all;
  for (const MachinePast* past : machines) {
    if (!past->first_patch) continue;
    const std::chrono::sys_days week_of_patch = start_of_week(*past->first_patch);
    Comparison own;
    for (const TroubleWeek& week : past->weeks) {
      if (week.start == week_of_patch || &week == &past->weeks.back() || !week.counts.contains(trouble)) continue;
      (week.start < week_of_patch ? own.before : own.after).add({week.counts.at(trouble), 1});
    }
    if (own.before.weeks == 0 || own.after.weeks == 0) continue;
    all.before.add(own.before);
    all.after.add(own.after);
    ++all.machines;
  }
  return all;
}

struct WeekInAll {
  std::map<Trouble, Tally> tallies;
  std::size_t first_patches = 0;
};

using WeeksInAll = std::map<std::chrono::sys_days, WeekInAll, std::greater<>>;

WeeksInAll weeks_in_all(const std::vector<const MachinePast*>& machines) {
  WeeksInAll weeks;
  for (const MachinePast* past : machines) {
    for (const TroubleWeek& week : past->weeks) {
      WeekInAll& sum = weeks[week.start];
      for (const auto& [trouble, count] : week.counts) sum.tallies[trouble].add({count, 1});
    }
  }
  while (weeks.size() > kWeeksOfTrouble) weeks.erase(std::prev(weeks.end()));
  for (const MachinePast* past : machines) {
    const auto week = past->first_patch ? weeks.find(start_of_week(*past->first_patch)) : weeks.end();
    if (week != weeks.end()) ++week->second.first_patches;
  }
  return weeks;
}

PageData week_rows(const WeeksInAll& weeks) {
  std::uint64_t most = 1;
  for (const auto& [start, week] : weeks) {
    for (const auto& [trouble, tally] : week.tallies) most = std::max(most, tally.times);
  }
  PageData rows = PageData::array();
  for (const auto& [start, week] : weeks) {
    PageData cells = PageData::array();
    for (const auto& [trouble, name] : kTroubles.rows) {
      const Tally tally = week.tallies.contains(trouble) ? week.tallies.at(trouble) : Tally{};
      const double percent = 35.0 * static_cast<double>(tally.times) / static_cast<double>(most);
      cells.push_back({{"times", tally.times}, {"machines", tally.weeks}, {"percent", formatted("{:.1f}", percent)}});
    }
    rows.push_back({{"start", iso_day(start)}, {"cells", std::move(cells)}, {"first_patches", week.first_patches}});
  }
  return rows;
}

std::string first_patch_sentence(const std::vector<const MachinePast*>& machines) {
  std::vector<std::string> days;
  for (const MachinePast* past : machines) {
    if (past->first_patch) days.push_back(iso_day(*past->first_patch));
  }
  if (days.empty()) return tr("No first patch is on record.");
  const auto first = std::ranges::min_element(days);
  if (machines.size() == 1) return tr("The first patch on record was made on {day}.", {{"day", *first}});
  return tr_count("{count} machine has its first patch on record, from {first}.",
                  "{count} machines have their first patch on record, the earliest from {first}.", days.size(),
                  {{"first", *first}});
}

}  // namespace

PageData machine_facts(const MachineDescription& machine) {
  const auto text = [](std::string_view known) { return known.empty() ? tr("unknown") : printable(known); };
  const auto size = [](std::optional<std::uint64_t> bytes) { return bytes ? human_size(*bytes) : tr("unknown"); };
  return {{"driver", text(machine.driver)},
          {"ram", size(machine.ram_bytes)},
          {"page_file", machine.lacks_page_file() ? tr("none") : size(machine.page_file_bytes)},
          {"lacks_page_file", machine.lacks_page_file()},
          {"commit_limit", size(machine.commit_limit_bytes)},
          {"windows_build", text(machine.windows_build)},
          {"mode", text(machine.mode ? kModes.name(*machine.mode) : "")}};
}

PageData trouble_table(const std::vector<const MachinePast*>& machines) {
  PageData comparisons = PageData::array();
  for (const auto& [trouble, name] : kTroubles.rows) {
    const auto [before, after, count] = compare_around_patch(machines, trouble);
    comparisons.push_back({{"machines", count},
                           {"before", count > 0 ? before.mean() : tr("unknown")},
                           {"after", count > 0 ? after.mean() : tr("unknown")}});
  }
  return {{"is_for_many", machines.size() > 1},
          {"first_patch", first_patch_sentence(machines)},
          {"comparisons", std::move(comparisons)},
          {"weeks", week_rows(weeks_in_all(machines))}};
}

std::string card_text(const Gpu& gpu) {
  return printable(tr("{card} of compute capability {capability}",
                      {{"card", tr_if_known(gpu.name)}, {"capability", capability_text(gpu.capability)}}));
}

}  // namespace nvpe::cli
