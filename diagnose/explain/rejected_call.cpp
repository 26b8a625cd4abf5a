// Calls with arguments that the function does not take.
#include <algorithm>
#include <ranges>

#include "core/base/message.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "diagnose/explain/failure_reader.h"
#include "python/catalog/call_names.h"
#include "python/catalog/module_names.h"
#include "python/catalog/torch_builds.h"

namespace nvpe {

std::optional<RejectedCall> rejected_call_in(const LoggedFailure& failure) {
  static const Pattern rejection(
      R"((?:(\w{1,100})\.)?(\w{1,100})\(\) (?:got an unexpected keyword argument '(\w{1,100})')"
      R"(|takes (?:from \d+ to )?\d+ positional arguments? but))");
  static const Pattern suggestion(R"(Did you mean:? '(\w+)')");
  const std::optional<Groups> groups = failure.type == "TypeError" ? rejection.find(failure.text) : std::nullopt;
  if (!groups) return std::nullopt;
  const std::string_view meant = suggestion.first(failure.text);
  if (!meant.empty() && edit_distance(meant, groups->at(3)) <= 2) return std::nullopt;
  return RejectedCall{groups->at(2) == "__init__" ? groups->at(1) : groups->at(2), groups->at(3)};
}

// Empty unless the line shows that the callee is a package's. Its frame is not in the traceback, as it never ran.
std::string FailureReader::module_called_by(std::string_view source, std::string_view callee) const {
  // Before Python 3.10, the message does not name a constructor's class.
  const Pattern call(
      formatted(R"((?<![\w.])((?:\w+\.)*{})\()", callee.empty() ? std::string_view(R"([A-Z]\w*)") : callee));
  const std::string_view called = call.first(source);
  if (!contains(called, ".")) return std::string(module_with_class(called.empty() ? callee : called));
  const std::string top = top_module_of(called);
  if (const std::string_view aliased = module_imported_as(top); !aliased.empty()) return std::string(aliased);
  return is_a_package(top) ? top : "";
}

std::optional<Cause> FailureReader::changed_signature(const RejectedCall& call) const {
  const auto own = std::ranges::find_if(std::views::reverse(failure_.frames), &Frame::is_programs_own);
  if (own == failure_.frames.rend()) return std::nullopt;
  // The keys of an unpacked dictionary are data, which the program may have built wrongly.
  if (contains(own->source, "**") && !contains(own->source, formatted("{}=", call.keyword))) return std::nullopt;
  const std::string module = module_called_by(own->source, call.callee);
  // A decorator of the same package may lie between the program and the callee.
  const bool is_direct = !blame_.is_on_package() || (blame_.package == module && blame_.caller.empty());
  if (module.empty() || !is_direct) return std::nullopt;
  const std::string_view known = distribution_with(module);
  const std::string_view package = known.empty() ? std::string_view(module) : known;
  Cause found = cause(
      Handler::changed_signature, FindingId::package_mismatch,
      call.keyword.empty()
          ? tr("The program passes more positional arguments than the installed version of {package} accepts. The log "
               "does not show whether the program was written for another version, or the call has a mistake.",
               {{"package", package}})
          : tr("The program passes the argument {keyword}, which the installed version of {package} does not accept. "
               "The log does not show whether the program was written for another version, or the call has a mistake.",
               {{"package", package}, {"keyword", call.keyword}}),
      {tr("If you wrote the call, compare it with the documentation of {package}. Otherwise, install the version of "
          "{package} in the program's requirements, or one from when the program was written.",
          {{"package", package}})},
      {module});
  if (is_on_torch_index(package))
    found.actions.emplace_back(
        tr("If you change torch yourself, install the matching torchvision and torchaudio in the same command, and use "
           "the --index-url from PyTorch's website. Otherwise, pip installs the CPU-only build."));
  return found;
}

// A package only passes on what the program gives it, unless its own line has the keyword or goes on below.
std::optional<Cause> FailureReader::unknown_keyword(std::string_view keyword) const {
  if (!blame_.is_on_package()) return std::nullopt;
  const std::string& source = failure_.frames.back().source;
  if (blame_.caller.empty() && !contains(source, formatted("{}=", keyword)) && !source.ends_with('('))
    return std::nullopt;
  return cause(
      Handler::unknown_keyword, FindingId::package_mismatch,
      tr("{package} passes the argument {keyword} to another package, whose installed version does not accept it.",
         {{"package", blame_.package}, {"keyword", keyword}}),
      advice_for_unknown_partner(), {blame_.package});
}

}  // namespace nvpe
