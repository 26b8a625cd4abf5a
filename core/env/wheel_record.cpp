#include "core/env/wheel_record.h"

#include <boost/algorithm/hex.hpp>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include <algorithm>
#include <charconv>

#include "core/base/text.h"

namespace nvpe {

std::string RecordedFile::sha256() const {
  constexpr std::string_view kMark = "sha256=";
  constexpr std::size_t kEncodedLength = 43;
  constexpr std::size_t kBytes = 32;
  if (!hash.starts_with(kMark) || hash.size() < kMark.size() + kEncodedLength) return {};
  std::string digits(hash.substr(kMark.size(), kEncodedLength));
  std::ranges::replace(digits, '-', '+');
  std::ranges::replace(digits, '_', '/');
  namespace iterators = boost::archive::iterators;
  using Decoder = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
  try {
    std::string bytes;
    for (Decoder byte(digits.c_str()); bytes.size() < kBytes; ++byte) bytes += *byte;
    return boost::algorithm::hex_lower(bytes);
  } catch (const iterators::dataflow_exception&) {
    return {};
  }
}

// Lines such as: torch/lib/c10.dll,sha256=Vq3...,712192. A path that holds a comma stands in quotes.
void read_wheel_record(std::string_view text, const std::function<void(const RecordedFile&)>& visit) {
  for (std::string_view line : split(text, "\r\n")) {
    const bool is_quoted = line.starts_with('"');
    line = line.substr(is_quoted ? 1 : 0);
    const std::string_view path = line.substr(0, line.find(is_quoted ? '"' : ','));
    const std::string_view rest = line.substr(std::min(path.size() + (is_quoted ? 2 : 1), line.size()));
    const std::string_view hash(rest.begin(), std::ranges::find(rest, ','));
    const std::string_view digits = rest.substr(std::min(hash.size() + 1, rest.size()));
    std::uint64_t size = 0;
    const bool has_size = std::from_chars(digits.data(), digits.data() + digits.size(), size).ec == std::errc{};
    visit({path, hash, has_size ? std::optional(size) : std::nullopt});
  }
}

}  // namespace nvpe
