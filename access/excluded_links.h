// The service follows no link, so it reaches the target of an excluded link by another path.
#pragma once

#include <set>

#include "config/scope.h"
#include "core/security/disk_provider.h"

namespace nvpe {

struct ExcludedTarget {
  Exclusion exclusion;                   // its glob is for the place that the links lead to
  std::vector<std::vector<Sid>> makers;  // for each link on the way, the outsiders who could have made it
};

struct ExclusionReach {
  std::vector<ExcludedTarget> targets;
  std::vector<std::string> folders;  // those that a pattern names outright
  std::vector<std::string> problems;
  // A pattern with **, or with too many matches, cannot be expanded. Its links are those that a crawl has found.
  bool needs_a_crawl = false;
};

// It reads names, links and ACLs, and no content.
ExclusionReach reach_of_exclusions(const Scope& scope, DiskProvider& disks, const std::set<std::string>& found_links);

}  // namespace nvpe
