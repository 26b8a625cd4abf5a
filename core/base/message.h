// Text for people. A message keeps its template and its values, and is translated when it is shown.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nvpe {

enum class Language { english, chinese };

// English until a program calls speak(), which the service cannot.
Language language();
// "en" or "zh-CN"
std::string_view language_tag(Language of = language());

// An English template. Only a literal can be one, so the catalogs have them all and a user's text is never one.
struct Translatable {
  constexpr Translatable() = default;
  consteval Translatable(const char* literal) : english(literal) {}

  std::string_view english;
};

struct NamedValue;

class Message {
 public:
  // What to read, and the command at its end, which must be shown on one line so that it can be pasted.
  struct Parts {
    std::string words;
    std::string command;
  };

  bool empty() const { return text_.empty() && values_.empty(); }
  std::string text(Language in = language()) const;
  std::string english() const { return text(Language::english); }
  Parts parts() const;
  // For exceptions and replies, which are shown at once. There is no conversion the other way but verbatim().
  operator std::string() const { return text(); }
  bool operator==(const Message& other) const;

 private:
  enum class Kind { verbatim, command, sequence, translatable };
  friend struct MessageMaker;

  void append_to(std::string& out, Language in, std::optional<std::size_t>& command_start) const;

  Kind kind_ = Kind::verbatim;
  std::string text_;
  std::string_view plural_;  // the English template for any count but one; the catalogs go by `text_`
  std::vector<NamedValue> values_;
};

using Messages = std::vector<Message>;

// Text that is the same in every language: a path, a name, or what another program printed.
Message verbatim(std::string_view text);
Messages each_verbatim(std::span<const std::string> texts);
// A whole command line for the user to paste.
Message shell_command(std::string_view line);

struct NamedValue {
  NamedValue(std::string_view its_name, Message message) : name(its_name), value(std::move(message)) {}
  NamedValue(std::string_view its_name, std::string_view text) : name(its_name), value(verbatim(text)) {}
  NamedValue(std::string_view its_name, std::integral auto number) : NamedValue(its_name, std::to_string(number)) {}
  bool operator==(const NamedValue&) const = default;

  std::string name;
  Message value;
};

using NamedValues = std::vector<NamedValue>;

// Each {name} is filled with its value, and {name|words} with those words if the value is empty or not given.
Message tr(Translatable pattern, NamedValues values = {});
// The same for a message that depends on a number, which fills {count}.
Message tr_count(Translatable one, Translatable many, std::uint64_t count, NamedValues values = {});
// Marks a template in a table for the catalogs.
consteval Translatable tr_later(const char* literal) { return literal; }
// For English that arrives at run time, as from the service. It is translated if a catalog has that very text.
Message tr_if_known(std::string_view english, NamedValues values = {});

Message joined(std::span<const Message> parts, const Message& separator);
// "a, b, c and 4 more"
Message some_of(std::span<const Message> parts, std::size_t shown = 3);
Message some_of(std::span<const std::string> parts, std::size_t shown = 3);
std::vector<std::string> texts_of(std::span<const Message> messages, Language in = language());

// Changes this thread's language for a while.
class InLanguage {
 public:
  explicit InLanguage(Language wanted);
  InLanguage(const InLanguage&) = delete;
  InLanguage& operator=(const InLanguage&) = delete;
  ~InLanguage();

 private:
  std::optional<Language> before_;
};

struct Translation {
  std::string_view english;
  std::string_view chinese;
};

// For speak(). The table is sorted by its English, and outlives the program's threads.
void set_language(Language wanted, std::span<const Translation> table);

}  // namespace nvpe
