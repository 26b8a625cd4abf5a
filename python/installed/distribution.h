// One installed package.
#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "python/installed/requirements.h"

namespace nvpe {

// A module or library in a package's record.
struct RecordedCode {
  std::string path;  // relative to the module folder, with slashes
  std::string hash;  // its first characters
  std::optional<std::uint64_t> size{};
};

struct Distribution {
  std::string name;                 // normalized. Like the version, it is safe to put into a command
  std::string version;              // empty only for an egg link whose source is gone
  std::string folder;               // the module folder that it is in; empty for conda's packages of DLLs
  std::string conda_name;           // empty unless conda installed it
  std::vector<std::string> tags{};  // "cp39-cp39-win_amd64"
  std::vector<Requirement> requirements{};
  // The .dll and .pyd files in its record, whether or not they exist, and those in its source folders.
  std::vector<std::string> libraries{};
  std::set<std::string> packages{};  // the top-level packages that it provides, in lower case
  bool has_files = false;            // whether its record lists any
  bool has_linux_libraries = false;
  std::vector<RecordedCode> code{};
  std::vector<std::string> modules{};         // those to import to check that it works
  bool is_from_an_index = true;               // as opposed to a folder or URL, so the index has it under this name
  std::vector<std::string> source_folders{};  // of an editable install, whether or not they exist
  std::string record{};                       // its .dist-info, .egg-info or EGG-INFO; empty if only conda has a record
  std::vector<std::string> stale_records{};   // left behind by other versions, of which no file remains

  bool is_editable() const { return !source_folders.empty(); }
  std::string pinned() const { return version.empty() ? name : name + "==" + version; }
  std::string title() const { return version.empty() ? name : name + ' ' + version; }
};

}  // namespace nvpe
