#include "repair/command/older_releases.h"

#include <algorithm>

namespace nvpe::repair {

std::optional<Version> OlderReleases::next_limit() const {
  const int major = failing_[0];
  const int minor = failing_[1];
  if (failing_ <= floor_ || (major == 0 && minor == 0)) return std::nullopt;
  // Such as setuptools, whose first number counts releases.
  const bool counts_releases = major >= 10;
  if (floor_.is_known() && floor_[0] == major) return Version{major, (floor_[1] + minor + 2) / 2};
  if (floor_.is_known()) return Version{(floor_[0] + major + 2) / 2, 0};
  const int skipped = (4 << std::min(steps_, 8)) - 1;
  if (counts_releases) return Version{std::max(major - skipped, 1), 0};
  // Names are mostly removed with a new major version, so each of those is tried before any older one.
  const Version limit{major, major > 1 && minor <= 2 * skipped ? 0 : std::max(minor - skipped, 0)};
  return limit == Version{0, 0} ? Version{0, (minor + 1) / 2} : limit;
}

void OlderReleases::note_same_failure(const Version& release) {
  failing_ = {release[0], release[1]};
  ++steps_;
}

}  // namespace nvpe::repair
