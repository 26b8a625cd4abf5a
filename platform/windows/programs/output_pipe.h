// A pipe that a child writes to, and a thread that passes on what arrives.
#pragma once

#include "platform/windows/api.h"

#include <chrono>
#include <functional>
#include <string_view>
#include <thread>

namespace nvpe::win {

class OutputPipe {
 public:
  // If it returns false, the pipe is closed, so that the writer learns that nobody reads.
  using Take = std::function<bool(std::string_view piece)>;

  explicit OutputPipe(Take take);
  // Continues with one that was released.
  OutputPipe(Handle our_end, Take take);
  OutputPipe(const OutputPipe&) = delete;
  OutputPipe& operator=(const OutputPipe&) = delete;
  ~OutputPipe() { finish(); }

  // It can be inherited.
  HANDLE childs_end() const { return childs_end_.get(); }
  void close_childs_end() { childs_end_.reset(); }
  // Waits that long for the last writer to close it.
  void wait_for_end(std::chrono::milliseconds timeout);
  // Passes on what is in the pipe now. A program that outlives the child may keep it open for ever.
  void finish();
  // The same, and returns our end if a writer still has the pipe open.
  Handle release();

 private:
  void pump();

  Take take_;
  Handle our_end_;
  Handle childs_end_;
  Handle has_read_ = make_event();
  Handle must_finish_ = make_event();
  Handle has_ended_ = make_event();
  std::thread thread_;
};

}  // namespace nvpe::win
