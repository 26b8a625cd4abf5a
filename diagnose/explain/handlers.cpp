#include "diagnose/explain/handlers.h"

#include <algorithm>

#include "core/base/message.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "diagnose/explain/failure_reader.h"
#include "python/catalog/module_names.h"

namespace nvpe {

std::optional<Cause> FailureReader::find() const {
  static const Pattern no_module(R"(No module named '?([\w.]{1,100})'?(; '[\w.]+' is not a package)?)");
  // transformers puts the second form of the message inside the first.
  static const Pattern no_record(
      R"((?:No package metadata was found for (?!The ')|The ')([\w.-]{1,100})(?:[^']*' distribution was not found|\s|$))");
  static const Pattern other_version(
      R"re(\(([\w.-]{1,100}) ([\w.+]{1,40}) \(.*Requirement\.parse\('[\w.-]+((?:[<>=!~]=?[\w.*+]{1,40},?){1,5})[';])re");
  static const Pattern no_import(
      R"(cannot import name '?(\w{1,100})'? from (?:partially initialized module )?'([\w.]{1,100})'(?:.*?\(([^()]*(?:\.pyd?|unknown location))\))?)");
  static const Pattern no_attribute(R"([Mm]odule '?([\w.]{1,100})'? has no attribute '?(\w{1,100}))");
  static const Pattern no_keyword(R"(unexpected keyword argument '(\w{1,100})')");
  const std::string_view text = failure_.text;
  if (const auto groups = no_module.find(text)) return missing_module(groups->at(1), !groups->at(2).empty());
  if (const auto groups = failure_.type.ends_with("NotFound") || failure_.type.ends_with("NotFoundError")
                              ? no_record.find(text)
                              : std::nullopt)
    return missing_record(groups->at(1));
  if (const auto groups = other_version.find(text))
    return version_conflict(groups->at(1), groups->at(2), groups->at(3));
  if (const auto groups = no_import.find(text)) return missing_name(groups->at(2), groups->at(1), groups->at(3));
  if (const auto groups = no_attribute.find(text)) return missing_name(groups->at(1), groups->at(2), "");
  if (const std::optional<RejectedCall> call = rejected_call_in(failure_)) {
    if (std::optional<Cause> found = changed_signature(*call)) return found;
  }
  if (const auto groups = no_keyword.find(text)) return unknown_keyword(groups->at(1));
  if (failure_.type == "ImportError" || failure_.type == "ModuleNotFoundError" || refuses_a_version())
    return stated_need();
  if (std::optional<Cause> found = path_beyond_ascii()) return found;
  return failed_import();
}

Cause FailureReader::cause(Handler handler, FindingId id, Message summary, const Messages& advice,
                           std::vector<std::string> modules) const {
  const std::string quote = shortened(failure_.title(), 400);
  Cause found{
      {id, Severity::error, std::move(summary), {verbatim(quote)}}, nullptr, handler, quote, std::move(modules)};
  for (const Message& line : advice) {
    if (found.actions.empty()) {
      found.actions = {line};
    } else {
      found.further_advice.push_back(line);
    }
  }
  return found;
}

bool FailureReader::is_a_package(const std::string& module) const {
  const auto is_its_frame = [&](const Frame& frame) { return frame.package() == module; };
  return !distribution_with(module).empty() || std::ranges::any_of(failure_.frames, is_its_frame) ||
         is_installed_(module);
}

// A package that checks versions as it is imported may raise any type of exception.
bool FailureReader::refuses_a_version() const {
  return blame_.is_on_package() && blame_.is_importing && contains(failure_.text, "version") &&
         contains(failure_.text, "incompatible");
}

// Many packages say in words of their own what they lack.
std::optional<Cause> FailureReader::stated_need() const {
  static const Pattern version(
      R"((?i)[<>=]= ?\d|version \d|upgrade|latest version|newer version|too old|\d or (?:later|newer|higher|less)|incompatible)");
  static const Pattern absence(R"((?i)install|requires|is required|not found|not available)");
  const bool wants_version = version.is_in(failure_.text);
  if (!wants_version && !absence.is_in(failure_.text)) return failed_import();
  const Message package = blame_.is_on_package() ? verbatim(blame_.package) : tr("The program");
  return cause(
      Handler::stated_need, wants_version ? FindingId::package_mismatch : FindingId::module_missing,
      wants_version
          ? tr("{package} needs a package that is missing or has the wrong version. The error message says which.",
               {{"package", package}})
          : tr("{package} needs a package that is not installed. The error message says which.",
               {{"package", package}}),
      {tr("Install the package and version that the error message says are required, in the environment that ran the "
          "program."),
       tr("If that package is already installed, import it by itself to see why it does not load.")},
      blame_.is_on_package() ? std::vector{blame_.package} : std::vector<std::string>{});
}

std::optional<Cause> FailureReader::failed_import() const {
  if (!blame_.is_on_package()) return std::nullopt;
  if (failure_.type == "SyntaxError") return other_python("");
  const bool is_of_skew = failure_.type == "AttributeError" || failure_.type == "TypeError" ||
                          failure_.type == "NameError" || (failure_.type == "ImportError" && !failure_.message.empty());
  if (!is_of_skew || !blame_.is_importing) return std::nullopt;
  Cause found = cause(Handler::failed_import, FindingId::package_mismatch,
                      tr("{package} fails during import. Usually it is not compatible with the installed version of "
                         "one of its dependencies.",
                         {{"package", blame_.package_title}}),
                      advice_for_unknown_partner(), {blame_.package});
  if (!blame_.caller.empty())
    found.summary = tr("{package} fails while {caller} imports it. Usually their versions are not compatible.",
                       {{"package", blame_.package_title}, {"caller", blame_.caller}});
  return found;
}

// Many native libraries open a file by its name in the code page, while Python hands it over in UTF-8.
std::optional<Cause> FailureReader::path_beyond_ascii() const {
  static const Pattern cannot_read(
      R"((?i)(?:read|open|load)\w* (?:file )?fail|(?:cannot|can't|could not|couldn't|failed to|unable to) (?:open|read|load)|errno 2 on fopen|Not found: ")");
  static const Pattern beyond_ascii(R"([A-Za-z]:\\[^"'\n]*[\x80-\xFF])");
  const auto lies_there = [](const Frame& frame) { return beyond_ascii.is_in(frame.path); };
  if (!blame_.is_on_package() || failure_.type == "FileNotFoundError" || !cannot_read.is_in(failure_.message) ||
      !(beyond_ascii.is_in(failure_.text) || std::ranges::any_of(failure_.frames, lies_there)))
    return std::nullopt;
  return cause(Handler::path_beyond_ascii, FindingId::text_encoding,
               tr("{package} cannot open a file whose path has non-ASCII characters, which many native libraries do "
                  "not support.",
                  {{"package", blame_.package}}),
               {tr("Move the program, its models and its environment to a folder whose path has only ASCII "
                   "characters, such as D:\\work.")},
               {blame_.package});
}

std::optional<Cause> FailureReader::other_python(std::string_view name) const {
  if (!blame_.is_on_package()) return std::nullopt;
  return cause(Handler::other_python, FindingId::python_mismatch,
               name.empty()
                   ? tr("{package} was written for a different version of Python.", {{"package", blame_.package}})
                   : tr("{package} uses {name}, which this version of Python, or Python on Windows, does not have.",
                        {{"package", blame_.package}, {"name", name}}),
               {tr("Create the environment with the Python version that the program requires, or install a release "
                   "of {package} that supports this Python.",
                   {{"package", blame_.package}})},
               {blame_.package});
}

Messages FailureReader::advice_for_unknown_partner() const {
  return {tr("Install the versions in the program's requirements. If it has none, upgrade {package}, or downgrade "
             "its dependencies to versions from when it was released.",
             {{"package", blame_.package_title}}),
          tr("nvpectl doctor lists every requirement that is not met.")};
}

std::optional<Cause> general_cause(const LoggedFailure& failure, const ParsedLog& log,
                                   const IsInstalled& is_installed) {
  return FailureReader(failure, log, is_installed).find();
}

}  // namespace nvpe
