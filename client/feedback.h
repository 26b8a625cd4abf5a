// Warnings and progress. They go to standard error, so that they never mix with JSON.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

#include "core/base/message.h"

namespace nvpe {

// Ignores a failure, since there is nowhere left to report it.
void print_to_error(std::string_view text);
void warn(const Message& line);

// Scripts take any standard error for a failure. So while this is active, that output waits until it is destroyed.
class HeldErrors {
 public:
  explicit HeldErrors(bool is_active);
  HeldErrors(const HeldErrors&) = delete;
  HeldErrors& operator=(const HeldErrors&) = delete;
  ~HeldErrors();

  void add(std::string_view text);
  void discard();

 private:
  std::mutex mutex_;
  std::string text_;
};

// A count on standard error once work has taken more than a moment.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void step(const Message& what);
  void show(const Message& text);

 private:
  std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  Language language_ = language();
  std::uint64_t count_ = 0;
  std::size_t shown_ = 0;
};

}  // namespace nvpe
