// Puts what a log holds into a rule's answer.
#pragma once

#include <string>
#include <string_view>

#include "diagnose/explain/log_rules.h"

namespace nvpe {

// The place where a rule holds.
struct Excerpt {
  std::string before;
  std::string lines;  // those of the match
  std::string after;
};

// The package whose file is named last, for a log that has no traceback to go by.
std::string package_in(const Excerpt& excerpt);

// Fills in each {fact|words for when the log does not tell}. The facts are those of shared_phrases.toml, and:
//   package   the one that is to blame
//   dll       the nearest .dll or .pyd
//   needs     "CUDA 12" or "cuDNN 8", going by that DLL's name
//   wheel     NVIDIA's wheel that has that DLL
// A fact is always a plain word or two, so no log can put a command into an answer.
Message with_facts(Translatable pattern, const Excerpt& excerpt, const std::string& package);
Message with_facts(const RuleAdvice& advice, const Excerpt& excerpt, const std::string& package);
// Empty if the log does not tell.
std::string fact_in(const Excerpt& excerpt, std::string_view name);

}  // namespace nvpe
