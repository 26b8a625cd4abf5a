#pragma once

#include "platform/windows/api.h"

#include <atomic>

namespace nvpe::win {

// While it lives, Ctrl+C and Ctrl+Break are noted and do not end this process. A child does not inherit that.
class Interruption {
 public:
  Interruption() { SetConsoleCtrlHandler(note, TRUE); }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption() { SetConsoleCtrlHandler(note, FALSE); }

  enum class Key { none, ctrl_c, ctrl_break };
  // For several threads, all of which must stop.
  bool has_happened() const { return pressed_ != Key::none; }
  Key take() { return pressed_.exchange(Key::none); }

 private:
  static BOOL WINAPI note(DWORD event) {
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) return FALSE;
    pressed_ = event == CTRL_C_EVENT ? Key::ctrl_c : Key::ctrl_break;
    return TRUE;
  }

  static inline std::atomic<Key> pressed_ = Key::none;
};

}  // namespace nvpe::win
