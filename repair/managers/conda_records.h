// conda's own files: the records in conda-meta, its package cache, and its answers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/disk.h"
#include "repair/plan.h"

namespace nvpe::repair {

// The path of the package's file in conda-meta.
std::optional<std::string> conda_record_of(Disk& disk, const std::string& environment, const std::string& name);
// A reinstall of exactly the build that the record names.
PackageChange reinstall_from(Disk& disk, const std::string& record);

// Nothing if the answer of a dry run cannot be read.
std::optional<PackageChanges> changes_in_conda_answer(std::string_view output);

// A package that conda has unpacked in its cache.
struct CachedPackage {
  struct File {
    std::string source;  // absolute
    std::string path;    // in an environment
    std::string sha256;  // empty if conda writes the environment's path into it
  };
  std::string url;
  std::string channel;
  std::vector<File> files;
  std::vector<std::string> launchers;  // conda makes these as it installs
};

std::optional<CachedPackage> read_cached_package(Disk& disk, const std::string& folder);

}  // namespace nvpe::repair
