// The source paths that an editable install (pip install -e) adds to an environment.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nvpe {

// A .pth or .egg-link file, or the import hook of setuptools, hatchling, pdm, scikit-build or meson.
bool is_editable_marker(std::string_view name);
// meson's hook names the build folder as the path of every module.
bool is_mesons_hook(std::string_view name);

struct EditablePath {
  std::string module;  // the name under which a hook imports the path; empty for a folder that is added to sys.path
  std::string path;    // absolute. It may be missing, or be a single module with or without its ".py"
  bool operator==(const EditablePath&) const = default;
};

// What the marker `file` lists. No code is evaluated and the disk is not read.
std::vector<EditablePath> editable_paths(std::string_view file, std::string_view text);
// The same without the modules' names.
std::vector<std::string> editable_folders(std::string_view file, std::string_view text);

}  // namespace nvpe
