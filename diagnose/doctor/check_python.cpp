// Whether there is a Python, and whether the packages were made for it.
#include <algorithm>

#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "diagnose/doctor/advice.h"
#include "diagnose/doctor/checks.h"
#include "python/catalog/packages.h"
#include "python/catalog/torch_builds.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

Finding nothing_to_examine(const CheckContext& context) {
  const std::string& path = context.examined.environment.path;
  const bool is_for_linux = exists(context.disk, join_path(path, "bin/python"));
  return {FindingId::wrong_environment,
          Severity::warning,
          tr("There is nothing to check in {path}.", {{"path", path}}),
          {is_for_linux ? tr("It is an environment for Linux.") : tr("It has no python.exe, no package and no DLL.")},
          {tr("Give an environment's folder, or activate the environment and run nvpectl doctor.")}};
}

Finding python_gone(const CheckContext& context, Message summary, Message evidence) {
  const Environment& environment = context.examined.environment;
  const std::string folder = as_argument(environment.path);
  const std::string version = context.examined.python.version.empty() ? "3" : context.examined.python.version;
  return {
      FindingId::python_missing,
      Severity::error,
      std::move(summary),
      {std::move(evidence)},
      {tr("Install Python {version} if it is missing. This command then fixes the environment and keeps its packages:",
          {{"version", version}}),
       EnvironmentCommand{environment.kind == EnvironmentKind::uv
                              ? formatted("uv venv --allow-existing --python {} {}", version, folder)
                              : formatted("py -{} -m venv {}", version, folder)}}};
}

// The Store's Python is reached through a link that is no file, and cannot always be probed.
CheckOutcome check_base_python(const CheckContext& context) {
  const std::string& home = context.examined.python.home;
  if (!context.machine.is_windows && !home.starts_with('/'))
    return {.not_checked = tr("The base Python in {path} was not checked, because that needs the Windows machine.",
                              {{"path", home}})};
  try {
    if (context.disk.probe(join_path(home, "python.exe"))) return {};
  } catch (const IoError& error) {
    return {.not_checked = tr("The base Python was not checked: {cause}.", {{"cause", error.what()}})};
  }
  return {{python_gone(context, tr("The base Python of this environment is missing."),
                       tr("pyvenv.cfg points to {folder}, which has no python.exe.", {{"folder", home}}))}};
}

// A tag such as "cp39-abi3-win_amd64". What we do not know of the Python cannot be held against it.
bool tag_fits(std::string_view tag, const Python& python) {
  const std::vector<std::string_view> parts = split(tag, "-");
  if (parts.size() != 3 || parts[2] == "any") return true;
  if (!parts[2].starts_with("win") || (python.processor && !contains(parts[2], platform_tag(*python.processor))))
    return false;
  if (python.version.empty() || !parts[0].starts_with("cp3") || parts[1] == "none") return true;
  if (parts[1] != "abi3") return parts[0] == python.tag();
  return leading_number(parts[0].substr(3)) <= leading_number(python.version.substr(2));
}

// It has only DLLs for this processor that it loads through ctypes, as XGBoost does.
bool needs_no_python(const CheckContext& context, const Distribution& distribution) {
  const auto is_plain_dll = [&](const std::string& path) {
    const LibraryImage& image = context.examined.files->image(path);
    const auto is_pythons = [](const Import& import) { return starts_with_folded(import.dll, "python3"); };
    return !ends_with_folded(path, ".pyd") && image.processor == context.examined.python.assumed_processor() &&
           std::ranges::none_of(image.imports, is_pythons);
  };
  return !distribution.libraries.empty() && std::ranges::all_of(distribution.libraries, is_plain_dll);
}

Message python_title(const Python& python) {
  const Message title = python.version.empty() ? tr("Python for Windows") : verbatim("Python " + python.version);
  return python.processor == Processor::x86 ? tr("{python} (32-bit)", {{"python", title}}) : title;
}

Finding linux_build(const CheckContext& context, const Distribution& distribution) {
  Finding finding{FindingId::unsupported_on_windows,
                  Severity::error,
                  tr("{package} is a build for Linux.", {{"package", distribution.title()}}),
                  {tr("It has .so files and no DLL.")}};
  PackageRequest request{.wanted = {std::string(windows_build_of(distribution.name))}};
  const std::string replacement = name_in_requirement(request.wanted.front());
  if (replacement != distribution.name) request.remove = {distribution.name};
  if (const Framework* torch = context.examined.torch()) {
    if (const std::string version = companion_version(replacement, torch->version); !version.empty())
      request.wanted = {formatted("{}=={}", replacement, version)};
  }
  finding.actions = {change_packages(context.examined, std::move(request))};
  finding.subjects.packages = {distribution.name};
  return finding;
}

// For files that no record has: a folder whose modules are all named for other Pythons.
void check_unrecorded_modules(const CheckContext& context, Findings& findings) {
  std::map<std::string, std::string> foreign;
  std::set<std::string> served;
  for (const Library& library : context.examined.libraries) {
    if (!ends_with_folded(library.path, ".pyd")) continue;
    const Distribution* owner = context.examined.owner_of(library.path);
    if (owner != nullptr && !owner->tags.empty()) continue;
    const std::string title = package_title(context, library.path);
    if (is_for_another_python(library.path, context.examined.python)) {
      foreign.emplace(title, library.path);
    } else if (glob_matches("*.cp3*.pyd", name_of(library.path))) {
      served.insert(title);
    }
  }
  for (const auto& [title, path] : foreign) {
    if (served.contains(title)) continue;
    findings.push_back(
        {FindingId::python_mismatch,
         Severity::error,
         tr("{package} was not built for {python}.",
            {{"package", title}, {"python", python_title(context.examined.python)}}),
         {tr("The name of {path} is for a different Python, so this Python ignores the file.", {{"path", path}})},
         {},
         {.modules = {module_of(context, path)}}});
    advise_to_reinstall(context, path, findings.back());
  }
}

}  // namespace

CheckOutcome check_python(const CheckContext& context) {
  const ExaminedEnvironment& examined = context.examined;
  const auto has = [&](std::string_view relative) {
    return exists(context.disk, join_path(examined.environment.path, relative));
  };
  const bool is_empty = examined.libraries.empty() && examined.distributions.empty() && examined.frameworks.empty();
  if (is_empty && has("bin/python")) return {{nothing_to_examine(context)}};
  if (examined.python.home != examined.environment.path) {
    CheckOutcome base = check_base_python(context);
    if (!base.findings.empty() || !base.not_checked.empty()) return base;
  }
  for (const std::string_view part : {"pyvenv.cfg", "Scripts/python.exe"}) {
    if (has("Scripts/activate.bat") && !has("python.exe") && !has(part))
      return {{python_gone(context, tr("This venv cannot start Python."),
                           tr("{path} is missing.", {{"path", join_path(examined.environment.path, part)}}))}};
  }
  if (!examined.python.program.empty()) return {};
  if (is_empty) return {{nothing_to_examine(context)}};
  return {.not_checked = tr("This folder has no python.exe, so only its files were checked.")};
}

CheckOutcome check_wheel_tags(const CheckContext& context) {
  const ExaminedEnvironment& examined = context.examined;
  if (examined.distributions.empty() && examined.libraries.empty()) return kDoesNotApply;
  CheckOutcome outcome{.not_checked = examined.python.version.empty()
                                          ? tr("The Python version is unknown, so wheels were not checked against it.")
                                          : Message()};
  for (const Distribution& distribution : examined.distributions) {
    const bool has_only_linux_code = distribution.has_linux_libraries && distribution.libraries.empty();
    if (has_only_linux_code && !windows_build_of(distribution.name).empty()) {
      outcome.findings.push_back(linux_build(context, distribution));
      continue;
    }
    const auto fits = [&](const std::string& tag) { return tag_fits(tag, examined.python); };
    const bool has_code =
        distribution.has_linux_libraries || !distribution.libraries.empty() || !distribution.has_files;
    if (!has_code || distribution.tags.empty() || std::ranges::any_of(distribution.tags, fits)) continue;
    // Some makers give one WHEEL file to the wheels for every Python, so the modules have the last word.
    const auto is_for_this_python = [&](const std::string& path) {
      return !examined.python.version.empty() && contains(name_of(path), '.' + examined.python.tag() + '-') &&
             !is_for_another_python(path, examined.python);
    };
    if (std::ranges::any_of(distribution.libraries, is_for_this_python) || needs_no_python(context, distribution))
      continue;
    outcome.findings.push_back({FindingId::python_mismatch,
                                Severity::error,
                                tr("{package} was not built for {python}.",
                                   {{"package", distribution.title()}, {"python", python_title(examined.python)}}),
                                {tr("Its wheel is tagged {tags}.", {{"tags", some_of(distribution.tags)}})},
                                {}});
    advise_to_reinstall(context, distribution, outcome.findings.back());
    outcome.findings.back().further_advice.push_back(
        tr("If the package has no wheel for this Python, create an environment with the Python version in that tag."));
  }
  check_unrecorded_modules(context, outcome.findings);
  return outcome;
}

}  // namespace nvpe
