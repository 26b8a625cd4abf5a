// Lists folders, on a thread of its own. It knows nothing of the engine's state, and edits nothing.
#pragma once

#include <atomic>

#include "service/engine/tasks.h"

namespace nvpe {

class FolderWorker {
 public:
  explicit FolderWorker(DiskProvider& disks, std::size_t entries_per_page = kEntriesPerPage)
      : access_(disks, entries_per_page) {}

  FolderResults run(FolderBatch batch);
  // Its handles on volumes serve the batches of a few seconds. Call this when no batch follows soon.
  void release_handles() { access_.release_handles(); }
  // From any thread. The current batch returns early.
  void stop() { is_stopping_ = true; }

 private:
  FolderAccess access_;
  std::uint64_t places_version_ = 0;
  std::atomic<bool> is_stopping_ = false;
};

}  // namespace nvpe
