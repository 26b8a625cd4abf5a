// Which folder is the project's.
#include <algorithm>

#include "core/base/path.h"
#include "core/base/text.h"
#include "python/installed/lookup.h"
#include "python/project/project_files.h"

namespace nvpe {
namespace {

bool lists_requirements(Disk& disk, const std::string& folder) {
  return requirements_file_in(disk, folder) || conda_file_in(disk, folder) ||
         first_file_in(disk, folder, {"pyproject.toml", "setup.py", "Pipfile"});
}

// Without git, a stray requirements.txt in Downloads must not claim every project below it.
bool looks_like_a_repository(Disk& disk, const std::string& folder) {
  return first_file_in(disk, folder, {"README.md", "README.rst", "README.txt", "README", ".gitignore"}).has_value();
}

bool is_a_folder(Disk& disk, const std::string& path) {
  try {
    return disk.probe(path).value_or(EntryKind::file) != EntryKind::file;
  } catch (const IoError&) {
    return false;
  }
}

}  // namespace

std::optional<std::string> git_root_of(Disk& disk, const std::string& folder) {
  for (std::string_view step = folder; !step.empty(); step = parent_of(step)) {
    if (exists(disk, join_path(step, ".git"))) return std::string(step);
  }
  return std::nullopt;
}

std::string project_folder_of(Disk& disk, const std::string& script_or_folder) {
  constexpr std::size_t kMostStepsWithoutGit = 3;
  std::string start = is_a_folder(disk, script_or_folder) ? script_or_folder : std::string(parent_of(script_or_folder));
  const std::optional<std::string> root = git_root_of(disk, start);
  const std::size_t least_depth =
      root ? depth_of(*root) : depth_of(start) - std::min(depth_of(start), kMostStepsWithoutGit);
  for (std::string step = start; !step.empty() && depth_of(step) >= least_depth; step = std::string(parent_of(step))) {
    if (lists_requirements(disk, step) && (root || step == start || looks_like_a_repository(disk, step))) return step;
  }
  return root.value_or(start);
}

std::optional<std::string> project_folder_of_environment(Disk& disk, const Environment& environment) {
  // Any other kind, or a name such as torch-2.1, may share its folder with a project by chance.
  const bool is_made_for_one = environment.kind == EnvironmentKind::venv || environment.kind == EnvironmentKind::uv ||
                               environment.kind == EnvironmentKind::conda || environment.kind == EnvironmentKind::mamba;
  const std::string name = folded(name_of(environment.path));
  std::string folder(parent_of(environment.path));
  if (!is_made_for_one || !(contains(name, "env") || name == ".conda") || !lists_requirements(disk, folder))
    return std::nullopt;
  return folder;
}

}  // namespace nvpe
