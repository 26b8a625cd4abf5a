#include "python/installed/package_manager.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "python/catalog/torch_builds.h"
#include "python/installed/lookup.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

// A shell would take the < of "numpy<2" for a redirection.
std::string as_arguments(std::vector<std::string> words) {
  for (std::string& word : words) {
    if (word.find_first_of("<>,*![") != std::string::npos) word = formatted("\"{}\"", word);
  }
  return joined(words, " ");
}

}  // namespace

PackageManager::PackageManager(Disk& disk, Environment environment, const Python& python)
    : environment_(std::move(environment)), python_(python.program.empty() ? "python" : as_program(python.program)) {
  if (python.is_embedded) python_ += " -s";
  for (const std::string tool : {"uv", "poetry"}) {
    if (name_of(environment_.path) == ".venv" && exists(disk, join_path(parent_of(environment_.path), tool + ".lock")))
      project_tool_ = tool;
  }
}

bool PackageManager::is_conda() const {
  const EnvironmentKind kind = environment_.kind;
  return kind == EnvironmentKind::conda || kind == EnvironmentKind::mamba || kind == EnvironmentKind::pixi;
}

std::string PackageManager::install(const std::vector<std::string>& wanted) const {
  if (environment_.kind == EnvironmentKind::pixi) return "pixi add --pypi " + as_arguments(wanted);
  return project_tool_.empty() ? pip("install", as_arguments(wanted)) : project("add", as_arguments(wanted));
}

std::string PackageManager::install_from_conda(const std::vector<std::string>& wanted) const {
  if (environment_.kind == EnvironmentKind::pixi) return "pixi add " + as_arguments(wanted);
  return conda("install", "-c conda-forge " + as_arguments(wanted));
}

Messages PackageManager::install_from_torch_index(const std::vector<std::string>& wanted,
                                                  std::string_view backend) const {
  if (!project_tool_.empty())
    return {
        tr("In the project's pyproject.toml, name PyTorch's index for {backend} as the source of torch, and lock the "
           "project again.",
           {{"backend", backend}})};
  const std::string arguments = formatted("--torch-backend {} {}", backend, as_arguments(wanted));
  if (environment_.kind == EnvironmentKind::uv || environment_.kind == EnvironmentKind::pixi)
    return {shell_command(pip("install", arguments))};
  return {shell_command(pip("install", "uv")), shell_command(formatted("{} -m uv pip install {}", python_, arguments))};
}

Messages PackageManager::reinstall(const Distribution& package) const {
  if (environment_.kind == EnvironmentKind::pixi) return {shell_command("pixi reinstall")};
  if (project_tool_ == "uv") return {shell_command(project("sync", "--reinstall-package " + package.name))};
  if (!package.conda_name.empty())
    return {shell_command(
        conda("install", formatted("--force-reinstall {}={}", package.conda_name, release_of(package.version))))};
  const std::string command = pip("install", "--force-reinstall --no-deps");
  // PyPI has no version with a suffix such as +cu118.
  const std::size_t plus = package.version.find('+');
  if (plus == std::string::npos) return {shell_command(command + ' ' + package.pinned())};
  if (!is_on_torch_index(package.name))
    return {tr("Add the wheel or index that it came from to this command: {command}",
               {{"command", shell_command(command)}})};
  return install_from_torch_index({"--reinstall-package", package.name, package.pinned()},
                                  package.version.substr(plus + 1));
}

std::vector<std::string> PackageManager::uninstall(const std::vector<const Distribution*>& distributions) const {
  std::vector<std::string> pips;
  std::vector<std::string> condas;
  for (const Distribution* distribution : distributions) {
    if (distribution->conda_name.empty()) {
      add_once(pips, distribution->name);
    } else {
      add_once(condas, distribution->conda_name);
    }
  }
  std::vector<std::string> commands;
  if (!pips.empty())
    commands.push_back(project_tool_.empty() ? pip("uninstall", joined(pips, " "))
                                             : project("remove", joined(pips, " ")));
  if (condas.empty()) return commands;
  // Without --force, conda also removes all that requires them.
  commands.push_back(environment_.kind == EnvironmentKind::pixi ? "pixi remove " + joined(condas, " ")
                                                                : conda("remove", "--force " + joined(condas, " ")));
  return commands;
}

// The environments of uv and pixi have no pip.
std::string PackageManager::pip(std::string_view verb, std::string_view arguments) const {
  if (environment_.kind == EnvironmentKind::uv || environment_.kind == EnvironmentKind::pixi)
    return formatted("uv pip {} --python {} {}", verb, as_argument(environment_.path), arguments);
  return formatted("{} -m pip {} {}", python_, verb, arguments);
}

std::string PackageManager::project(std::string_view verb, std::string_view arguments) const {
  return formatted("{} {} --directory {} {}", project_tool_, verb, as_argument(parent_of(environment_.path)),
                   arguments);
}

std::string PackageManager::conda(std::string_view verb, std::string_view arguments) const {
  return formatted("{} {} -p {} {}", environment_.kind == EnvironmentKind::mamba ? "mamba" : "conda", verb,
                   as_argument(environment_.path), arguments);
}

std::string activation_line(Disk& disk, const std::string& environment) {
  if (glob_matches("**/.pixi/envs/*", environment)) return "pixi shell";
  if (exists(disk, join_path(environment, "conda-meta"))) return "conda activate " + as_argument(environment);
  if (exists(disk, join_path(environment, "pyvenv.cfg"))) return as_program(join_path(environment, "Scripts/activate"));
  return as_program(join_path(environment, "python.exe")) + " your_script.py";
}

}  // namespace nvpe
