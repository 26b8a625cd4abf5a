#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

#include "core/base/disk.h"
#include "core/base/message.h"

namespace nvpe {

class BadImage : public std::runtime_error {
 public:
  explicit BadImage(Message message) : std::runtime_error(message.text()), message_(std::move(message)) {}
  const Message& message() const { return message_; }

 private:
  Message message_;
};

// Sound as far as it goes. An installer may still be writing the rest.
class CutShort : public BadImage {
 public:
  explicit CutShort(const Message& where) : BadImage(tr("the file is cut short: {where}", {{"where", where}})) {}
};

template <std::unsigned_integral Number>
Number load(std::span<const std::uint8_t> bytes, std::size_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(Number)) throw BadImage(tr("a field lies out of bounds"));
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < sizeof(Number); ++i) value |= std::uint64_t{bytes[offset + i]} << 8 * i;
  return static_cast<Number>(value);
}

template <std::unsigned_integral Number>
void store(Bytes& bytes, std::size_t offset, Number value) {
  for (std::size_t i = 0; i < sizeof(Number); ++i) bytes.at(offset + i) = static_cast<std::uint8_t>(value >> 8 * i);
}

inline void read_exactly(File& file, std::uint64_t offset, std::span<std::uint8_t> buffer) {
  if (file.read(offset, buffer) != buffer.size()) throw CutShort(tr("it shrank while it was read"));
}

}  // namespace nvpe
