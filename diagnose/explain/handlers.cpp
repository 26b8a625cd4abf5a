#include "diagnose/explain/handlers.h"

#include <algorithm>

#include "core/base/message.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "python/catalog/module_names.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

std::string top_of(std::string_view module) { return std::string(module.substr(0, module.find('.'))); }

class Handlers {
 public:
  Handlers(const LoggedFailure& failure, const ParsedLog& log, const IsInstalled& is_installed)
      : failure_(failure), log_(log), is_installed_(is_installed), blame_(blame_for(failure.frames)) {}

  std::optional<Cause> find() const {
    static const Pattern no_module(R"(No module named '?([\w.]{1,100})'?(; '[\w.]+' is not a package)?)");
    static const Pattern no_record(
        R"((?:No package metadata was found for |The ')([\w.-]{1,100})(?:[^']*' distribution was not found|\s|$))");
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
    if (const auto groups = no_import.find(text)) return missing_name(groups->at(2), groups->at(1), groups->at(3));
    if (const auto groups = no_attribute.find(text)) return missing_name(groups->at(1), groups->at(2), "");
    if (const auto groups = no_keyword.find(text)) return unknown_keyword(groups->at(1));
    if (failure_.type == "ImportError" || failure_.type == "ModuleNotFoundError" || refuses_a_version())
      return stated_need();
    if (std::optional<Cause> found = path_beyond_ascii()) return found;
    return failed_import();
  }

 private:
  // The first advice is the next step, and the rest is further advice.
  Cause cause(Handler handler, FindingId id, Message summary, const Messages& advice,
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

  bool is_a_package(const std::string& module) const {
    const auto is_its_frame = [&](const Frame& frame) { return frame.package() == module; };
    return !distribution_with(module).empty() || std::ranges::any_of(failure_.frames, is_its_frame) ||
           is_installed_(module);
  }

  // The package that asked for something of `module`'s; empty if the program itself did.
  std::string user_of(const std::string& module) const {
    if (!blame_.is_on_package()) return {};
    return blame_.package == module ? blame_.caller : blame_.package;
  }

  std::optional<Cause> missing_module(std::string_view name, bool is_below_a_file) const {
    const std::string top = top_of(name);
    if (!is_plain_word(top)) return std::nullopt;
    if (is_below_a_file) return hidden_package(top);
    const bool is_own_part = blame_.is_on_package() && blame_.package == top;
    if (is_own_part) return broken_install(top, name);
    if (name != top && !is_a_package(top) && !is_namespace(top) && !blame_.is_on_package() && !log_.has_embedded_python)
      return missing_part(top, name);
    if (name != top && is_a_package(top) && !is_namespace(top)) return mismatch(top, name);

    const std::string_view distribution = distribution_with(is_namespace(top) ? name : top);
    Cause found =
        cause(Handler::missing_module, FindingId::module_missing,
              blame_.is_on_package()
                  ? tr("{package} needs the module {module}, which is not installed in this Python environment.",
                       {{"package", blame_.package}, {"module", name}})
                  : tr("The module {module} is not installed in this Python environment.", {{"module", name}}),
              {}, {});
    if (!distribution.empty()) {
      found.missing_module = name;
      found.actions = {
          tr("The module is in the package {package}. In the environment that ran the program, run: {command}",
             {{"package", distribution},
              {"command", shell_command(formatted("python -m pip install {}", distribution))}})};
    } else if (blame_.is_on_package()) {
      found.actions = {
          tr("Find the module's package in the documentation of {package}, and install it in the environment that ran "
             "the program.",
             {{"package", blame_.package}})};
    } else {
      found.actions = {log_.has_embedded_python
                           ? tr("If the module is part of the program, add the program's folder to python3xx._pth next "
                                "to python.exe. An embedded Python does not search that folder.")
                           : tr("If the module is part of the program, Python looks for it only next to the script. "
                                "Set PYTHONPATH to the folder that contains the module, or start the script from that "
                                "folder with python -m. Also check that the download or git submodule is complete.")};
    }
    found.further_advice.push_back(
        tr("If the program has a list of requirements, activate its environment and run: {command}",
           {{"command", shell_command("python -m pip install -r requirements.txt")}}));
    return found;
  }

  // Python has found the top, and nothing tells whether that is a package or a folder of the program's own.
  Cause missing_part(const std::string& top, std::string_view name) const {
    return cause(Handler::missing_part, FindingId::module_missing,
                 tr("Python finds {package}, but that copy has no {module}.", {{"package", top}, {"module", name}}),
                 {tr("If {package} is an installed package, the program was written for a different version of it. "
                     "Install the version in the program's requirements, or update the program.",
                     {{"package", top}}),
                  tr("If it is a folder of the program, a package with the same name is imported first. Uninstall that "
                     "package, and start the program from its top folder with python -m.")},
                 {});
  }

  Cause missing_record(std::string_view name) const {
    const Message package = is_plain_word(name) ? verbatim(name) : tr("that package");
    return cause(
        Handler::missing_record, FindingId::module_missing,
        tr("{package} is not installed in this Python environment, or is partly uninstalled.", {{"package", package}}),
        {tr("Close every Python, and reinstall {package} in that environment with pip's --force-reinstall.",
            {{"package", package}})},
        {});
  }

  std::optional<Cause> missing_name(std::string_view module, std::string_view name, std::string_view place) const {
    static const Pattern suggestion(R"(Did you mean:? '(\w+)')");
    const std::string top = top_of(module);
    const std::string whole_name = formatted("{}.{}", module, name);
    if (!is_plain_word(top)) return std::nullopt;
    const Frame file{std::string(place)};
    const bool is_own_file = place.ends_with(".py") && file.is_programs_own();
    if (is_own_file) return hidden_package(top);
    if (is_part_of_python(top) || (place.ends_with(".py") && file.is_pythons_own())) return other_python(whole_name);
    if (file.package().empty() && !is_a_package(top) && !blame_.is_on_package()) return std::nullopt;
    const std::string_view meant = suggestion.first(failure_.text);
    const bool is_typing_mistake = !blame_.is_on_package() && !meant.empty() && edit_distance(meant, name) <= 2;
    if (is_typing_mistake) return std::nullopt;
    const bool is_within_itself = blame_.is_on_package() && blame_.package == top && failure_.type == "ImportError";
    if (is_within_itself || (place == "unknown location" && module == top)) return broken_install(top, whole_name);
    return mismatch(top, whole_name);
  }

  // A package only passes on what the program gives it, unless its own line has the keyword or goes on below.
  std::optional<Cause> unknown_keyword(std::string_view keyword) const {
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

  // A package that checks versions as it is imported may raise any type of exception.
  bool refuses_a_version() const {
    return blame_.is_on_package() && blame_.is_importing && contains(failure_.text, "version") &&
           contains(failure_.text, "incompatible");
  }

  // Many packages say in words of their own what they lack.
  std::optional<Cause> stated_need() const {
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
        {tr("Install what the error message asks for, in the environment that ran the program."),
         tr("If that package is already installed, import it by itself to see why it does not load.")},
        blame_.is_on_package() ? std::vector{blame_.package} : std::vector<std::string>{});
  }

  std::optional<Cause> failed_import() const {
    if (!blame_.is_on_package()) return std::nullopt;
    if (failure_.type == "SyntaxError") return other_python("");
    const bool is_of_skew = failure_.type == "AttributeError" || failure_.type == "TypeError" ||
                            failure_.type == "NameError" ||
                            (failure_.type == "ImportError" && !failure_.message.empty());
    if (!is_of_skew || !blame_.is_importing) return std::nullopt;
    Cause found = cause(Handler::failed_import, FindingId::package_mismatch,
                        tr("{package} fails during import. Usually it is not compatible with the installed version of "
                           "one of its dependencies.",
                           {{"package", blame_.package}}),
                        advice_for_unknown_partner(), {blame_.package});
    if (!blame_.caller.empty())
      found.summary = tr("{package} fails while {caller} imports it. Usually their versions are not compatible.",
                         {{"package", blame_.package}, {"caller", blame_.caller}});
    return found;
  }

  // Many native libraries open a file by its name in the code page, while Python hands it over in UTF-8.
  std::optional<Cause> path_beyond_ascii() const {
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

  Messages advice_for_unknown_partner() const {
    return {tr("Install the versions in the program's requirements. If it has none, upgrade {package}, or downgrade "
               "its dependencies to versions from when it was released.",
               {{"package", blame_.package}}),
            tr("nvpectl doctor lists every requirement that is not met.")};
  }

  Cause mismatch(const std::string& provider, std::string_view name) const {
    const std::string user = user_of(provider);
    const std::string_view known =
        distribution_with(is_namespace(provider) ? name.substr(0, name.find('.', provider.size() + 1)) : provider);
    const std::string_view package = known.empty() ? std::string_view(provider) : known;
    if (user.empty())
      return cause(Handler::missing_name, FindingId::package_mismatch,
                   tr("The program uses {name}, which the installed version of {package} does not have.",
                      {{"name", name}, {"package", package}}),
                   {tr("Install the version of {package} that the program was written for: the one in its "
                       "requirements, or one from when the program was written. Or update the program.",
                       {{"package", package}})},
                   {provider});
    return cause(Handler::missing_name, FindingId::package_mismatch,
                 tr("{user} is not compatible with the installed version of {package}, which has no {name}.",
                    {{"user", user}, {"package", package}, {"name", name}}),
                 {tr("Upgrade whichever of {user} and {package} is older, or install the version of {package} from "
                     "when this {user} was released. The program's requirements may list both.",
                     {{"user", user}, {"package", package}}),
                  tr("nvpectl doctor lists every requirement that is not met.")},
                 {provider, user});
  }

  Cause broken_install(const std::string& module, std::string_view part) const {
    const std::string_view known = distribution_with(module);
    const std::string_view package = known.empty() ? std::string_view(module) : known;
    return cause(Handler::broken_install, FindingId::module_missing,
                 tr("{package} is missing its own {part}. The package is partly installed, has files from two "
                    "versions, or was built for a different Python.",
                    {{"package", package}, {"part", part}}),
                 {tr("Close every Python. Uninstall {package} until pip says that it is not installed, delete what is "
                     "left of its folder in site-packages, and install it again.",
                     {{"package", package}})},
                 {module});
  }

  // Where the name is no package's, the mistake is the program's own.
  std::optional<Cause> hidden_package(const std::string& module) const {
    if (distribution_with(module).empty() && !is_installed_(module) && !blame_.is_on_package() &&
        !is_part_of_python(module))
      return std::nullopt;
    return cause(
        Handler::hidden_package, FindingId::package_shadowed,
        tr("One of the program's files or folders is named {module}, and is imported instead of the real module.",
           {{"module", module}}),
        {tr("Rename that file or folder and delete the __pycache__ folder next to it, or start Python from another "
            "folder.")},
        {module});
  }

  std::optional<Cause> other_python(std::string_view name) const {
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

  const LoggedFailure& failure_;
  const ParsedLog& log_;
  const IsInstalled& is_installed_;
  Blame blame_;
};

}  // namespace

std::optional<Cause> general_cause(const LoggedFailure& failure, const ParsedLog& log,
                                   const IsInstalled& is_installed) {
  return Handlers(failure, log, is_installed).find();
}

}  // namespace nvpe
