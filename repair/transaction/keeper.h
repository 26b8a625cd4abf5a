// Puts users' files into a new folder .nvpe-repair\kept-N, under their own paths. nvpe never empties that folder.
#pragma once

#include <string>
#include <string_view>

#include "repair/transaction/changes.h"
#include "repair/transaction/repair_folder.h"

namespace nvpe::backup {

class Keeper {
 public:
  explicit Keeper(RepairFolder& folder) : folder_(folder) {}

  // A free name below .nvpe-repair for the environment's file `path`.
  std::string name_for(std::string_view path);
  // `source` is absolute, and has the content of `path`.
  void move_in(const std::string& source, std::string_view path);
  void copy_in(const std::string& source, const std::string& name);
  // Deletes a copy that the environment's file makes unnecessary, and otherwise reports it.
  void release_or_report(std::string_view path, const std::string& name);
  // Also reports what earlier runs kept, since one that was killed could not.
  void report_all();

  const KeptFiles& files() const { return files_; }

 private:
  RepairFolder& folder_;
  int number_ = 0;
  KeptFiles files_;
};

}  // namespace nvpe::backup
