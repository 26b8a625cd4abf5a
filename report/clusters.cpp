#include "report/clusters.h"

#include <algorithm>

namespace nvpe {

std::vector<Cluster> failure_clusters(const Fleet& fleet) {
  constexpr std::uint64_t kFewestTimes = 5;
  constexpr double kTimesTheMean = 3;
  const std::chrono::sys_days first_week = start_of_week(fleet.time) - std::chrono::weeks(kWeeksOfClusters - 1);
  std::vector<Cluster> clusters;
  for (const auto& [trouble, name] : kTroubles.rows) {
    std::map<std::string, std::uint64_t> by_host;  // only those whose counts are known
    std::uint64_t total = 0;
    for (const MachineHealth& machine : fleet.machines) {
      for (const TroubleWeek& week : machine.past.weeks) {
        if (week.start < first_week || !week.counts.contains(trouble)) continue;
        by_host[machine.host] += week.counts.at(trouble);
        total += week.counts.at(trouble);
      }
    }
    if (by_host.size() < 2) continue;
    for (const auto& [host, times] : by_host) {
      const double others_mean = static_cast<double>(total - times) / static_cast<double>(by_host.size() - 1);
      if (times >= kFewestTimes && static_cast<double>(times) >= kTimesTheMean * others_mean)
        clusters.push_back({host, trouble, times, total});
    }
  }
  std::ranges::stable_sort(clusters, std::greater{}, &Cluster::times);
  return clusters;
}

}  // namespace nvpe
