#include "service/host/event_loop.h"

#include <boost/asio/executor_work_guard.hpp>

namespace nvpe::win {

void EventLoop::run() {
  const auto keep_running = boost::asio::make_work_guard(io_);
  while (!io_.stopped()) {
    if (Alarm* alarm = next_alarm(); alarm != nullptr && alarm->due_ <= Clock::now()) {
      alarm->due_ = Time::max();
      alarm->ring_();
    }
    const Alarm* next = next_alarm();
    handle_io_until(next != nullptr ? next->due_ : Time::max());
  }
}

Alarm* EventLoop::next_alarm() const {
  const auto next = std::ranges::min_element(alarms_, {}, &Alarm::due_);
  return next == alarms_.end() ? nullptr : *next;
}

// Runs at most one handler.
void EventLoop::handle_io_until(Time deadline) {
  const Time now = Clock::now();
  if (deadline <= now) {
    io_.poll_one();
  } else if (deadline - now < std::chrono::seconds(1)) {
    io_.run_one_until(deadline);  // a longer wait of this kind would wake up every second
  } else {
    if (long_wait_.expiry() <= now || deadline < long_wait_.expiry()) {
      long_wait_.expires_at(deadline);
      long_wait_.async_wait([](boost::system::error_code) {});
    }
    io_.run_one();
  }
}

}  // namespace nvpe::win
