// When changes are lost, their whole place is crawled. That is dear, so losses that keep coming wait ever longer.
#pragma once

#include <algorithm>

#include "core/base/time.h"

namespace nvpe {

class OverflowBackoff {
 public:
  struct Answer {
    Time crawl_at;
    bool is_new = false;  // the first after a calm
  };

  Answer on_loss(Time now) {
    using namespace std::chrono_literals;
    constexpr Clock::duration kLongestDelay = 10min;
    const bool is_new = delay_ == Clock::duration::zero() || now - last_loss_ > kLongestDelay;
    if (is_new || now >= crawl_at_) {
      delay_ = is_new ? 500ms : std::min(2 * delay_, kLongestDelay);
      crawl_at_ = now + delay_;
    }
    last_loss_ = now;
    return {crawl_at_, is_new};
  }

 private:
  Clock::duration delay_{};
  Time last_loss_;
  Time crawl_at_;
};

}  // namespace nvpe
