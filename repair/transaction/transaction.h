// One change of a real environment, which can be rolled back, recovered after a kill, and undone later.
//
//   Transaction transaction(folder, changes);   // reads only; show user_files() in the plan, and ask
//   transaction.begin();                        // the journal, the backup and nvpe's own files
//   ... install_staged, or run the package manager; then check ...
//   transaction.commit(patched) or transaction.roll_back();
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "repair/transaction/changes.h"
#include "repair/transaction/repair_folder.h"

namespace nvpe {

namespace backup {
class OpenTransaction;
}

struct Committed {
  std::string backup;  // the absolute path of the folder with the old files, which stay until the next repair
  std::uint64_t bytes = 0;
  KeptFiles kept;
};

// Errors are Failures that say what to do, or IoErrors. The destructor changes nothing: a transaction that is left
// open counts as interrupted, like one that was killed.
class Transaction {
 public:
  // Throws if a path leads through a link, or an earlier repair was interrupted and has not been undone.
  Transaction(RepairFolder& folder, const FileChanges& changes, FileProgress progress = {});
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  std::vector<UserFile> user_files() const;

  // If it throws, the environment is as it was.
  void begin();
  // In place of a package manager: removes the old records' files, and takes those of the new records from `staged`,
  // a folder with the environment's layout. It leaves packages with a record in conda-meta to conda. If it throws, call
  // roll_back.
  void install_staged(const std::string& staged, StagedFiles how);
  // `patched` are the absolute paths of the libraries that the caller patches next, and that an undo restores.
  // If it throws, call roll_back.
  Committed commit(const std::vector<std::string>& patched = {});
  KeptFiles roll_back();

 private:
  std::unique_ptr<backup::OpenTransaction> open_;
};

}  // namespace nvpe
