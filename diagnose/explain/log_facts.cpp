#include "diagnose/explain/log_facts.h"

#include <algorithm>

#include "core/base/message.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "diagnose/explain/log_rules.h"
#include "python/frameworks/cuda.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

std::string if_plain(std::string_view word) {
  while (word.ends_with('.')) word.remove_suffix(1);
  return is_plain_word(word) ? std::string(word) : "";
}

// In "a.dll depends on b.dll, which is missing", it is the last that matters.
std::string dll_in(const Excerpt& excerpt) {
  static const Pattern dll(R"((?i)(?<![\w.+-])([\w.+-]+\.(?:dll|pyd))\b)");
  for (const std::string_view name : {dll.last(excerpt.lines), dll.first(excerpt.after), dll.last(excerpt.before)}) {
    if (!name.empty()) return if_plain(name);
  }
  return {};
}

std::string fact(std::string_view name, const Excerpt& excerpt) {
  const auto patterns = fact_patterns();
  if (const auto found = std::ranges::find(patterns, name, &FactPattern::name); found != patterns.end()) {
    const Pattern pattern(found->pattern);
    const std::string word = if_plain(pattern.first(excerpt.lines + excerpt.after));
    return word.empty() ? if_plain(pattern.last(excerpt.before)) : word;
  }
  std::string dll = dll_in(excerpt);
  if (name == "dll") return dll;
  const std::string cuda = cuda_version_of(dll);
  const std::string cudnn = cudnn_version_of(dll);
  if (name == "wheel") return nvidia_wheel_with(dll, cuda.empty() ? "12" : cuda);
  return !cuda.empty() ? "CUDA " + cuda : !cudnn.empty() ? "cuDNN " + cudnn : "";
}

// Chinese has spaces around a name, but none around the Chinese words that stand in for it.
void append_words(std::string& text, std::string_view words) {
  static const Pattern gap(R"([\x80-\xFF] [\x80-\xFF])");
  const std::string seam =
      text.substr(text.size() - std::min<std::size_t>(text.size(), 2)) + std::string(words.substr(0, 2));
  if (gap.is_in(seam) && text.ends_with(' ')) text.pop_back();
  if (gap.is_in(seam) && words.starts_with(' ')) words.remove_prefix(1);
  text += words;
}

}  // namespace

std::string package_in(const Excerpt& excerpt) {
  static const Pattern folder(R"((?i)site-packages[\\/]([\w+-]+))");
  const std::string name = if_plain(folder.last(excerpt.before + excerpt.lines));
  return name.empty() ? if_plain(folder.first(excerpt.after)) : name;
}

std::string with_facts(std::string_view pattern, const Excerpt& excerpt, const std::string& package) {
  static const Pattern place(R"(\{(\w+)\|([^}]*)\})");
  const std::string sentence = tr_if_known(pattern);
  std::string_view rest = sentence;
  std::string text;
  while (const std::optional<Groups> groups = place.find(rest)) {
    const std::string value = groups->at(1) == "package" ? package : fact(groups->at(1), excerpt);
    const auto start = static_cast<std::size_t>(groups->front().data() - rest.data());
    append_words(text, rest.substr(0, start));
    append_words(text, value.empty() ? groups->at(2) : std::string_view(value));
    rest.remove_prefix(start + groups->front().size());
  }
  append_words(text, rest);
  return text;
}

}  // namespace nvpe
