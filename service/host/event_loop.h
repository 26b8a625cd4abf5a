// The service's main loop, and its timers.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "core/base/time.h"

namespace nvpe::win {

class Alarm;

// Asio runs its timers on a second thread, which costs several system calls for each. An install needs many short
// waits, so those are timeouts of the wait for I/O instead.
class EventLoop {
 public:
  boost::asio::io_context& io() { return io_; }
  // Until io() is stopped.
  void run();

 private:
  friend class Alarm;

  Alarm* next_alarm() const;
  void handle_io_until(Time deadline);

  std::set<Alarm*> alarms_;  // before io_, whose pending handlers own some of them
  boost::asio::io_context io_{1};
  boost::asio::steady_timer long_wait_{io_, Time::min()};
};

// A timer that keeps the earliest time it is asked for.
class Alarm {
 public:
  Alarm(EventLoop& loop, std::function<void()> ring) : loop_(loop), ring_(std::move(ring)) {
    loop_.alarms_.insert(this);
  }
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm() { loop_.alarms_.erase(this); }

  void ring_by(Time time) { due_ = std::min(due_, time); }
  void ring_after(Clock::duration delay) { due_ = Clock::now() + delay; }

 private:
  friend class EventLoop;

  EventLoop& loop_;
  std::function<void()> ring_;
  Time due_ = Time::max();
};

}  // namespace nvpe::win
