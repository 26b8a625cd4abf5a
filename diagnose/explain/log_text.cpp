#include "diagnose/explain/log_text.h"

#include <boost/nowide/convert.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>
#include <utility>

#include "core/base/encoding.h"
#include "core/base/message.h"
#include "core/base/pattern.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr std::size_t kLongestSegment = 64 << 10;

std::string json_unescaped(std::string_view text) {
  std::string result;
  for (std::size_t at = text.find('\\'); at != std::string_view::npos && at + 1 < text.size(); at = text.find('\\')) {
    result += text.substr(0, at);
    const char letter = text[at + 1];
    text.remove_prefix(at + 2);
    std::uint16_t unit = 0;
    const std::string digits(text.substr(0, 4));
    if (letter == 'u' &&
        std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16).ptr - digits.data() == 4) {
      result += boost::nowide::narrow(std::wstring(1, static_cast<wchar_t>(unit)));
      text.remove_prefix(4);
    } else if (letter == 'n' || letter == 'r' || letter == 't') {
      result += letter == 't' ? ' ' : '\n';
    } else {
      result.append(letter == '"' || letter == '\\' || letter == '/' ? "" : "\\").push_back(letter);
    }
  }
  return result.append(text);
}

// pytest's "E   ", a quoting "> ", and the "[rank0]:" or "(worker pid=7)" of launchers.
std::string_view without_prefix(std::string_view line) {
  for (int depth = 0; depth < 3; ++depth) {
    const bool is_tagged =
        line.starts_with("[rank") || (line.starts_with('(') && contains(line.substr(0, 60), " pid="));
    const std::size_t end = is_tagged ? line.substr(0, 80).find_first_of(":)") : std::string_view::npos;
    if (end != std::string_view::npos) {
      line = line.substr(end + 1);
    } else if (line.starts_with("E  ") || line.starts_with("> ")) {
      line.remove_prefix(2);
    } else {
      break;
    }
  }
  return line;
}

// The length of the terminal's code at the front, or zero. A paste often keeps "[31m" and loses the escape.
std::size_t terminal_code_length(std::string_view text) {
  if (text.starts_with("\x1B]"))
    return std::min({text.substr(0, 600).find('\a'), text.size() - 1, std::size_t{600}}) + 1;
  const bool has_escape = text.starts_with("\x1B[");
  const std::size_t start = has_escape ? 2 : 1;
  const std::size_t end = text.substr(0, 48).find_first_not_of("0123456789;?", start);
  if (end == std::string_view::npos || (!has_escape && (text[0] != '[' || text[end] != 'm' || end == start))) return 0;
  return end + 1;
}

// A pseudoconsole moves the cursor where the program wrote spaces or a line break.
std::string_view in_place_of_code(char letter) { return letter == 'C' ? " " : letter == 'H' ? "\n" : ""; }

void append_plain(std::string_view text, std::string& out) {
  while (!text.empty()) {
    const auto is_special = [](char c) { return c == '\x1B' || c == '[' || c == '\\' || c == '\xE2' || c == '\xC2'; };
    const auto plain = static_cast<std::size_t>(std::ranges::find_if(text, is_special) - text.begin());
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) break;
    std::size_t used = 1;
    if (const std::size_t code = terminal_code_length(text); code > 0) {
      out += in_place_of_code(text[code - 1]);
      used = code;
    } else if (text.starts_with("‘") || text.starts_with("’") || text.starts_with("“") || text.starts_with("”")) {
      out += text[2] == '\x98' || text[2] == '\x99' ? '\'' : '"';
      used = 3;
    } else if (text.starts_with("…") || text.starts_with("│")) {
      out += text.starts_with("…") ? "..." : "|";
      used = 3;
    } else if (text.starts_with("\xC2\xA0")) {
      out += ' ';
      used = 2;
    } else if (text[0] != '\\' || !out.ends_with('\\')) {
      out += text[0];
    }
    text.remove_prefix(used);
  }
}

using TakeLine = std::function<void(std::string_view)>;

// Also separates a logger's prefix from the line of a traceback that follows it.
void take_unflattened(std::string_view line, const TakeLine& take) {
  static const Pattern part(R"(Traceback \(most recent call last\):|File "[^"]{1,400}", line \d+(?:,? in \S+)?)"
                            "|During handling of the above exception, another exception occurred:"
                            "|The above exception was the direct cause of the following exception:");
  static const Pattern exception(R"((?<![\w.("'])[A-Za-z_][\w.]{0,100}(?:Error|Exception): )");
  if (!contains(line, "File \"") && !contains(line, "Traceback (") && !contains(line, "he above exception"))
    return take(line);
  const auto take_until = [&](const char* end) {
    const std::string_view before = line.substr(0, static_cast<std::size_t>(end - line.data()));
    if (trimmed(before).empty()) return;
    take(before);
    line.remove_prefix(before.size());
  };
  for (bool follows_part = false;; follows_part = true) {
    const std::optional<Groups> next = part.find(line);
    const std::string_view between =
        next ? line.substr(0, static_cast<std::size_t>(next->front().data() - line.data())) : line;
    if (const auto head = follows_part ? exception.find(between) : std::nullopt) take_until(head->front().data());
    take_until(between.data() + between.size());
    if (!next) return;
    take_until(next->front().data() + next->front().size());
  }
}

// Takes text in pieces, and holds back at most one piece of one line.
class LineCleaner {
 public:
  explicit LineCleaner(const TakeLine& take) : take_(take) {}

  void feed(std::string_view piece) {
    // ONNX Runtime writes UTF-16 into the middle of a log, which leaves a NUL behind each letter.
    std::ranges::remove_copy(piece, std::back_inserter(held_), '\0');
    std::string_view rest = held_;
    for (;;) {
      const auto end = static_cast<std::size_t>(
          std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }) - rest.begin());
      if (end == rest.size()) break;
      if (end > 0 || !follows_return_) clean(rest.substr(0, end), true);
      follows_return_ = rest[end] == '\r';
      rest.remove_prefix(end + 1);
    }
    if (rest.size() > kLongestSegment) {
      // After a space if there is one near, so that no escape is cut in two.
      const std::size_t space = rest.rfind(' ');
      const std::size_t cut = space != std::string_view::npos && rest.size() - space < 256 ? space + 1 : rest.size();
      clean(rest.substr(0, cut), false);
      rest.remove_prefix(cut);
    }
    held_.erase(0, held_.size() - rest.size());
  }

  void finish() { clean(held_, true); }

 private:
  void clean(std::string_view segment, bool ends_line) {
    if (std::exchange(at_line_start_, ends_line)) note_whether_json(trimmed(segment));
    plain_.clear();
    append_plain(line_is_json_ ? json_unescaped(segment) : segment, plain_);
    for (std::string_view rest = plain_;;) {
      const std::size_t end = rest.find('\n');
      take_unflattened(without_prefix(rest.substr(0, end)), take_);
      if (end == std::string_view::npos) return;
      rest.remove_prefix(end + 1);
    }
  }

  void note_whether_json(std::string_view line) {
    const bool opens_json = line.starts_with('"') || line.starts_with('{') || line.starts_with("[{");
    is_notebook_ = is_notebook_ || (opens_json && (contains(line, "\"cells\"") || contains(line, "\"output_type\"")));
    line_is_json_ = is_notebook_ || (opens_json && (contains(line, "\\\\") || contains(line, "\\\"") ||
                                                    contains(line, "\\u00") || contains(line, "\\n\"")));
  }

  const TakeLine& take_;
  std::string held_;
  std::string plain_;
  bool at_line_start_ = true;
  bool follows_return_ = false;
  bool line_is_json_ = false;
  bool is_notebook_ = false;
};

// Such a file would otherwise pass for a log with no known cause in it.
void refuse_binary_format(std::string_view start) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kFormats{{{"\x1F\x8B", "gzip"},
                                                                                           {"PK\x03\x04", "zip"},
                                                                                           {"7z\xBC\xAF", "7z"},
                                                                                           {"\xFD\x37zXZ", "xz"},
                                                                                           {"BZh91AY", "bzip2"},
                                                                                           {"\x28\xB5\x2F\xFD", "zstd"},
                                                                                           {"Rar!\x1A", "RAR"},
                                                                                           {"\x89PNG", "PNG"},
                                                                                           {"\xFF\xD8\xFF", "JPEG"},
                                                                                           {"%PDF-", "PDF"}}};
  for (const auto& [signature, format] : kFormats) {
    if (start.starts_with(signature))
      throw UnreadableLog(
          tr("this is a {format} file, not a text log. Extract the log from it, or copy the error as text",
             {{"format", format}}));
  }
}

}  // namespace

void for_each_line(const ReadLog& read, const TakeLine& take) {
  constexpr std::size_t kLongestSignature = 8;
  std::string start;
  const auto read_checked = [&] {
    std::string piece = read();
    if (start.size() < kLongestSignature) refuse_binary_format(start += piece.substr(0, kLongestSignature));
    return piece;
  };
  LineCleaner cleaner(take);
  decode_text(read_checked, [&](std::string_view piece) { cleaner.feed(piece); });
  cleaner.finish();
}

std::string in_matching_form(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), matching_form);
  return result;
}

std::string squeezed(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (counts_for_matching(c)) result += matching_form(c);
  }
  return result;
}

}  // namespace nvpe
