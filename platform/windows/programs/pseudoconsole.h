// A console for a child, which mirrors ours and lets us see what is written to it.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "platform/windows/programs/output_pipe.h"

namespace nvpe::win {

class Pseudoconsole {
 public:
  using Take = std::function<void(std::string_view piece)>;

  // Null before Windows 10 1809, which has no pseudoconsoles.
  static std::unique_ptr<Pseudoconsole> open(Take take);
  Pseudoconsole(const Pseudoconsole&) = delete;
  Pseudoconsole& operator=(const Pseudoconsole&) = delete;
  // Shows the rest of the output, and gives our console its modes back.
  ~Pseudoconsole();

  void* handle() const { return console_; }
  void type(std::string_view keys);
  // Closing it would end the programs that are still attached. After this, it closes when the last of them ends.
  void leave_open();

 private:
  explicit Pseudoconsole(Take take);
  COORD size() const;
  bool show(std::string_view piece);
  void pass_on_keys();
  void resize();

  Take take_;
  Handle keyboard_;
  Handle screen_;
  DWORD keyboard_mode_ = 0;
  DWORD screen_mode_ = 0;
  std::string unshown_;  // the start of a character
  OutputPipe output_;
  Handle input_;
  std::mutex closing_;
  void* console_ = nullptr;
  bool is_left_open_ = false;
  Handle must_stop_ = make_event();
  std::thread key_thread_;
};

}  // namespace nvpe::win
