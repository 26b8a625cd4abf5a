#include "repair/transaction/repair_folder.h"

#include <algorithm>
#include <utility>

#include "core/base/failure.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/env/names.h"
#include "repair/transaction/backup.h"
#include "repair/transaction/listings.h"

namespace nvpe {

RepairFolder::RepairFolder(MutableDisk& disk, std::string environment)
    : disk_(disk), environment_(std::move(environment)), path_(join_path(environment_, kRepairFolderName)) {
  try {
    backup::Listings(disk_, environment_).find(std::string(kRepairFolderName) + "/lock");  // refuses a link
    disk_.create_folder(path_);
    lock_ = disk_.open(join_path(path_, "lock"), Access::own_copy);
    const std::vector<backup::BackupFolder> backups = backup::find_backups(disk_, environment_);
    repair_number_ = backups.empty() ? 1 : std::max(1, backups.back().number + 1);
  } catch (const IoError& error) {
    if (error.fault() == Fault::busy)
      throw Failure(Exit::needs_attention, tr("another repair is running in {path}. Wait for it to end, and try again",
                                              {{"path", environment_}}));
    const bool is_denied = error.fault() == Fault::denied || error.fault() == Fault::read_only;
    throw Failure(is_denied ? Exit::denied : Exit::needs_attention,
                  tr("nvpe cannot write to {path}, so nothing was changed: {reason}",
                     {{"path", environment_}, {"reason", error.what()}}));
  }
}

// The lock file stays beside a backup, so that an undo on a full disk need not create it.
RepairFolder::~RepairFolder() {
  lock_.reset();
  if (peek_entries(disk_, path_).size() > 1) return;
  disk_.try_to_delete_file(join_path(path_, "lock"));
  disk_.try_to_delete_empty_folder(path_);
}

}  // namespace nvpe
