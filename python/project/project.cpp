#include "python/project/project.h"

#include <algorithm>
#include <set>

#include "core/base/path.h"
#include "core/base/pattern.h"
#include "core/base/versions.h"
#include "python/project/project_files.h"

namespace nvpe {
namespace {

std::optional<LockFile> lock_file_in(Disk& disk, const std::string& folder) {
  using enum LockFile::Tool;
  for (const auto& [tool, name] : {std::pair{uv, "uv.lock"},
                                   {poetry, "poetry.lock"},
                                   {pdm, "pdm.lock"},
                                   {pipenv, "Pipfile.lock"},
                                   {pixi, "pixi.lock"}}) {
    if (const std::optional<std::string> path = first_file_in(disk, folder, {name})) return LockFile{tool, *path};
  }
  return std::nullopt;
}

void read_python_version(ProjectReader& reader, const std::string& file) {
  static const Pattern version(R"((?:^|\n)[ \t]*(?:c?python[-@]?)?(\d\.\d{1,2})\b)");
  const std::string text = reader.text_of(file).value_or("");
  if (version.is_in(text)) reader.project.python_series = version.first(text);
}

// Projects often list their packages twice, and the two lists drift apart. So the file that is read first wins.
template <class Read>
void read_for_other_packages(ProjectReader& reader, const std::optional<std::string>& file, Read read) {
  if (!file) return;
  std::vector<ProjectRequirement>& requirements = reader.project.requirements;
  std::set<std::string> named;
  for (const ProjectRequirement& line : requirements) named.insert(line.requirement.name);
  const auto known = static_cast<std::ptrdiff_t>(requirements.size());
  read(reader, *file);
  const auto repeated = std::ranges::remove_if(
      requirements.begin() + known, requirements.end(),
      [&](const ProjectRequirement& line) { return line.address.empty() && named.contains(line.requirement.name); });
  requirements.erase(repeated.begin(), repeated.end());
}

// Beside another list, it is an alternative for conda's users, unless it includes that list.
void read_conda_file_unless_alternative(ProjectReader& reader, const std::string& file) {
  ProjectReader alone(reader.disk, reader.python, reader.project.folder);
  read_conda_file(alone, file);
  if (reader.project.requirements.empty() || alone.project.files.size() > 1) return read_conda_file(reader, file);
  if (reader.project.python_series.empty()) reader.project.python_series = alone.project.python_series;
}

}  // namespace

const ProjectRequirement* Project::requirement_for(std::string_view name) const {
  const auto found = std::ranges::find_if(requirements, [&](const ProjectRequirement& line) {
    return line.requirement.name == name && !line.requirement.is_conditional;
  });
  return found == requirements.end() ? nullptr : &*found;
}

Project read_project_files(Disk& disk, const std::string& folder, const Python& python) {
  ProjectReader reader(disk, python, folder);
  if (const std::optional<std::string> file = requirements_file_in(disk, folder)) reader.read_requirements(*file);
  read_for_other_packages(reader, first_file_in(disk, folder, {"pyproject.toml"}), read_pyproject);
  read_for_other_packages(reader, first_file_in(disk, folder, {"Pipfile"}), read_pipfile);
  read_for_other_packages(reader, conda_file_in(disk, folder), read_conda_file_unless_alternative);
  read_for_other_packages(reader, first_file_in(disk, folder, {"setup.cfg"}), read_setup_cfg);
  read_for_other_packages(reader, first_file_in(disk, folder, {"setup.py"}), read_setup_py);
  if (const auto file = first_file_in(disk, folder, {".python-version"})) read_python_version(reader, *file);
  reader.project.lock = lock_file_in(disk, folder);
  return std::move(reader.project);
}

Project read_project(Disk& disk, const std::string& folder, const Python& python) {
  Project project = read_project_files(disk, folder, python);
  project.date = project_date(disk, folder);
  return project;
}

}  // namespace nvpe
