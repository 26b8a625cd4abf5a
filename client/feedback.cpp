#include "client/feedback.h"

#include <algorithm>

#include "core/base/disk.h"
#include "core/base/text.h"
#include "platform/console.h"

namespace nvpe {

using platform::Stream;

namespace {

HeldErrors* held_errors = nullptr;

}  // namespace

HeldErrors::HeldErrors(bool is_active) {
  if (is_active) held_errors = this;
}

HeldErrors::~HeldErrors() {
  held_errors = nullptr;
  if (!text_.empty()) print_to_error(text_);
}

void HeldErrors::add(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  text_ += text;
}

void HeldErrors::discard() {
  const std::scoped_lock lock(mutex_);
  text_.clear();
}

void print_to_error(std::string_view text) {
  if (held_errors != nullptr) return held_errors->add(text);
  try {
    platform::write(Stream::error, text);
  } catch (const IoError&) {
    return;
  }
}

void warn(const Message& line) { print_to_error(formatted("nvpectl: {}\n", printable(line))); }

Progress::~Progress() {
  if (shown_ > 0) print_to_error('\r' + std::string(shown_, ' ') + '\r');
}

void Progress::step(const Message& what) { show(verbatim(formatted("{} {}...", ++count_, what.text()))); }

void Progress::show(const Message& message) {
  using namespace std::chrono_literals;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  const bool is_live = platform::is_terminal(Stream::error);
  const std::string line = printable(message.text(language_));
  const std::size_t width = display_width(line);
  print_to_error(is_live ? formatted("\r{}{}", line, std::string(shown_ - std::min(shown_, width), ' ')) : line + '\n');
  shown_ = is_live ? std::max(shown_, width) : 0;
  next_ = now + (is_live ? 200ms : 5s);
}

}  // namespace nvpe
