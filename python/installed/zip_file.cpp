#include "python/installed/zip_file.h"

#include <boost/beast/zlib/inflate_stream.hpp>

#include <algorithm>

#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr std::size_t kLargestDirectory = 16 << 20;
constexpr std::size_t kMostFiles = 32;

// Little-endian. Bytes past the end count as zero.
std::size_t number_at(std::string_view bytes, std::size_t offset, std::size_t size) {
  std::size_t number = 0;
  for (std::size_t i = 0; i < size && offset + i < bytes.size(); ++i)
    number |= std::size_t{static_cast<unsigned char>(bytes[offset + i])} << (8 * i);
  return number;
}

std::string central_directory(File& file) {
  constexpr std::uint64_t kLongestEndRecord = 22 + 0xFFFF;
  const std::uint64_t size = file.stamp().size;
  const std::string tail = read_text(file, size - std::min(size, kLongestEndRecord), kLongestEndRecord);
  const std::size_t end = tail.rfind("PK\x05\x06");
  if (end == std::string::npos) return {};
  return read_text(file, number_at(tail, end + 16, 4), std::min(number_at(tail, end + 12, 4), kLargestDirectory));
}

// `entry` is the file's entry in the central directory.
std::string content_of(File& file, std::string_view entry, std::size_t most) {
  constexpr std::size_t kLocalHeaderSize = 30;
  const std::size_t offset = number_at(entry, 42, 4);
  const std::string header = read_text(file, offset, kLocalHeaderSize);
  const std::size_t start = offset + kLocalHeaderSize + number_at(header, 26, 2) + number_at(header, 28, 2);
  // Beast's decoder may want a few bytes beyond the data.
  const std::string packed = read_text(file, start, std::min(number_at(entry, 20, 4), most) + 4);
  const std::size_t size = std::min(number_at(entry, 24, 4), most);
  const bool is_stored = number_at(entry, 10, 2) == 0;
  return is_stored ? packed.substr(0, size) : inflated(packed, size);
}

}  // namespace

std::string inflated(const std::string& packed, std::size_t size) {
  namespace zlib = boost::beast::zlib;
  std::string text(size, '\0');
  zlib::z_params stream{};
  stream.next_in = packed.data();
  stream.avail_in = packed.size();
  stream.next_out = text.data();
  stream.avail_out = text.size();
  boost::system::error_code ignored;  // the text ends where the damage starts
  zlib::inflate_stream().write(stream, zlib::Flush::finish, ignored);
  text.resize(stream.total_out);
  return text;
}

std::map<std::string, std::string> peek_zip_folder(Disk& disk, const std::string& archive, std::string_view folder,
                                                   std::size_t most) {
  constexpr std::size_t kEntrySize = 46;
  const std::string prefix = formatted("{}/", folder);
  try {
    const auto file = disk.open(archive, Access::read);
    const std::string directory = central_directory(*file);
    std::map<std::string, std::string> files;
    std::string_view rest = directory;
    while (rest.size() >= kEntrySize && rest.starts_with("PK\x01\x02") && files.size() < kMostFiles) {
      const std::string_view path = rest.substr(kEntrySize, number_at(rest, 28, 2));
      if (path.starts_with(prefix) && !contains(path.substr(prefix.size()), "/")) {
        const auto [added, is_new] = files.try_emplace(std::string(path.substr(prefix.size())));
        if (is_new) added->second = content_of(*file, rest, most);
      }
      rest.remove_prefix(
          std::min(kEntrySize + path.size() + number_at(rest, 30, 2) + number_at(rest, 32, 2), rest.size()));
    }
    return files;
  } catch (const IoError&) {
    return {};
  }
}

}  // namespace nvpe
