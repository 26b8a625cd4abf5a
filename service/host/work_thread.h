#pragma once

#include "platform/windows/api.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include <future>

namespace nvpe::win {

// Background priority is never for work that edits: whoever waits for our handle would wait at our priority.
enum class Priority { normal, background };

// Runs blocking work, and hands its result or its exception back to the loop's thread.
class WorkThread {
 public:
  explicit WorkThread(boost::asio::io_context& loop) : loop_(loop) {}

  template <class Work, class Take>
  void run(Priority priority, Work work, Take take) {
    boost::asio::post(thread_, [this, priority, work = std::move(work), take = std::move(take)]() mutable {
      if (priority == Priority::background) SetThreadPriority(GetCurrentThread(), THREAD_MODE_BACKGROUND_BEGIN);
      std::packaged_task<decltype(work())()> task(std::move(work));
      task();
      if (priority == Priority::background) SetThreadPriority(GetCurrentThread(), THREAD_MODE_BACKGROUND_END);
      boost::asio::post(loop_, [result = task.get_future(), take = std::move(take)]() mutable { take(result.get()); });
    });
  }

  // For work that has no result and throws nothing.
  template <class Work>
  void post(Work work) {
    boost::asio::post(thread_, std::move(work));
  }

  // False if the running task has not ended by then.
  bool finish_by(std::chrono::steady_clock::time_point deadline) {
    std::packaged_task<void()> marker([] {});
    const std::future<void> reached = marker.get_future();
    boost::asio::post(thread_, [marker = std::move(marker)]() mutable { marker(); });
    return reached.wait_until(deadline) == std::future_status::ready;
  }

 private:
  boost::asio::io_context& loop_;
  boost::asio::thread_pool thread_{1};  // its destructor waits for the running task
};

}  // namespace nvpe::win
