// A package's metadata files, read as importlib.metadata reads them for pip.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/disk.h"

namespace nvpe {

// The values of one field of METADATA, PKG-INFO or WHEEL. These have the form of an email: the fields end at the first
// line that is not one, and a value continues on indented lines.
std::vector<std::string> field_values(std::string_view text, std::string_view name);

// An egg's requires.txt, with its sections such as [plots] and [:python_version < "3.8"] turned into markers.
std::vector<std::string> requirements_of_egg(std::string_view text);

// A .dist-info or .egg-info folder, an .egg-info file, or the EGG-INFO of an egg, which may be zipped.
class MetadataFiles {
 public:
  MetadataFiles(Disk& disk, std::string path);

  const std::string& path() const { return path_; }
  bool has(std::string_view name) const { return entries_.contains(name); }
  // Empty if there is no such file.
  std::string text(std::string_view name) const;
  // METADATA, or else PKG-INFO.
  std::string core_metadata() const { return text(has("METADATA") ? "METADATA" : "PKG-INFO"); }

 private:
  Disk& disk_;
  std::string path_;
  bool is_folder_ = true;
  std::map<std::string, std::string, std::less<>> entries_;  // with their texts, unless it is a folder
};

}  // namespace nvpe
