// Asks for what can take minutes to answer, away from the thread that serves the pipe and the watches.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "core/base/time.h"

namespace nvpe::win {

// One lookup runs at a time. Its thread is never waited for, so one that hangs cannot keep the service from
// stopping.
template <class Answer>
class Lookup {
 public:
  Lookup(boost::asio::io_context& io, std::function<void(Answer)> take) : take_(std::move(take)) { mailbox_->io = &io; }
  Lookup(const Lookup&) = delete;
  Lookup& operator=(const Lookup&) = delete;
  ~Lookup() {
    const std::scoped_lock lock(mailbox_->mutex);
    mailbox_->io = nullptr;
  }

  bool is_running() const { return is_running_; }
  bool is_stuck() const { return is_running_ && Clock::now() - asked_ > std::chrono::minutes(1); }

  // Does nothing while an earlier lookup is running.
  void ask(std::function<Answer()> question) {
    if (is_running_) return;
    is_running_ = true;
    asked_ = Clock::now();
    std::thread([this, mailbox = mailbox_, question = std::move(question)] {
      Answer answer = question();
      const std::scoped_lock lock(mailbox->mutex);
      if (mailbox->io == nullptr) return;
      boost::asio::post(*mailbox->io, [this, answer = std::move(answer)]() mutable {
        is_running_ = false;
        take_(std::move(answer));
      });
    }).detach();
  }

 private:
  struct Mailbox {
    std::mutex mutex;
    boost::asio::io_context* io = nullptr;
  };

  std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  std::function<void(Answer)> take_;
  bool is_running_ = false;
  Time asked_;
};

}  // namespace nvpe::win
