// Which older release of a package to try next: ever longer steps back, and then bisection towards the nearest.
#pragma once

#include <optional>

#include "core/base/versions.h"

namespace nvpe::repair {

// It goes by series, such as 2.1, and only proposes limits, since the resolver knows which releases exist.
class OlderReleases {
 public:
  explicit OlderReleases(const Version& failing) : failing_{failing[0], failing[1]} {}

  // The next release to try is the newest one below this. Nothing if none is left.
  std::optional<Version> next_limit() const;
  // It must be at least this, if that is known.
  const Version& floor() const { return floor_; }

  void note_same_failure(const Version& release);
  // Nothing below that limit needs an attempt: there is no such release, it is too old, or it works and a newer is
  // sought.
  void raise_floor(const Version& limit) { floor_ = limit; }

 private:
  Version failing_;
  Version floor_;
  int steps_ = 0;
};

}  // namespace nvpe::repair
