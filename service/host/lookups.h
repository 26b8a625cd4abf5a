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

// One lookup runs at a time. Only a thread that has answered is waited for, so one that hangs cannot keep the service
// from stopping. None is detached before then: winpthreads can give the record of a detached thread that is just
// ending to the next thread, which then spins or never starts.
template <class Answer>
class Lookup {
 public:
  Lookup(boost::asio::io_context& io, std::function<void(Answer)> take) : take_(std::move(take)) { mailbox_->io = &io; }
  Lookup(const Lookup&) = delete;
  Lookup& operator=(const Lookup&) = delete;
  ~Lookup() {
    const std::scoped_lock lock(mailbox_->mutex);
    mailbox_->io = nullptr;
    if (is_running()) thread_.detach();
  }

  bool is_running() const { return thread_.joinable(); }
  bool is_stuck() const { return is_running() && Clock::now() - asked_ > std::chrono::minutes(1); }

  // Does nothing while an earlier lookup is running.
  void ask(std::function<Answer()> question) {
    if (is_running()) return;
    asked_ = Clock::now();
    thread_ = std::thread([this, mailbox = mailbox_, question = std::move(question)] {
      Answer answer = question();
      const std::scoped_lock lock(mailbox->mutex);
      if (mailbox->io == nullptr) return;
      boost::asio::post(*mailbox->io, [this, answer = std::move(answer)]() mutable {
        thread_.join();
        take_(std::move(answer));
      });
    });
  }

 private:
  struct Mailbox {
    std::mutex mutex;
    boost::asio::io_context* io = nullptr;
  };

  std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  std::function<void(Answer)> take_;
  std::thread thread_;
  Time asked_;
};

}  // namespace nvpe::win
