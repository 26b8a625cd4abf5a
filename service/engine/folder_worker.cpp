#include "service/engine/folder_worker.h"

#include <utility>

#include "core/base/path.h"

namespace nvpe {

FolderResults FolderWorker::run(FolderBatch batch) {
  if (batch.context.places_version != places_version_) {
    places_version_ = batch.context.places_version;
    access_.forget_places();
    access_.release_handles();
    access_.set_source_folders(batch.context.source_folders);
  }
  FolderResults results{batch.context};
  std::size_t entries = 0;
  for (FolderTask& task : batch.folders) {
    if (is_stopping_ || entries >= kEntriesPerPage) {
      results.left.push_back(std::move(task));
      continue;
    }
    std::optional<Listing> listing = access_.list(*batch.context.scope, task.path, task.parent, task.after);
    entries += listing ? listing->entries.size() * weight_of(task.path) : 0;
    results.folders.push_back({std::move(task), std::move(listing)});
  }
  return results;
}

}  // namespace nvpe
