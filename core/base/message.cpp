#include "core/base/message.h"

#include <algorithm>
#include <utility>

namespace nvpe {
namespace {

Language language_of_program = Language::english;
thread_local std::optional<Language> language_of_thread;
std::span<const Translation> translations;

std::optional<std::string_view> translation_of(std::string_view english, Language in) {
  if (in == Language::english) return std::nullopt;
  const auto found = std::ranges::lower_bound(translations, english, {}, &Translation::english);
  if (found == translations.end() || found->english != english) return std::nullopt;
  return found->chinese;
}

// Chinese has spaces around a name, but none around the Chinese words that stand in for a name.
void append_fallback(std::string& out, std::string_view words, std::string_view& rest) {
  const auto is_chinese = [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; };
  if (words.empty()) return;
  if (out.size() > 1 && out.back() == ' ' && is_chinese(out[out.size() - 2]) && is_chinese(words.front()))
    out.pop_back();
  out += words;
  if (rest.size() > 1 && rest[0] == ' ' && is_chinese(rest[1]) && is_chinese(words.back())) rest.remove_prefix(1);
}

}  // namespace

struct MessageMaker {
  using Kind = Message::Kind;

  static Message make(Kind kind, std::string_view text, NamedValues values = {}, std::string_view plural = {}) {
    Message message;
    message.kind_ = kind;
    message.text_ = text;
    message.plural_ = plural;
    message.values_ = std::move(values);
    return message;
  }
};

std::string Message::text(Language in) const {
  std::string out;
  std::optional<std::size_t> command_start;
  append_to(out, in, command_start);
  return out;
}

Message::Parts Message::parts() const {
  std::string out;
  std::optional<std::size_t> command_start;
  append_to(out, language(), command_start);
  const std::size_t cut = command_start.value_or(out.size());
  return {out.substr(0, cut), out.substr(cut)};
}

bool Message::operator==(const Message& other) const {
  return kind_ == other.kind_ && text_ == other.text_ && values_ == other.values_;
}

void Message::append_to(std::string& out, Language in, std::optional<std::size_t>& command_start) const {
  const auto append = [&](std::string_view words) {
    if (!words.empty()) command_start = kind_ == Kind::command ? std::optional(out.size()) : std::nullopt;
    out += words;
  };
  if (kind_ == Kind::sequence) {
    for (const NamedValue& part : values_) part.value.append_to(out, in, command_start);
    return;
  }
  if (kind_ != Kind::translatable) return append(text_);

  // Chinese has one form for all numbers.
  std::string_view rest = translation_of(text_, in).value_or(plural_.empty() ? std::string_view(text_) : plural_);
  for (std::size_t open = rest.find('{'); open != std::string_view::npos; open = rest.find('{')) {
    const std::size_t close = rest.find('}', open);
    if (close == std::string_view::npos) break;
    const std::string_view place = rest.substr(open + 1, close - open - 1);
    const std::size_t bar = place.find('|');
    const auto given = std::ranges::find(values_, place.substr(0, bar), &NamedValue::name);
    const bool is_given = given != values_.end();
    append(rest.substr(0, is_given || bar != std::string_view::npos ? open : close + 1));
    rest.remove_prefix(close + 1);
    if (is_given && !given->value.empty()) {
      given->value.append_to(out, in, command_start);
    } else if (bar != std::string_view::npos) {
      append_fallback(out, place.substr(bar + 1), rest);
    }
  }
  append(rest);
}

Message verbatim(std::string_view text) { return MessageMaker::make(MessageMaker::Kind::verbatim, text); }

Messages each_verbatim(std::span<const std::string> texts) {
  Messages messages;
  for (const std::string& text : texts) messages.push_back(verbatim(text));
  return messages;
}

Message shell_command(std::string_view line) { return MessageMaker::make(MessageMaker::Kind::command, line); }

Message tr(Translatable pattern, NamedValues values) { return tr_if_known(pattern.english, std::move(values)); }

Message tr_count(Translatable one, Translatable many, std::uint64_t count, NamedValues values) {
  values.emplace_back("count", count);
  return MessageMaker::make(MessageMaker::Kind::translatable, one.english, std::move(values),
                            count == 1 ? "" : many.english);
}

Message tr_if_known(std::string_view english, NamedValues values) {
  return MessageMaker::make(MessageMaker::Kind::translatable, english, std::move(values));
}

Message joined(std::span<const Message> parts, const Message& separator) {
  NamedValues all;
  for (const Message& part : parts) {
    if (!all.empty()) all.emplace_back("", separator);
    all.emplace_back("", part);
  }
  return MessageMaker::make(MessageMaker::Kind::sequence, "", std::move(all));
}

Message some_of(std::span<const Message> parts, std::size_t shown) {
  Message some = joined(parts.first(std::min(shown, parts.size())), verbatim(", "));
  if (parts.size() <= shown) return some;
  return tr("{some} and {count} more", {{"some", some}, {"count", parts.size() - shown}});
}

Message some_of(std::span<const std::string> parts, std::size_t shown) { return some_of(each_verbatim(parts), shown); }

std::vector<std::string> texts_of(std::span<const Message> messages, Language in) {
  std::vector<std::string> texts;
  for (const Message& message : messages) texts.push_back(message.text(in));
  return texts;
}

Language language() { return language_of_thread.value_or(language_of_program); }

std::string_view language_tag(Language of) { return of == Language::chinese ? "zh-CN" : "en"; }

InLanguage::InLanguage(Language wanted) : before_(std::exchange(language_of_thread, wanted)) {}

InLanguage::~InLanguage() { language_of_thread = before_; }

void set_language(Language wanted, std::span<const Translation> table) {
  language_of_program = wanted;
  translations = table;
}

}  // namespace nvpe
