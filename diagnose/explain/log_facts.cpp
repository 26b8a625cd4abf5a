#include "diagnose/explain/log_facts.h"

#include <algorithm>

#include "core/base/message.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "core/env/names.h"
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

NamedValues facts_for(std::string_view pattern, const Excerpt& excerpt, const std::string& package) {
  NamedValues facts;
  for (std::size_t open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{', open + 1)) {
    const std::string_view name = pattern.substr(open + 1, pattern.find('|', open) - open - 1);
    facts.emplace_back(name, name == "package" ? package : fact_in(excerpt, name));
  }
  return facts;
}

}  // namespace

std::string package_in(const Excerpt& excerpt) {
  static const Pattern folder(R"((?i)site-packages[\\/]([\w+-]+))");
  const std::string name = if_plain(folder.last(excerpt.before + excerpt.lines));
  return name.empty() ? if_plain(folder.first(excerpt.after)) : name;
}

std::string fact_in(const Excerpt& excerpt, std::string_view name) {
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

Message with_facts(Translatable pattern, const Excerpt& excerpt, const std::string& package) {
  return tr(pattern, facts_for(pattern.english, excerpt, package));
}

Message with_facts(const RuleAdvice& advice, const Excerpt& excerpt, const std::string& package) {
  Messages parts;
  if (!advice.say.english.empty()) parts.push_back(with_facts(advice.say, excerpt, package));
  if (!advice.run.empty())
    parts.push_back(shell_command(tr_if_known(advice.run, facts_for(advice.run, excerpt, package)).english()));
  return joined(parts, verbatim(" "));
}

}  // namespace nvpe
