// The RECORD file in which pip and uv list what a wheel installed.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace nvpe {

struct RecordedFile {
  std::string_view path;  // from the folder that holds the .dist-info
  std::string_view hash;  // as "sha256=Vq3...", or empty
  std::optional<std::uint64_t> size{};

  // In lower-case hex, or empty if none is recorded.
  std::string sha256() const;
};

void read_wheel_record(std::string_view text, const std::function<void(const RecordedFile&)>& visit);

}  // namespace nvpe
