// Modules, names and package versions that Python cannot find.
#include <algorithm>
#include <ranges>

#include "core/base/message.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "diagnose/explain/failure_reader.h"
#include "python/catalog/module_names.h"
#include "python/catalog/torch_builds.h"
#include "python/installed/requirements.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

// PyPI's torch for Windows has no CUDA, and its torchvision, torchaudio and xformers each require one exact torch.
Message advice_to_keep_torch(std::string_view package) {
  if (package == kTorch)
    return tr(
        "Install torch with the command from PyTorch's website, which includes torchvision and torchaudio. A "
        "plain pip install gives you the CPU-only build.");
  return tr(
      "Install {package} with the --index-url from PyTorch's website, and add torch==VERSION to the same command "
      "to keep your torch. A plain pip install can replace torch with the CPU-only build. To see your torch "
      "version, run this in the program's environment: {command}",
      {{"package", package}, {"command", shell_command("python -m pip show torch")}});
}

// By an import statement, and not by a loader such as pickle, which imports whatever its data names.
bool is_raised_by_import(const Frames& frames) {
  const auto last = std::ranges::find_if_not(std::views::reverse(frames), &Frame::is_pythons_own);
  return last != frames.rend() &&
         (last->is_import() || last->source.starts_with("import ") || last->source.starts_with("from "));
}

bool is_inside_folder_named(const Frames& frames, std::string_view name) {
  return std::ranges::any_of(frames, [&](const Frame& frame) {
    return frame.is_programs_own() && contains(replaced(frame.path, "\\", "/"), formatted("/{}/", name));
  });
}

}  // namespace

std::optional<Cause> FailureReader::missing_module(std::string_view name, bool is_below_a_file) const {
  const std::string top = top_module_of(name);
  if (!is_plain_word(top)) return std::nullopt;
  if (is_below_a_file) return hidden_package(top, false);
  const bool is_own_part = blame_.is_on_package() && blame_.package == top;
  if (is_own_part) return broken_install(top, name);
  // Python names the first part that it cannot find, so it has found the top.
  if (name != top && !is_namespace(top)) {
    if (is_a_package(top) || (blame_.is_on_package() && is_raised_by_import(failure_.frames)))
      return mismatch(top, name);
    if (!blame_.is_on_package() && !log_.has_embedded_python) return missing_part(top, name);
  }

  const std::string_view distribution = distribution_with(is_namespace(top) ? name : top);
  Cause found =
      cause(Handler::missing_module, FindingId::module_missing,
            blame_.is_on_package()
                ? tr("{package} needs the module {module}, which is not installed in this Python environment.",
                     {{"package", blame_.package}, {"module", name}})
                : tr("The module {module} is not installed in this Python environment.", {{"module", name}}),
            {}, {});
  if (!distribution.empty()) found.missing_module = name;
  if (distribution.empty()) {
    found.actions = {advice_for_unknown_module(top)};
  } else if (is_on_torch_index(distribution)) {
    found.actions = {advice_to_keep_torch(distribution)};
  } else {
    found.actions = {tr(
        "The module is in the package {package}. In the environment that ran the program, run: {command}",
        {{"package", distribution}, {"command", shell_command(formatted("python -m pip install {}", distribution))}})};
  }
  found.further_advice.push_back(
      tr("If the program has a list of requirements, activate its environment and run: {command}",
         {{"command", shell_command("python -m pip install -r requirements.txt")}}));
  return found;
}

// It never gives a command that installs the name, because anyone can publish a package under a misspelled one.
Message FailureReader::advice_for_unknown_module(const std::string& module) const {
  if (blame_.is_on_package())
    return tr(
        "Find the module's package in the documentation of {package}, and install it in the environment that ran "
        "the program.",
        {{"package", blame_.package}});
  if (log_.has_embedded_python)
    return tr(
        "If the module is part of the program, add the program's folder to python3xx._pth next "
        "to python.exe. An embedded Python does not search that folder.");
  if (is_inside_folder_named(failure_.frames, module))
    return tr(
        "The script is inside a folder named {module}, but Python does not search the folder above it. Start the "
        "script from there with python -m. Or, if the project has a setup.py or pyproject.toml, run this in the "
        "folder of that file: {command}",
        {{"module", module}, {"command", shell_command("python -m pip install --no-deps -e .")}});
  return tr(
      "Check the spelling of {module}. The log does not show whether it is a package or part of the program. If it "
      "is a package, find its pip name in the program's requirements or documentation, and install it. If it is "
      "part of the program, check that the download or git submodule is complete, and set PYTHONPATH to the "
      "folder that contains it.",
      {{"module", module}});
}

// Python has found the top, and nothing tells whether that is a package or a folder of the program's own.
Cause FailureReader::missing_part(const std::string& top, std::string_view name) const {
  return cause(Handler::missing_part, FindingId::module_missing,
               tr("Python finds {package}, but that copy has no {module}.", {{"package", top}, {"module", name}}),
               {tr("If {package} is an installed package, the program was written for a different version of it. "
                   "Install the version in the program's requirements, or update the program.",
                   {{"package", top}}),
                tr("If it is a folder of the program, a package with the same name is imported first. Uninstall that "
                   "package, and start the program from its top folder with python -m.")},
               {});
}

Cause FailureReader::missing_record(std::string_view name) const {
  const Message package = is_plain_word(name) ? verbatim(name) : tr("that package");
  const std::string normal = normal_name(name);
  return cause(
      Handler::missing_record, FindingId::module_missing,
      tr("{package} is not installed in this Python environment, or is partly uninstalled.", {{"package", package}}),
      {is_on_torch_index(normal)
           ? advice_to_keep_torch(normal)
           : tr("Close every Python, and reinstall {package} in that environment with pip's --force-reinstall "
                "--no-deps, which leaves other packages unchanged. If the error message names a version, install that "
                "version.",
                {{"package", package}}),
       tr("nvpectl doctor lists every requirement that is not met.")},
      {});
}

Cause FailureReader::version_conflict(std::string_view package, std::string_view version,
                                      std::string_view range) const {
  const std::string name = normal_name(package);
  const std::string requirement = formatted("{}{}", name, range);
  return cause(Handler::version_conflict, FindingId::package_mismatch,
               tr("The program or one of its packages requires {requirement}, but {package} {version} is installed.",
                  {{"requirement", requirement}, {"package", name}, {"version", version}}),
               {is_on_torch_index(name)
                    ? tr("Install {requirement} with the command for that version from PyTorch's website. A plain pip "
                         "install can replace torch with the CPU-only build.",
                         {{"requirement", requirement}})
                    : tr("Install \"{requirement}\" in the program's environment. Run pip with --dry-run first, to "
                         "check that it will not replace torch.",
                         {{"requirement", requirement}}),
                tr("nvpectl doctor lists every requirement that is not met.")},
               {});
}

std::optional<Cause> FailureReader::missing_name(std::string_view module, std::string_view name,
                                                 std::string_view place) const {
  static const Pattern suggestion(R"(Did you mean:? '(\w+)')");
  const std::string top = top_module_of(module);
  const std::string whole_name = formatted("{}.{}", module, name);
  if (!is_plain_word(top)) return std::nullopt;
  const Frame file{std::string(place)};
  const bool is_own_file = place.ends_with(".py") && file.is_programs_own();
  // The program's folder has the very submodule that the program asks for, so it is a copy that the program needs.
  const bool is_own_copy = is_own_file && module != top && !blame_.is_on_package();
  if (is_own_copy) return std::nullopt;
  if (is_own_file) return hidden_package(top, module != top || place.ends_with("__init__.py"));
  if (is_part_of_python(top) || (place.ends_with(".py") && file.is_pythons_own())) return other_python(whole_name);
  if (file.package().empty() && !is_a_package(top) && !blame_.is_on_package()) return std::nullopt;
  const std::string_view meant = suggestion.first(failure_.text);
  const bool is_typing_mistake = !blame_.is_on_package() && !meant.empty() && edit_distance(meant, name) <= 2;
  if (is_typing_mistake) return std::nullopt;
  const bool is_within_itself = blame_.is_on_package() && blame_.package == top && failure_.type == "ImportError";
  if (is_within_itself || (place == "unknown location" && module == top)) return broken_install(top, whole_name);
  return mismatch(top, whole_name);
}

Cause FailureReader::mismatch(const std::string& provider, std::string_view name) const {
  // The package that asked for the name; empty if the program itself did.
  const std::string user = !blame_.is_on_package() ? "" : blame_.package == provider ? blame_.caller : blame_.package;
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

Cause FailureReader::broken_install(const std::string& module, std::string_view part) const {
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
std::optional<Cause> FailureReader::hidden_package(const std::string& module, bool is_folder) const {
  if (distribution_with(module).empty() && !is_installed_(module) && !blame_.is_on_package() &&
      !is_part_of_python(module))
    return std::nullopt;
  return cause(
      Handler::hidden_package, FindingId::package_shadowed,
      tr("One of the program's files or folders is named {module}, and is imported instead of the real module.",
         {{"module", module}}),
      {is_folder ? tr("If the folder came with the program, keep its name, because the program probably needs it. "
                      "Restore it from the program's repository, and install the versions in the program's "
                      "requirements. Rename the folder only if you created it yourself.")
                 : tr("Rename that file and delete the __pycache__ folder next to it, or start Python from another "
                      "folder.")},
      {module});
}

}  // namespace nvpe
