// Shows which long step is under way, also while its program prints nothing.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "client/feedback.h"
#include "core/base/message.h"

namespace nvpe {

// On standard error: one line that is redrawn at a console, and in a pipe a line now and then.
class StepProgress {
 public:
  StepProgress();
  StepProgress(const StepProgress&) = delete;
  StepProgress& operator=(const StepProgress&) = delete;
  ~StepProgress();

  void show(const Message& step);
  // Before anything else is printed.
  void clear();

 private:
  void keep_showing();

  std::mutex mutex_;
  std::condition_variable ending_;
  bool has_ended_ = false;
  Message step_;
  std::chrono::steady_clock::time_point since_;
  std::optional<Progress> progress_;
  std::thread thread_;
};

}  // namespace nvpe
