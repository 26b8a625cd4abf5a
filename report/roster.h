// The admin's list of machines: one name on each line, or a CSV file.
#pragma once

#include "core/base/disk.h"

namespace nvpe {

constexpr std::uint64_t kLargestRoster = 16 << 20;

struct RosterComparison {
  std::vector<std::string> missing{};  // each once, spelled as in the roster
  Message warning{};                   // if the column had to be guessed
};

// Finds the roster's machines that are not among `hosts`. Throws Failure if the roster is empty or a row is ambiguous.
RosterComparison compare_with_roster(Disk& disk, const std::string& path, const std::vector<std::string>& hosts);

}  // namespace nvpe
