#include "repair/command/older_releases.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <span>

namespace nvpe::testing {
namespace {

TEST(OlderReleasesTest, FindsEveryBoundaryWithoutRepeatingItself) {
  std::vector<Version> releases;
  for (const auto& [major, minors] : {std::pair{0, 25}, {1, 6}, {2, 4}, {3, 50}}) {
    for (int minor = major == 0 ? 1 : 0; minor < minors; ++minor) releases.push_back({major, minor});
  }
  for (const Version& last_good : std::span(releases).first(releases.size() - 1)) {
    repair::OlderReleases older(releases.back());
    Version found;
    int steps = 0;
    for (std::optional<Version> limit; (limit = older.next_limit()) && steps < 30; ++steps) {
      const auto above = std::ranges::lower_bound(releases, *limit);
      const bool exists = above != releases.begin() && *(above - 1) >= older.floor();
      if (exists && *(above - 1) > last_good) {
        older.note_same_failure(*(above - 1));
        continue;
      }
      if (exists) found = *(above - 1);
      older.raise_floor(*limit);
    }
    EXPECT_EQ(found.series(), last_good.series());
    EXPECT_LE(steps, 14) << last_good.series();
  }
}

}  // namespace
}  // namespace nvpe::testing
