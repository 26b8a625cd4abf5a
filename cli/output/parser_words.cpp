#include "cli/output/parser_words.h"

#include <array>

#include "core/base/message.h"
#include "core/base/pattern.h"

namespace nvpe::cli {
namespace {

struct ParserError {
  std::string_view pattern;
  Translatable message;
};

constexpr std::array<ParserError, 7> kParserErrors{{
    {"^A subcommand is required$", tr_later("A subcommand is required")},
    {R"(^(\S+) is required$)", tr_later("{first} is required")},
    {R"(^(\S+) excludes (\S+)$)", tr_later("{first} excludes {second}")},
    {"The following arguments? (?:was|were) not expected: (.*)", tr_later("Not expected: {first}")},
    {R"(^(\S+): \d+ required .* missing$)", tr_later("{first} needs a value")},
    {R"(^(\S+): Value .* not in range (.*))", tr_later("{first} takes a number in the range {second}")},
    {"^Could not convert: (.*)", tr_later("Could not convert: {first}")},
}};

}  // namespace

Message translated_parser_error(std::string_view error) {
  if (language() == Language::english) return verbatim(error);
  for (const ParserError& known : kParserErrors) {
    if (std::optional<Groups> groups = Pattern(known.pattern).find(error)) {
      groups->resize(3);
      return tr(known.message, {{"first", groups->at(1)}, {"second", groups->at(2)}});
    }
  }
  return verbatim(error);
}

}  // namespace nvpe::cli
