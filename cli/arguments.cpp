#include "cli/arguments.h"

#include <algorithm>

#include "client/files/typed_path.h"
#include "config/paths.h"
#include "core/base/failure.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "platform/files.h"

namespace nvpe::cli {
namespace {

Language language_named(std::string_view tag) {
  for (const Language known : {Language::english, Language::chinese}) {
    if (equal_folded(tag, language_tag(known))) return known;
  }
  throw Failure(Exit::bad_usage, tr(R"(--lang takes en or zh-CN, not "{value}")", {{"value", tag}}));
}

}  // namespace

void refuse_swallowed_arguments(const Arguments& arguments) {
  for (const std::string& word : arguments) {
    const std::string_view text = unquoted(word);
    const std::size_t quote = text.find("\" ");
    if (quote == std::string_view::npos || is_on_disk(platform::real_path(word))) continue;
    throw Failure(Exit::bad_usage,
                  tr("a backslash before a closing quote made {rest} part of a path. Remove that backslash: {path}",
                     {{"rest", trimmed(text.substr(quote + 1))}, {"path", as_argument(text.substr(0, quote))}}));
  }
}

Arguments own_arguments(Arguments arguments) {
  bool is_run = false;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    if (arguments[at] == "--data-dir" || arguments[at] == "--lang") {
      ++at;
    } else if (!arguments[at].starts_with('-')) {
      if (is_run) arguments.resize(at + 1);
      if (arguments[at] != "run") break;
      is_run = true;
    }
  }
  return arguments;
}

Arguments take_command(Arguments& arguments) {
  const auto separator = std::ranges::find(arguments, "--");
  const auto takes_one = [](const std::string& word) { return word == "repair" || word == "setup"; };
  if (separator == arguments.end() || std::none_of(arguments.begin(), separator, takes_one)) return {};
  Arguments command(separator + 1, arguments.end());
  if (command.empty()) throw Failure(Exit::bad_usage, tr("a command must follow --, as in: -- python train.py"));
  arguments.erase(separator, arguments.end());
  return command;
}

Language take_language(Arguments& arguments, Language by_default) {
  Language chosen = by_default;
  constexpr std::string_view kWithValue = "--lang=";
  for (auto word = arguments.begin(); word != arguments.end() && *word != "--";) {
    if (word->starts_with(kWithValue)) {
      chosen = language_named(word->substr(kWithValue.size()));
      word = arguments.erase(word);
    } else if (*word == "--lang") {
      chosen = language_named(word + 1 == arguments.end() ? "" : word[1]);
      word = arguments.erase(word, word + 2);
    } else {
      ++word;
    }
  }
  return chosen;
}

void normalize_help(Arguments& arguments) {
  if (!arguments.empty() && equal_folded(arguments[0], "help")) {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  std::ranges::replace_if(arguments, [](const std::string& word) { return word == "/?" || word == "-?"; }, "--help");
}

void normalize_backup_flag(Arguments& arguments) {
  const auto flag = std::ranges::find(arguments, "--backup");
  if (flag == arguments.end() || flag + 1 == arguments.end()) return;
  const std::string value = folded(flag[1]);
  const bool is_off = value.empty() || value == "false" || value == "0" || value == "no" || value == "off";
  const bool has_input =
      std::ranges::any_of(arguments, [](const std::string& word) { return word.starts_with("--input"); });
  const bool is_on =
      value == "true" || value == "1" || value == "yes" || value == "on" || (has_input && !value.starts_with('-'));
  if (is_off || is_on) arguments.erase(is_off ? flag : flag + 1, flag + 2);
}

}  // namespace nvpe::cli
