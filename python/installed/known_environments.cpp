#include "python/installed/known_environments.h"

#include <set>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/path_key.h"
#include "core/base/text.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

std::string environment_of_program_folder(std::string_view folder) {
  return std::string(equal_folded(name_of(folder), "Scripts") ? parent_of(folder) : folder);
}

// Each holds environments side by side.
std::vector<std::string> environment_stores(const MachineFacts& machine) {
  std::vector<std::string> stores{join_path(machine.working_folder, ".pixi/envs")};
  for (const std::string& base : conda_bases(machine)) stores.push_back(join_path(base, "envs"));
  for (const auto& [variable, relative] : {std::pair{"CONDA_ENVS_PATH", ""},
                                           {"USERPROFILE", ".conda/envs"},
                                           {"USERPROFILE", ".virtualenvs"},
                                           {"WORKON_HOME", ""},
                                           {"LOCALAPPDATA", "pypoetry/Cache/virtualenvs"}}) {
    for (const std::string& folder : search_path(machine, variable)) stores.push_back(resolved_path(folder, relative));
  }
  return stores;
}

// hatch keeps them as PROJECT\HASH\NAME.
std::vector<std::string> hatch_environments(Disk& disk, const MachineFacts& machine) {
  std::vector<std::string> level;
  for (const std::string& local : search_path(machine, "LOCALAPPDATA"))
    level.push_back(join_path(local, "hatch/env/virtual"));
  for (int depth = 0; depth < 3; ++depth) {
    std::vector<std::string> below;
    for (const std::string& folder : level) add_all(below, paths_matching(disk, join_path(folder, "*")));
    level = std::move(below);
  }
  return level;
}

}  // namespace

std::vector<std::string> conda_bases(const MachineFacts& machine) {
  std::vector<std::string> bases = search_path(machine, "MAMBA_ROOT_PREFIX");
  for (const std::string& program : search_path(machine, "CONDA_EXE"))
    bases.emplace_back(parent_of(parent_of(program)));
  for (const std::string& active : search_path(machine, "CONDA_PREFIX"))
    bases.emplace_back(equal_folded(name_of(parent_of(active)), "envs") ? parent_of(parent_of(active)) : active);
  for (const char* variable : {"USERPROFILE", "LOCALAPPDATA", "ProgramData"}) {
    for (const std::string& folder : search_path(machine, variable)) {
      for (const char* name : {"miniconda3", "anaconda3", "miniforge3", "mambaforge"})
        bases.push_back(join_path(folder, name));
    }
  }
  return bases;
}

std::optional<std::string> environment_on_path(Disk& disk, const MachineFacts& machine) {
  const auto python = machine.is_windows ? find_in(disk, search_path(machine, "PATH"), "python.exe") : std::nullopt;
  if (!python) return std::nullopt;
  return environment_of_program_folder(parent_of(*python));
}

std::optional<std::string> activated_environment(const MachineFacts& machine) {
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const std::vector<std::string> folders = search_path(machine, name);
    if (!folders.empty()) return folders.front();
  }
  return std::nullopt;
}

std::optional<std::string> environment_of_project(Disk& disk, const MachineFacts& machine) {
  for (const std::string_view name : {".venv", "venv", "env", ".pixi/envs/default"}) {
    std::string folder = join_path(machine.working_folder, name);
    if (exists(disk, join_path(folder, "pyvenv.cfg")) || exists(disk, join_path(folder, "conda-meta"))) return folder;
  }
  for (const std::string_view name : {"python_embeded", "../python_embeded", "python_embedded"}) {
    if (std::string folder = resolved_path(machine.working_folder, name); exists(disk, join_path(folder, "python.exe")))
      return folder;
  }
  return std::nullopt;
}

std::vector<std::string> known_environments(Disk& disk, const MachineFacts& machine) {
  std::vector<std::string> found;
  PathSet seen;
  const auto add = [&](const std::string& folder) {
    if (!folder.empty() && seen.insert(folder).second) found.push_back(folder);
  };
  add(environment_of_project(disk, machine).value_or(""));
  for (const std::string& store : environment_stores(machine)) {
    for (const std::string& folder : paths_matching(disk, join_path(store, "*"))) add(folder);
  }
  for (const std::string& folder : hatch_environments(disk, machine)) add(folder);
  for (const char* variable : {"USERPROFILE", "HOME"}) {
    for (const std::string& home : search_path(machine, variable)) {
      const std::string listed = peek_text(disk, join_path(home, ".conda/environments.txt"));
      for (const std::string_view line : split(listed, "\r\n")) add(std::string(trimmed(line)));
    }
  }
  for (const std::string& folder : machine.is_windows ? search_path(machine, "PATH") : std::vector<std::string>{}) {
    if (exists(disk, join_path(folder, "python.exe"))) add(environment_of_program_folder(folder));
  }
  return found;
}

std::optional<std::string> environment_named(Disk& disk, const MachineFacts& machine, std::string_view name) {
  const bool is_base = equal_folded(name, "base");
  for (const std::string& folder : is_base ? conda_bases(machine) : known_environments(disk, machine)) {
    if (!is_base && !equal_folded(name_of(folder), name)) continue;
    if (exists(disk, join_path(folder, "conda-meta")) || exists(disk, join_path(folder, "pyvenv.cfg"))) return folder;
  }
  return std::nullopt;
}

}  // namespace nvpe
