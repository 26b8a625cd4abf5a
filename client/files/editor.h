// Inspects, patches and restores one file at a time, with the caller's own rights, ledger and holds.
#pragma once

#include "access/edit_gate.h"
#include "access/recorded_files.h"
#include "client/files/editor_options.h"
#include "config/scope.h"
#include "core/env/package_hashes.h"
#include "core/patch/history.h"
#include "core/patch/patcher.h"
#include "core/patch/published_copy.h"

namespace nvpe {

// nvpectl does not scan, so it knows only the links on the paths that it was given.
CrawlKnowledge knowledge_of(const std::vector<std::string>& typed_paths);

class Editor {
 public:
  explicit Editor(const std::string& data_dir);

  Disk& disk() { return *disk_; }
  DiskProvider& disks() { return *disks_; }

  // A dry run of `patch`, so a signed file is reported as skipped.
  Outcome inspect(const std::string& path);
  // Naming a file overrides the user's own hold on it, opt-outs and the machine's settings.
  Outcome patch(const std::string& path, const PatchRequest& options);
  // For files that the user did not name. It skips whatever the service would skip.
  Outcome patch_where_allowed(const std::string& path, const Scope& scope, bool dry_run);
  void note_typed_paths(const std::vector<std::string>& paths) { gate_.protection().start_over(knowledge_of(paths)); }
  Outcome restore(const std::string& path, bool named_by_user, const RestoreRequest& options);

  // Call this at the start of a command that may add records. The service compacts its own.
  void compact_own_records();
  // Why the states of the files so far may be wrong.
  Messages ledger_problems() const;
  bool has_ledger_problem(const std::string& problem) const;
  // Whether the service reads the holds that this editor adds.
  bool are_holds_seen_by_service() const { return !is_folder_named_ || is_services_folder_; }
  StoredLedger own_ledger() { return {*own_disk_, ledgers_.own()}; }

 private:
  void create_data_folder() const;
  void publish(PublishedCopy& copy);
  // Records an edit in the history, or names the job that prevented it.
  Outcome finish(EditAction action, const std::string& path, Outcome outcome);

  std::unique_ptr<DiskProvider> disks_;
  std::unique_ptr<Disk> disk_;
  std::unique_ptr<Disk> own_disk_;
  std::vector<std::string> data_folders_;
  Ledgers ledgers_;
  EditGate gate_;
  PublishedCopy published_ledger_;
  PublishedCopy published_holds_;
  std::optional<PackageHashes> hashes_;  // with --unrecorded
  std::string folder_to_compact_;
  HistoryWriter history_;
  bool is_folder_named_;
  bool is_services_folder_;
  bool lacks_named_ledger_;
  bool has_seen_unexplained_ = false;  // a file with read-only GPU code that is in no ledger
};

}  // namespace nvpe
