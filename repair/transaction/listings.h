// The entries of an environment at one moment. Each folder is listed once.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/disk.h"
#include "core/base/path_key.h"

namespace nvpe::backup {

// Paths are relative to the environment, with forward slashes.
class Listings {
 public:
  struct Found {
    std::string path;  // in the letter case that it has on the disk
    EntryKind kind = EntryKind::file;
  };

  Listings(Disk& disk, std::string environment) : disk_(disk), environment_(std::move(environment)) {}

  Disk& disk() const { return disk_; }
  const std::string& environment() const { return environment_; }
  std::string absolute(std::string_view path) const { return join_path(environment_, path); }

  // Throws Failure if the path is a link or leads through one, since a change there would be outside the environment.
  std::optional<Found> find(std::string_view path);
  bool has_file(std::string_view path);
  // Empty if the folder does not exist.
  std::vector<Found> entries_in(std::string_view folder);
  // The file itself, or all files below the folder.
  std::vector<std::string> files_at(std::string_view path);
  // All in conda-meta, in Lib/site-packages and beside the given ones.
  std::vector<std::string> package_records(const std::vector<std::string>& known);

 private:
  const PathMap<Found>& listing_of(std::string_view folder);

  Disk& disk_;
  std::string environment_;
  PathMap<PathMap<Found>> folders_;
};

}  // namespace nvpe::backup
