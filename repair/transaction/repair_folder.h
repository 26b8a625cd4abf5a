// An environment's .nvpe-repair folder, locked for one repair or undo.
#pragma once

#include <memory>
#include <string>

#include "core/base/mutable_disk.h"

namespace nvpe {

class RepairFolder {
 public:
  // Throws Failure if another repair is running here, or the caller may not write here.
  RepairFolder(MutableDisk& disk, std::string environment);
  RepairFolder(const RepairFolder&) = delete;
  RepairFolder& operator=(const RepairFolder&) = delete;
  // Deletes the folder if it is empty.
  ~RepairFolder();

  MutableDisk& disk() const { return disk_; }
  const std::string& environment() const { return environment_; }
  // Transactions use the names lock, backup-N and kept-N in it, and 2.0.0 used current, last, undone and set-aside-N.
  const std::string& path() const { return path_; }
  // The transactions that are committed under one lock are one repair, and are undone together.
  int repair_number() const { return repair_number_; }

 private:
  MutableDisk& disk_;
  std::string environment_;
  std::string path_;
  std::unique_ptr<File> lock_;
  int repair_number_ = 0;
};

}  // namespace nvpe
