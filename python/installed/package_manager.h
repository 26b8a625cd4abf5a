// Whole commands that change an environment, in the words of the tool that manages it.
#pragma once

#include "python/installed/distributions.h"

namespace nvpe {

class PackageManager {
 public:
  PackageManager(Disk& disk, Environment environment, const Python& python);

  bool is_conda() const;
  // The next `uv run` or the like would undo whatever is not changed in the project.
  bool has_lock_file() const { return !project_tool_.empty() || environment_.kind == EnvironmentKind::pixi; }
  // Each of `wanted` is like "numpy<2".
  std::string install(const std::vector<std::string>& wanted) const;
  std::string install_from_conda(const std::vector<std::string>& wanted) const;
  // From PyTorch's own index, which uv knows by the name of a backend such as cu126.
  Messages install_from_torch_index(const std::vector<std::string>& wanted, std::string_view backend) const;
  Messages reinstall(const Distribution& distribution) const;
  // One command for pip's packages and one for conda's, where there are any.
  std::vector<std::string> uninstall(const std::vector<const Distribution*>& distributions) const;

 private:
  std::string pip(std::string_view verb, std::string_view arguments) const;
  std::string project(std::string_view verb, std::string_view arguments) const;
  std::string conda(std::string_view verb, std::string_view arguments) const;

  Environment environment_;
  std::string python_;        // as it starts a command
  std::string project_tool_;  // "uv" or "poetry", if the folder above has its lock file
};

// The line that makes `python` start this environment's.
std::string activation_line(Disk& disk, const std::string& environment);

}  // namespace nvpe
