// How long a watch rests after a batch of changes. The kernel goes on collecting meanwhile, so a rest trades a
// wake-up for each change against one for each batch.
#pragma once

#include <algorithm>

#include "core/base/time.h"

namespace nvpe {

// The first change after a quiet time is seen at once. While changes keep coming, each rest is twice the one before.
class WatchPace {
 public:
  static constexpr Clock::duration kShortRest = std::chrono::milliseconds(5);
  static constexpr Clock::duration kLongRest = std::chrono::milliseconds(80);

  // `fullness` is the part of the kernel's buffer that the batch took up.
  Clock::duration rest_after_batch(double fullness, Time now, bool has_new_library = false) {
    const bool was_quiet = now - kLongRest / 2 > rest_ends_;
    // Libraries come in groups, and are what the watch is for.
    rest_ = was_quiet || has_new_library ? kShortRest : std::min(2 * rest_, kLongRest);
    const Clock::duration longest = fullness > 1.0 / 4    ? Clock::duration()
                                    : fullness > 1.0 / 16 ? kLongRest / 4
                                                          : kLongRest;
    const Clock::duration rest = std::min(rest_, longest);
    rest_ends_ = now + rest;
    return rest;
  }

 private:
  Clock::duration rest_ = kShortRest;
  Time rest_ends_ = Time::min();
};

}  // namespace nvpe
