// Packages whose code stays in a source folder (pip install -e).
#pragma once

#include "python/installed/distribution.h"
#include "python/installed/python.h"

namespace nvpe {

// Gives the package its source folders and modules, if it is editable. `recorded` has the files at the top of its
// record, among which are its .pth file and import hook. `declared` has the names in its top_level.txt.
void add_editable_source(Disk& disk, const Python& python, const std::set<std::string>& recorded,
                         const std::vector<std::string>& declared, Distribution& package);

struct SourceLibraries {
  std::vector<std::string> paths;
  std::vector<std::string> unlisted_folders;  // these could not be listed, or were past the limit
};

// The .dll and .pyd files beside the code that Python can import from this source. A project's data, build folder and
// environments are left out. `packages` names more folders to search, for code that has no .py file at its top.
SourceLibraries libraries_of_source(Disk& disk, const EditableSource& source, const std::set<std::string>& packages);

}  // namespace nvpe
