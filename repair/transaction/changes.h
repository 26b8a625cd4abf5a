// What a transaction is asked to do, and what it reports. Paths are relative to the environment unless stated.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "repair/transaction/package_record.h"

namespace nvpe {

struct PackageVersions {
  std::string name;
  std::string from{};  // empty if the repair installs the package
  std::string to{};    // empty if the repair removes it
  bool operator==(const PackageVersions&) const = default;
};

struct PackageFiles {
  PackageVersions versions;
  PackageRecord old_record{};  // from the real environment; empty for a new package
  // From the trial; empty for a removal. With no trial, give the files of the wheel or of conda's paths.json: a file
  // that is overwritten without being listed here or in an old record cannot be backed up.
  PackageRecord new_record{};
};

// A file that nvpe writes itself, such as a .pth file.
struct OwnFile {
  std::string path;
  std::string text;
};

struct FileChanges {
  std::vector<PackageFiles> packages{};
  std::vector<OwnFile> own_files{};
};

// A copy gets the permissions of its new folder, and can come from another volume.
enum class StagedFiles { move, copy };

// A file that will be replaced or removed, and that no package manager could bring back.
struct UserFile {
  enum class Kind {
    edited,      // it differs from the hash in its package's record
    unrecorded,  // no record lists it
    unverified,  // its record has no hash for it, as with an egg
  };
  std::string path;
  Kind kind = Kind::edited;
  std::string package{};  // whose change displaces it
};

// Users' files that were moved out of the way. They stay, under their own names, until the user deletes them.
struct KeptFile {
  std::string path;
  std::string kept_at;  // absolute
};
using KeptFiles = std::vector<KeptFile>;

// Called now and then while files are hashed, backed up or restored.
using FileProgress = std::function<void(std::size_t done, std::size_t total)>;

}  // namespace nvpe
