// Reads and edits libraries, on a thread of its own. It knows nothing of the engine's state.
#pragma once

#include <atomic>

#include "access/edit_gate.h"
#include "core/patch/history.h"
#include "core/patch/published_copy.h"
#include "service/engine/crash_guard.h"
#include "service/engine/tasks.h"

namespace nvpe {

class LibraryWorker {
 public:
  // `own_disk` reaches the service's data folder with the service's own rights.
  LibraryWorker(DiskProvider& disks, Disk& own_disk, const std::string& data_folder, CrashGuard& guard);

  LibraryResults run(LibraryBatch batch);
  // Its handles on volumes serve the batches of a few seconds. Call this when no batch follows soon.
  void release_handles() { access_.release_handles(); }
  // From any thread. The current batch returns early, between two files.
  void stop() { is_stopping_ = true; }

 private:
  LibraryResult check(LibraryTask task, const BatchContext& context);
  Outcome work_on(const LibraryTask& task, Disk& disk, const BatchContext& context);
  Outcome patch(const Candidate& candidate, Time now);
  void check_names_of_patched(const Candidate& candidate, Outcome& outcome);
  UndoAccount account_for_records(const Scope& scope, const SeenFiles& seen);
  void note_in_history(EditAction action, const std::string& path, const FileVisit& visit);
  std::uint32_t owner_of(const std::string& path, const Scope& scope);
  std::vector<std::string> store_problems();

  DiskProvider& disks_;
  Disk& own_disk_;
  CrashGuard& guard_;
  FolderAccess access_;
  Ledgers ledgers_;
  EditGate gate_;
  PublishedCopy published_ledger_;
  PublishedCopy published_holds_;
  HistoryWriter history_;
  std::uint64_t places_version_ = 0;
  std::atomic<bool> is_stopping_ = false;
};

}  // namespace nvpe
