// What a project's own files say that it needs. Reading runs none of its code.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/disk.h"
#include "python/installed/requirements.h"

namespace nvpe {

struct ProjectRequirement {
  Requirement requirement;  // the name is empty for an address that gives none
  std::string file;
  std::string extras{};   // "[torch,audio]"
  std::string marker{};   // "python_version < '3.9'"
  std::string address{};  // a URL, or the full path of a folder or an archive
  bool is_editable = false;
  bool has_conda_name = false;  // so the index may have an unrelated package by that name

  // As a line of a requirements file.
  std::string text() const;
};

struct ProjectIndex {
  enum class Kind { main, extra, links };  // --index-url, --extra-index-url and --find-links

  Kind kind;
  std::string address;
  bool operator==(const ProjectIndex&) const = default;
};

struct LockFile {
  enum class Tool { uv, poetry, pdm, pipenv, pixi };

  Tool tool;
  std::string path;
};

struct Project {
  std::string folder;
  std::vector<ProjectRequirement> requirements{};  // as written; usable_requirements() makes them fit for Windows
  std::vector<ProjectRequirement> constraints{};
  std::vector<ProjectIndex> indexes{};
  std::vector<std::string> files{};  // those that were read
  std::string python_range{};        // ">=3.8,<3.11", where the project demands it
  std::string python_series{};       // "3.8", where it names the one that its authors used
  std::optional<LockFile> lock{};
  bool is_package = false;  // it has a setup.py or a [project] table, so it can itself be installed
  bool allows_prereleases = false;
  Messages unread{};                  // each line or file that could not be understood
  std::optional<std::string> date{};  // YYYY-MM-DD

  // The first for this package whose marker holds, or null.
  const ProjectRequirement* requirement_for(std::string_view name) const;
};

// Markers are evaluated for `python` on Windows. It needs only its `version`.
Project read_project(Disk& disk, const std::string& folder, const Python& python);
// The same without the date.
Project read_project_files(Disk& disk, const std::string& folder, const Python& python);

// From a script or a folder upward to its git root, the first folder that lists requirements. Otherwise that root, or
// the script's own folder.
std::string project_folder_of(Disk& disk, const std::string& script_or_folder);
// The project in whose folder the environment lies, as a .venv does.
std::optional<std::string> project_folder_of_environment(Disk& disk, const Environment& environment);
// The folder at or above this one that has .git.
std::optional<std::string> git_root_of(Disk& disk, const std::string& folder);

// The day of the commit that is checked out, or else the one that most files of a downloaded zip have.
std::optional<std::string> project_date(Disk& disk, const std::string& folder);

}  // namespace nvpe
