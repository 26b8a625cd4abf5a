// Sums of the weekly counts over one or many machines.
#pragma once

#include <span>

#include "report/machine.h"

namespace nvpe {

struct TroubleTally {
  std::uint64_t times = 0;
  std::uint64_t machine_weeks = 0;

  void add(const TroubleTally& other);
};

struct BeforeAndAfter {
  TroubleTally before;
  TroubleTally after;
  std::size_t machines = 0;
};

// Uses only complete weeks, and only machines that have some both before and after their first patch.
BeforeAndAfter compare_around_first_patch(std::span<const MachinePast> machines, Trouble trouble);

struct WeekTotal {
  std::map<Trouble, TroubleTally> tallies;
  std::size_t first_patches = 0;
};

// By their start, the latest first.
using WeekTotals = std::map<std::chrono::sys_days, WeekTotal, std::greater<>>;

WeekTotals totals_by_week(std::span<const MachinePast> machines, std::chrono::sys_seconds now);

}  // namespace nvpe
