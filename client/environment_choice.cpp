#include "client/environment_choice.h"

#include "client/files/typed_path.h"
#include "core/base/failure.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/environment.h"
#include "core/env/names.h"
#include "python/installed/known_environments.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

bool is_environment(Disk& disk, const std::string& folder) {
  return environment_kind(disk, folder, peek_entries(disk, folder)).has_value();
}

std::string default_environment(Disk& disk, const MachineFacts& machine) {
  std::optional<std::string> folder = activated_environment(machine);
  // Many shells have conda's base active without anybody having asked for it.
  const bool is_only_base =
      folder && machine.variable("VIRTUAL_ENV").empty() && machine.variable("CONDA_DEFAULT_ENV") == "base";
  if (const auto project = !folder || is_only_base ? environment_of_project(disk, machine) : std::nullopt)
    return *project;
  if (!folder) folder = environment_on_path(disk, machine);
  if (!folder)
    throw Failure(Exit::bad_usage,
                  tr("no Python environment is active. Activate one, or give its folder or name: nvpectl doctor ENV"));
  return *folder;
}

std::string environment_of_file(Disk& disk, const std::string& path) {
  std::string folder(parent_of(path));
  const bool is_package =
      ends_with_folded(path, ".whl") || ends_with_folded(path, ".conda") || ends_with_folded(path, ".zip");
  if (is_package || !(is_library_name(path) || ends_with_folded(path, ".exe") || enclosing_environment(disk, folder))) {
    throw Failure(Exit::bad_usage,
                  tr(is_package ? tr_later("{path} is a package file, not an environment. Install it into an "
                                           "environment, and give that environment's folder")
                                : tr_later("{path} is a file, not an environment. For a log, run nvpectl explain"),
                     {{"path", path}}));
  }
  return folder;
}

// A project with its .venv, or a folder of environments.
std::string environment_inside(Disk& disk, const std::string& folder) {
  std::vector<std::string> inside;
  for (const std::string& parent : {folder, join_path(folder, ".pixi/envs")}) {
    for (const Entry& entry : peek_entries(disk, parent)) {
      const std::string child = join_path(parent, entry.name);
      if (entry.kind == EntryKind::folder && is_environment(disk, child)) inside.push_back(child);
    }
  }
  if (inside.size() > 1)
    throw Failure(Exit::bad_usage, tr("{folder} contains several environments. Choose one: {environments}",
                                      {{"folder", folder}, {"environments", some_of(inside, 10)}}));
  // A portable program has its Python beside its own folder, or one further down.
  for (const std::string_view place : {"../python_embeded", "*/python_embeded"}) {
    const std::string pattern = resolved_path(folder, place);
    for (const std::string& parent : paths_matching(disk, std::string(parent_of(pattern)))) {
      if (std::string python = join_path(parent, name_of(pattern)); inside.empty() && is_environment(disk, python))
        return python;
    }
  }
  return inside.empty() ? folder : inside.front();
}

}  // namespace

std::string chosen_environment(Disk& disk, const MachineFacts& machine, const std::string& typed) {
  std::string path = typed_path(typed.empty() ? default_environment(disk, machine) : typed);
  const std::optional<EntryKind> kind = disk.probe(path);
  if (kind == EntryKind::folder && is_environment(disk, path)) return path;
  std::string folder = kind == EntryKind::folder ? environment_inside(disk, path) : "";
  if (!folder.empty() && folder != path) return folder;
  // A project's folder often has the same name as its conda environment.
  if (const auto named = environment_named(disk, machine, typed)) return typed_path(*named);
  if (!kind && typed.empty())
    throw Failure(
        Exit::bad_usage,
        tr("the active environment, {path}, does not exist. A venv that was moved or renamed must be created again",
           {{"path", path}}));
  if (!kind)
    throw Failure(Exit::bad_usage,
                  tr("{path} does not exist. Give the folder of a Python environment, or a name from `conda env list`",
                     {{"path", path}}));
  return kind == EntryKind::folder ? path : environment_of_file(disk, path);
}

}  // namespace nvpe
