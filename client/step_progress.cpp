#include "client/step_progress.h"

#include "platform/console.h"

namespace nvpe {

StepProgress::StepProgress() : thread_([this] { keep_showing(); }) {}

StepProgress::~StepProgress() {
  {
    const std::scoped_lock lock(mutex_);
    has_ended_ = true;
  }
  ending_.notify_one();
  thread_.join();
}

void StepProgress::show(const Message& step) {
  const std::scoped_lock lock(mutex_);
  if (!progress_) progress_.emplace();
  step_ = step;
  since_ = std::chrono::steady_clock::now();
}

void StepProgress::clear() {
  const std::scoped_lock lock(mutex_);
  progress_.reset();
}

void StepProgress::keep_showing() {
  using namespace std::chrono_literals;
  const std::chrono::milliseconds interval = platform::is_terminal(platform::Stream::error) ? 250ms : 15s;
  std::unique_lock lock(mutex_);
  while (!ending_.wait_for(lock, interval, [this] { return has_ended_; })) {
    const auto seconds = (std::chrono::steady_clock::now() - since_) / 1s;
    if (progress_)
      progress_->show(seconds < 3 ? step_ : tr("{step} {seconds} s", {{"step", step_}, {"seconds", seconds}}));
  }
}

}  // namespace nvpe
