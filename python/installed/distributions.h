// The packages of an environment, from the records that pip, uv and conda keep.
#pragma once

#include <set>

#include "python/installed/python.h"
#include "python/installed/requirements.h"

namespace nvpe {

// A module or library in a package's record.
struct RecordedCode {
  std::string path;  // below the module folder, with slashes
  std::string hash;  // its start
};

struct Distribution {
  std::string name;  // in lower case, with hyphens; a plain word, like the version
  std::string version;
  std::string folder;               // the module folder that it lies in; empty for conda's packages of DLLs
  std::string conda_name;           // empty unless conda installed it
  std::vector<std::string> tags{};  // "cp39-cp39-win_amd64"
  std::vector<Requirement> requirements{};
  std::vector<std::string> libraries{};  // the paths of the .dll and .pyd files in its record, there or not
  std::set<std::string> packages{};      // the folders at the top whose __init__.py it brought, folded
  bool has_files = false;                // whether its record lists any
  bool has_linux_libraries = false;
  std::vector<RecordedCode> code{};
  std::vector<std::string> modules{};  // those to import, to see that it works
  bool is_from_an_index = true;        // and not from a folder or an address, so the index has it by this name
  std::string source_folder{};         // of an editable install

  std::string pinned() const { return name + "==" + version; }

  std::string title() const { return version.empty() ? name : name + ' ' + version; }
};

// Such as tests and docs, which no import needs.
bool is_accessory_folder(std::string_view name);

// With only their names, versions and folders, which takes one listing.
std::vector<Distribution> list_distributions(Disk& disk, const Python& python);

// In the order in which Python finds them. Throws if there are far more than any real environment has.
std::vector<Distribution> read_distributions(Disk& disk, const Environment& environment, const Python& python);

}  // namespace nvpe
