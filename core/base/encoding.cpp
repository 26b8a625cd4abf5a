#include "core/base/encoding.h"

#ifdef _WIN32
#include <windows.h>
#endif

#include <boost/nowide/convert.hpp>
#include <rapidjson/encodedstream.h>
#include <rapidjson/stringbuffer.h>

#include <utility>

#include "core/base/text.h"

namespace nvpe {
namespace {

// The pieces of a file as one of RapidJSON's byte streams, which go on with zeros past their end.
// NOLINTBEGIN(readability-identifier-naming)
class ByteStream {
 public:
  using Ch = char;

  explicit ByteStream(const std::function<std::string()>& read) : read_(read) {}

  const char* Peek4() { return has(4) ? &buffer_[at_] : nullptr; }
  char Take() {
    is_past_end_ = !has(1);
    return is_past_end_ ? '\0' : buffer_[at_++];
  }
  bool is_past_end() const { return is_past_end_; }

 private:
  bool has(std::size_t count) {
    while (buffer_.size() - at_ < count && !has_read_all_) {
      const std::string piece = read_();
      has_read_all_ = piece.empty();
      buffer_.erase(0, std::exchange(at_, 0)).append(piece);
    }
    return buffer_.size() - at_ >= count;
  }

  const std::function<std::string()>& read_;
  std::string buffer_;
  std::size_t at_ = 0;
  bool has_read_all_ = false;
  bool is_past_end_ = false;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

void decode_text(const std::function<std::string()>& read, const std::function<void(std::string_view)>& take) {
  constexpr std::size_t kPieceSize = 64 << 10;
  ByteStream bytes(read);
  rapidjson::AutoUTFInputStream<unsigned, ByteStream> units(bytes);
  rapidjson::StringBuffer text;
  while (!bytes.is_past_end()) {
    if (units.GetType() == rapidjson::kUTF8) {
      text.Put(static_cast<char>(units.Take()));
    } else {
      unsigned letter = 0;
      const bool is_sound = rapidjson::AutoUTF<unsigned>::Decode(units, &letter) && letter <= 0x10'FFFF;
      rapidjson::UTF8<>::Encode(text, is_sound ? letter : 0xFFFD);
    }
    if (text.GetSize() >= kPieceSize || bytes.is_past_end()) {
      take({text.GetString(), text.GetSize()});
      text.Clear();
    }
  }
}

std::string decoded_text(std::string_view bytes) {
  std::string text;
  decode_text([&] { return std::string(std::exchange(bytes, {})); }, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string decoded_as_python_does(std::string_view bytes) {
  std::string text = decoded_text(bytes);
#ifdef _WIN32
  if (!is_valid_utf8(text)) {
    std::wstring wide(text.size(), L'\0');
    const auto size = static_cast<int>(text.size());
    wide.resize(static_cast<std::size_t>(MultiByteToWideChar(CP_ACP, 0, text.data(), size, wide.data(), size)));
    return boost::nowide::narrow(wide);
  }
#endif
  return text;
}

}  // namespace nvpe
