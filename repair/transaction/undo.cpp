#include "repair/transaction/undo.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/base/failure.h"
#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/path_key.h"
#include "repair/transaction/backup.h"
#include "repair/transaction/revert.h"
#include "repair/transaction/review.h"

namespace nvpe {
namespace {

using backup::Backup;
using backup::BackupFolder;
using backup::Stage;

// The newest first.
std::vector<BackupFolder> open_backups(Disk& disk, const std::string& environment) {
  std::vector<BackupFolder> folders = backup::find_backups(disk, environment);
  std::erase_if(folders, [](const BackupFolder& folder) { return folder.stage == Stage::closed; });
  std::ranges::reverse(folders);
  return folders;
}

void require_something_to_undo(const Backup& only) {
  std::vector<std::string> names;
  for (const backup::JournalPackage& package : only.journal.packages) {
    if (!package.is_changed_since) return;
    names.push_back(package.versions.name);
  }
  if (only.stage != Stage::applied || names.empty() || !only.journal.patched.empty()) return;
  throw Failure(Exit::needs_attention,
                tr("every package that the repair changed has been changed again since ({names}), so nothing was "
                   "undone. Install the versions that you want with your package manager",
                   {{"names", some_of(each_verbatim(names))}}));
}

// The newest first. Only that one is reviewed, since it hides what the others did.
std::vector<Backup> backups_of_last_repair(Disk& disk, const std::string& environment) {
  std::vector<Backup> backups;
  for (const BackupFolder& folder : open_backups(disk, environment)) {
    if (!backups.empty() && folder.number < backups.front().journal.repair) break;
    std::optional<Backup> loaded = backup::load_backup(disk, environment, folder);
    if (!loaded)
      throw Failure(Exit::needs_attention,
                    tr("the records in {backup} are damaged or come from a later nvpe, so nothing was undone. Move "
                       "that folder out of the environment, and run nvpectl repair to check the packages",
                       {{"backup", folder.path}}));
    if (backups.empty()) backup::review_backup(disk, environment, *loaded);
    backup::require_saved_files(disk, environment, *loaded);
    backups.push_back(std::move(*loaded));
  }
  if (backups.empty())
    throw Failure(Exit::needs_attention, tr("there is no repair to undo in {path}", {{"path", environment}}));
  if (backups.size() == 1) require_something_to_undo(backups.front());
  return backups;
}

void add_packages(UndoPlan& plan, const backup::Journal& journal) {
  for (const backup::JournalPackage& package : journal.packages) {
    const auto extends = [&](std::vector<PackageVersions>& later) {
      const auto found = std::ranges::find(later, package.versions.name, &PackageVersions::name);
      if (found != later.end()) found->from = package.versions.from;
      return found != later.end();
    };
    if (extends(plan.packages) || extends(plan.changed_since)) continue;
    (package.is_changed_since ? plan.changed_since : plan.packages).push_back(package.versions);
  }
}

}  // namespace

LastRepair last_repair_in(Disk& disk, const std::string& environment) {
  const std::vector<BackupFolder> folders = open_backups(disk, environment);
  if (folders.empty()) return LastRepair::none;
  return std::ranges::any_of(folders, &BackupFolder::is_interrupted) ? LastRepair::interrupted : LastRepair::finished;
}

UndoPlan plan_undo(Disk& disk, const std::string& environment, const FileProgress& progress) {
  UndoPlan plan;
  PathSet changed_later;
  for (Backup& each : backups_of_last_repair(disk, environment)) {
    if (!changed_later.empty()) backup::review_backup(disk, environment, each);
    add_packages(plan, each.journal);
    for (std::string& path : backup::files_to_keep(disk, environment, each, progress)) {
      if (!changed_later.contains(path)) plan.user_files.push_back(std::move(path));
    }
    for (const backup::JournalFile& file : each.journal.files) changed_later.emplace(file.path);
    for (const std::string& path : each.journal.patched) {
      if (disk.has_entry(join_path(environment, path))) add_once(plan.patched, join_path(environment, path));
    }
  }
  return plan;
}

KeptFiles undo_last_repair(RepairFolder& folder, const FileProgress& progress) {
  MutableDisk& disk = folder.disk();
  std::vector<Backup> backups;
  with_retries(disk, [&] { backups = backups_of_last_repair(disk, folder.environment()); });
  const bool was_interrupted = backups.front().is_interrupted();
  backup::Keeper keeper(folder);
  try {
    for (Backup& each : backups) {
      if (&each != &backups.front())
        with_retries(disk, [&] { backup::review_backup(disk, folder.environment(), each); });
      backup::revert(folder, each, keeper, progress);
    }
  } catch (const IoError& error) {
    throw Failure(error.fault() == Fault::denied ? Exit::denied : Exit::needs_attention,
                  tr("the undo stopped, and no file is lost: {reason}. Close programs that use the environment, free "
                     "some disk space if it is full, and run nvpectl repair --undo again",
                     {{"reason", error.what()}}));
  }
  backup::close_old_backups(folder, keeper);
  if (was_interrupted) keeper.report_all();
  return keeper.files();
}

}  // namespace nvpe
