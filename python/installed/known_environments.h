// The environments that the caller's shell and tools know of.
#pragma once

#include "core/base/disk.h"
#include "core/machine/facts.h"

namespace nvpe {

// The one whose Python `python` would start, and the one that the shell has activated.
std::optional<std::string> environment_on_path(Disk& disk, const MachineFacts& machine);
std::optional<std::string> activated_environment(const MachineFacts& machine);
// A .venv or the like in the working folder.
std::optional<std::string> environment_of_project(Disk& disk, const MachineFacts& machine);

// Those of conda, pixi, poetry, pipenv and hatch, of the working folder, and on PATH. Some may be gone.
std::vector<std::string> known_environments(Disk& disk, const MachineFacts& machine);
// The folders where conda may be installed.
std::vector<std::string> conda_bases(const MachineFacts& machine);

// As `conda activate NAME` would take it.
std::optional<std::string> environment_named(Disk& disk, const MachineFacts& machine, std::string_view name);

}  // namespace nvpe
