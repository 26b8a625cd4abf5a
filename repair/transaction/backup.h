// One transaction's folder in .nvpe-repair:
//
//   backup-N\STAGE.journal   renamed from stage to stage, which needs no free space
//   backup-N\0\13            the old files. With numbers for names they are no DLLs to the service, and paths are short
//   backup-N\scratch-K       files on their way in or out
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "repair/transaction/journal.h"
#include "repair/transaction/keeper.h"
#include "repair/transaction/repair_folder.h"

namespace nvpe::backup {

enum class Stage {
  preparing,  // files are being saved, and no package manager has run
  applying,   // every old file is saved
  applied,
  undoing,  // an old file that is no longer in the backup is back in its place
  closed,   // only the folder is left to delete
};

struct BackupFolder {
  std::string path;
  int number = 0;
  Stage stage = Stage::closed;
  bool has_journal = false;  // 2.0.0 wrote none

  bool is_interrupted() const { return stage != Stage::applied && stage != Stage::closed; }
  std::string saved_path(std::size_t saved) const;
};

struct Backup : BackupFolder {
  Journal journal;
};

// The oldest first.
std::vector<BackupFolder> find_backups(Disk& disk, const std::string& environment);
// Nothing if its records are damaged.
std::optional<Backup> load_backup(Disk& disk, const std::string& environment, const BackupFolder& folder);

void write_journal(MutableDisk& disk, Backup& backup);
void enter_stage(MutableDisk& disk, Backup& backup, Stage stage);
// A name in the backup for a file that may be deleted.
std::string scratch_path(Disk& disk, const BackupFolder& backup);
// Frees the name even of a DLL that is loaded through another hard link.
void discard_file(MutableDisk& disk, const BackupFolder& backup, const std::string& path);
// Throws if an empty folder stays, since a .dist-info would then pass for an installed package.
void discard_folder_if_empty(MutableDisk& disk, const BackupFolder& backup, const std::string& path);
// A kill leaves no part of a file under the new name.
void copy_whole(MutableDisk& disk, const BackupFolder& backup, const std::string& file, const std::string& copy);
std::uint64_t size_of_tree(Disk& disk, const std::string& folder);

// Deletes the backup, but keeps any file in it that may hold a user's work. What cannot be deleted now, such as a
// DLL that is loaded, waits for the next call.
void close_backup(RepairFolder& folder, Backup& backup, Keeper& keeper);
// Closes what is left of closed ones, and with `before_repair` also the backups of all repairs before that one.
void close_old_backups(RepairFolder& folder, Keeper& keeper, std::optional<int> before_repair = std::nullopt);

}  // namespace nvpe::backup
