#include "report/trouble_totals.h"

namespace nvpe {

void TroubleTally::add(const TroubleTally& other) {
  times += other.times;
  machine_weeks += other.machine_weeks;
}

BeforeAndAfter compare_around_first_patch(std::span<const MachinePast> machines, Trouble trouble) {
  BeforeAndAfter all;
  for (const MachinePast& past : machines) {
    if (!past.first_patch) continue;
    const std::chrono::sys_days week_of_patch = start_of_week(*past.first_patch);
    BeforeAndAfter own;
    for (const TroubleWeek& week : past.weeks) {
      if (week.start == week_of_patch || &week == &past.weeks.back() || !week.counts.contains(trouble)) continue;
      (week.start < week_of_patch ? own.before : own.after).add({week.counts.at(trouble), 1});
    }
    if (own.before.machine_weeks == 0 || own.after.machine_weeks == 0) continue;
    all.before.add(own.before);
    all.after.add(own.after);
    ++all.machines;
  }
  return all;
}

WeekTotals totals_by_week(std::span<const MachinePast> machines, std::chrono::sys_seconds now) {
  WeekTotals weeks;
  for (const MachinePast& past : machines) {
    for (const TroubleWeek& week : past.weeks) {
      WeekTotal& total = weeks[week.start];
      // The machine stopped reporting during this week, so its zeros say nothing about the whole week.
      if (&week == &past.weeks.back() && week.start < start_of_week(now) && !week.has_trouble()) continue;
      for (const auto& [trouble, count] : week.counts) total.tallies[trouble].add({count, 1});
    }
  }
  while (weeks.size() > kWeeksOfTrouble) weeks.erase(std::prev(weeks.end()));
  for (const MachinePast& past : machines) {
    const auto week = past.first_patch ? weeks.find(start_of_week(*past.first_patch)) : weeks.end();
    if (week != weeks.end()) ++week->second.first_patches;
  }
  return weeks;
}

}  // namespace nvpe
