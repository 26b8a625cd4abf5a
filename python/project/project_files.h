// The readers of each kind of file. Each adds what it finds to the project.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "python/project/project.h"

namespace nvpe {

class ProjectReader {
 public:
  ProjectReader(Disk& its_disk, const Python& its_python, const std::string& folder);

  // With line feeds only. Nothing, and a note in `unread`, if it is too large or cannot be read.
  std::optional<std::string> text_of(const std::string& file);
  // Whether it is in the project or its git repository.
  bool is_inside(const std::string& path) const;
  void note_unread(const std::string& file, std::string_view line);
  // One line of a requirements file, which may be an option.
  void read_line(const std::string& file, std::string_view line, bool is_constraint = false);
  void read_requirements(const std::string& file, bool is_constraint = false);
  // Such as "conda-forge::numpy=1.19.2=py38_0".
  void read_conda_line(const std::string& file, std::string_view line);

  Disk& disk;
  const Python& python;
  Project project;

 private:
  void read_option(const std::string& file, std::string_view line, bool is_constraint);
  void add(ProjectRequirement requirement, bool is_constraint);
  std::optional<ProjectRequirement> requirement_in(const std::string& file, std::string_view line) const;

  std::string top_;
  std::size_t bytes_read_ = 0;
};

void read_conda_file(ProjectReader& reader, const std::string& file);
void read_pyproject(ProjectReader& reader, const std::string& file);
void read_pipfile(ProjectReader& reader, const std::string& file);
// These two read only what is spelled out.
void read_setup_cfg(ProjectReader& reader, const std::string& file);
void read_setup_py(ProjectReader& reader, const std::string& file);

// Null if it is not TOML. Dates and times become null too.
nlohmann::ordered_json parse_toml_as_json(const std::string& text);

// The main one among a folder's requirements files.
std::optional<std::string> requirements_file_in(Disk& disk, const std::string& folder);
std::optional<std::string> conda_file_in(Disk& disk, const std::string& folder);
// In any letter case.
std::optional<std::string> first_file_in(Disk& disk, const std::string& folder,
                                         std::initializer_list<std::string_view> names);

// In seconds since 1970, from git's own files. A commit of the user's own does not make the project newer.
std::optional<std::int64_t> commit_time(Disk& disk, const std::string& git_root);

}  // namespace nvpe
