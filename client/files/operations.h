// inspect, patch and restore, for paths and patterns as the user typed them.
#pragma once

#include "client/files/editor_options.h"
#include "client/files/file_result.h"

namespace nvpe {

struct FileOperation {
  FileResults files;
  Messages ledger_problems{};  // each means that a file's state may be wrong, or that files may have been missed

  Verdict verdict() const;
};

// A file that `patch` would skip is shown as needing the patch, with the reason.
FileOperation inspect_files(const std::string& data_dir, const std::vector<std::string>& paths);
FileOperation patch_files(const std::string& data_dir, const PatchTargets& targets, const PatchRequest& request);

struct Restoration {
  FileResults files;
  Messages ledger_problems{};
  bool does_service_see_holds = true;

  std::size_t restored_count() const;
  // Files that had no patch to undo, and are now held too.
  std::size_t unpatched_count() const;
  Verdict verdict() const;
};

Restoration restore_files(const std::string& data_dir, const std::vector<std::string>& paths,
                          const RestoreRequest& request);
// Returns how many of the ledger's records are on that volume. Throws Failure if there are none.
std::size_t stop_waiting_for_volume(const std::string& data_dir, std::uint64_t serial);

}  // namespace nvpe
