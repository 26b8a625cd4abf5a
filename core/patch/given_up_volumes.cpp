#include "core/patch/given_up_volumes.h"

#include <charconv>

#include "core/base/encoding.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/replacement.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr std::string_view kGivenUpName = "given-up-volumes.txt";

}  // namespace

std::string AbsentVolume::advice() const {
  return tr_count(
      "{count} file may still be patched on the volume {volume}, which is not attached or cannot be searched. Attach "
      "it, or stop waiting for it with: nvpectl restore --give-up {volume}",
      "{count} files may still be patched on the volume {volume}, which is not attached or cannot be searched. Attach "
      "it, or stop waiting for it with: nvpectl restore --give-up {volume}",
      files, {{"volume", serial}});
}

std::string serial_text(std::uint64_t serial) { return formatted("{:04X}-{:04X}", serial >> 16, serial & 0xFFFF); }

std::optional<std::uint64_t> parse_serial(std::string_view text) {
  std::string digits(trimmed(text));
  if (digits.size() == 9 && digits[4] == '-') digits.erase(4, 1);
  std::uint64_t serial = 0;
  const char* end = digits.data() + digits.size();
  if (digits.size() != 8 || std::from_chars(digits.data(), end, serial, 16).ptr != end) return std::nullopt;
  return serial;
}

std::set<std::uint64_t> given_up_volumes(Disk& disk, const std::string& folder) {
  const std::string path = join_path(folder, kGivenUpName);
  if (!disk.has_entry(path)) return {};
  const std::string text = decoded_text(read_text(*disk.open(path, Access::read), 0, 64 << 10));
  std::set<std::uint64_t> serials;
  for (const std::string_view word : split(text, " \t\r\n")) {
    const std::optional<std::uint64_t> serial = parse_serial(word);
    if (!serial)
      throw IoError(Fault::other, "read", path, tr("{word} is not a serial number", {{"word", shortened(word, 40)}}));
    serials.insert(*serial);
  }
  return serials;
}

void give_up_volume(Disk& disk, const std::string& folder, std::uint64_t serial) {
  std::set<std::uint64_t> serials = given_up_volumes(disk, folder);
  serials.insert(serial);
  std::string text;
  for (const std::uint64_t each : serials) text += serial_text(each) + "\r\n";
  replace_file(disk, join_path(folder, kGivenUpName), text);
}

}  // namespace nvpe
