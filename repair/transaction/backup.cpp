#include "repair/transaction/backup.h"

#include <algorithm>

#include "core/base/name_table.h"
#include "core/base/path.h"
#include "core/base/replacement.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "repair/transaction/contents.h"
#include "repair/transaction/legacy_backup.h"
#include "repair/transaction/legacy_leftovers.h"
#include "repair/transaction/listings.h"
#include "repair/transaction/record_paths.h"

namespace nvpe::backup {
namespace {

constexpr std::string_view kBackupPrefix = "backup-";
constexpr std::string_view kScratchPrefix = "scratch-";
constexpr NameTable<Stage, 5> kJournalNames{{{{Stage::preparing, "preparing.journal"},
                                              {Stage::applying, "applying.journal"},
                                              {Stage::applied, "applied.journal"},
                                              {Stage::undoing, "undoing.journal"},
                                              {Stage::closed, "closed.journal"}}}};

std::string journal_path(const BackupFolder& backup, Stage stage) {
  return join_path(backup.path, kJournalNames.name(stage));
}

bool is_scratch_file(std::string_view name) {
  return name.starts_with(kScratchPrefix) || name.ends_with(".journal.tmp");
}

std::optional<BackupFolder> examine_folder(Listings& listings, const std::string& relative) {
  const std::string_view name = name_of(relative);
  const std::optional<int> legacy = legacy_number_of(name);
  const std::optional<int> number =
      name.starts_with(kBackupPrefix) ? leading_number(name.substr(kBackupPrefix.size())) : legacy;
  if (!number) return std::nullopt;
  BackupFolder backup{listings.absolute(relative), *number};
  bool has_saved_files = false;
  for (const Listings::Found& entry : listings.entries_in(relative)) {
    listings.find(entry.path);  // refuses a link
    if (const std::optional<Stage> stage = kJournalNames.find(name_of(entry.path))) {
      backup.stage = *stage;
      backup.has_journal = true;
    }
    has_saved_files = has_saved_files || entry.kind == EntryKind::folder;
  }
  if (backup.has_journal) return backup;
  // Saved files with no journal count as a repair whose records are damaged.
  backup.stage = legacy ? legacy_stage_of(listings, relative) : has_saved_files ? Stage::applied : Stage::closed;
  return backup;
}

bool may_delete(Disk& disk, const std::string& saved_path, const JournalFile& file, const std::string& in_place) {
  if (is_bytecode(file.path) || is_file_list(file.path) || file.path == kCondaHistory) return true;
  return file.saved->stamp == info_of(disk, saved_path).value_or(FileInfo{}).stamp ||
         is_same_file(disk, saved_path, in_place) || has_hash(disk, saved_path, file.saved->sha256) ||
         has_same_content(disk, saved_path, in_place);
}

// The journal goes last, and only if nothing that it names is left.
void delete_folder(MutableDisk& disk, const Backup& backup, Keeper& keeper) {
  if (legacy_number_of(name_of(backup.path))) clear_legacy_leftovers(disk, backup, keeper);
  bool is_emptied = true;
  std::vector<Entry> entries;
  disk.list(backup.path, [&](const Entry& entry) { entries.push_back(entry); });
  for (const Entry& entry : entries) {
    const std::string path = join_path(backup.path, entry.name);
    if (entry.kind == EntryKind::file && is_scratch_file(entry.name)) disk.try_to_delete_file(path);
    if (entry.kind == EntryKind::folder && !disk.try_to_delete_empty_folder(path)) is_emptied = false;
  }
  if (is_emptied && disk.try_to_delete_file(journal_path(backup, Stage::closed)))
    disk.try_to_delete_empty_folder(backup.path);
}

}  // namespace

std::string BackupFolder::saved_path(std::size_t saved) const {
  return join_path(path, formatted("{}/{}", saved / 1000, saved));
}

std::vector<BackupFolder> find_backups(Disk& disk, const std::string& environment) {
  Listings listings(disk, environment);
  std::vector<BackupFolder> backups;
  for (const Listings::Found& entry : listings.entries_in(kRepairFolderName)) {
    if (entry.kind != EntryKind::folder) continue;
    if (std::optional<BackupFolder> backup = examine_folder(listings, entry.path)) backups.push_back(*backup);
  }
  std::ranges::sort(backups, {}, &BackupFolder::number);
  return backups;
}

std::optional<Backup> load_backup(Disk& disk, const std::string& environment, const BackupFolder& folder) {
  std::optional<Journal> journal;
  if (folder.has_journal) {
    journal = parse_journal(read_whole_file(disk, journal_path(folder, folder.stage)));
  } else if (legacy_number_of(name_of(folder.path))) {
    journal = read_legacy_backup(disk, environment, folder);
  }
  if (!journal) return std::nullopt;
  return Backup{folder, std::move(*journal)};
}

void write_journal(MutableDisk& disk, Backup& backup) {
  const std::string text = journal_text(backup.journal);
  with_retries(disk, [&] { replace_file(disk, journal_path(backup, backup.stage), text); });
  backup.has_journal = true;
}

void enter_stage(MutableDisk& disk, Backup& backup, Stage stage) {
  if (!backup.has_journal) write_journal(disk, backup);
  if (stage == backup.stage) return;
  with_retries(disk, [&] { disk.rename_over(journal_path(backup, backup.stage), journal_path(backup, stage)); });
  backup.stage = stage;
}

std::string scratch_path(Disk& disk, const BackupFolder& backup) {
  for (int number = 1;; ++number) {
    std::string path = join_path(backup.path, formatted("{}{}", kScratchPrefix, number));
    if (!disk.has_entry(path)) return path;
  }
}

void discard_file(MutableDisk& disk, const BackupFolder& backup, const std::string& path) {
  // A deleted name can linger while a scanner has the file open, and would then keep a record's folder in place.
  if (!ends_with_folded(parent_of(path), "-info") && disk.try_to_delete_file(path)) return;
  const std::string scratch = scratch_path(disk, backup);
  disk.move_entry(path, scratch);
  disk.try_to_delete_file(scratch);
}

void discard_folder_if_empty(MutableDisk& disk, const BackupFolder& backup, const std::string& path) {
  if (disk.try_to_delete_empty_folder(path) || disk.kind_of(path) != EntryKind::folder) return;
  bool is_empty = true;
  disk.list(path, [&](const Entry&) { is_empty = false; });
  if (is_empty) disk.move_entry(path, scratch_path(disk, backup));
}

void copy_whole(MutableDisk& disk, const BackupFolder& backup, const std::string& file, const std::string& copy) {
  const std::string scratch = scratch_path(disk, backup);
  disk.copy_file(file, scratch);
  move_with_retries(disk, scratch, copy);
}

std::uint64_t size_of_tree(Disk& disk, const std::string& folder) {
  std::uint64_t bytes = 0;
  for (const Entry& entry : peek_entries(disk, folder))
    bytes += entry.kind == EntryKind::folder ? size_of_tree(disk, join_path(folder, entry.name)) : entry.stamp.size;
  return bytes;
}

void close_backup(RepairFolder& folder, Backup& backup, Keeper& keeper) {
  MutableDisk& disk = folder.disk();
  enter_stage(disk, backup, Stage::closed);
  try {
    for (const JournalFile& file : backup.journal.files) {
      const std::string saved = file.saved ? backup.saved_path(file.saved->number) : "";
      if (saved.empty() || !disk.has_entry(saved)) continue;
      if (may_delete(disk, saved, file, join_path(folder.environment(), file.path))) {
        disk.try_to_delete_file(saved);
      } else {
        keeper.move_in(saved, file.path);
      }
    }
    delete_folder(disk, backup, keeper);
  } catch (const IoError&) {  // NOLINT(bugprone-empty-catch): the environment is in order, and the next call goes on
  }
}

void close_old_backups(RepairFolder& folder, Keeper& keeper, std::optional<int> before_repair) {
  try {
    for (const BackupFolder& found : find_backups(folder.disk(), folder.environment())) {
      const bool is_outdated = before_repair && found.number < *before_repair && found.stage == Stage::applied;
      if (!is_outdated && found.stage != Stage::closed) continue;
      if (std::optional<Backup> backup = load_backup(folder.disk(), folder.environment(), found)) {
        close_backup(folder, *backup, keeper);
      } else if (found.stage == Stage::closed && !found.has_journal) {
        delete_folder(folder.disk(), {found, {}}, keeper);
      }
    }
  } catch (const IoError&) {  // NOLINT(bugprone-empty-catch): as above
  }
}

}  // namespace nvpe::backup
