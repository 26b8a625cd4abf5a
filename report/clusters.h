// The machines on which a failure is much more frequent than on the rest, which points to the machine itself.
#pragma once

#include "report/fleet.h"

namespace nvpe {

constexpr int kWeeksOfClusters = 4;

struct Cluster {
  std::string host;
  Trouble trouble{};
  std::uint64_t times = 0;
  std::uint64_t times_in_fleet = 0;
};

// At least five times in the last weeks, and three times the other machines' mean. The most frequent come first.
std::vector<Cluster> failure_clusters(const Fleet& fleet);

}  // namespace nvpe
