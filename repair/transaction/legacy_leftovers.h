// What a backup of 2.0.0 holds besides its saved files.
#pragma once

#include "repair/transaction/backup.h"
#include "repair/transaction/keeper.h"

namespace nvpe::backup {

// For a backup that is being closed. It keeps any file that 2.0.0 displaced and that no record accounts for.
void clear_legacy_leftovers(MutableDisk& disk, const Backup& backup, Keeper& keeper);

}  // namespace nvpe::backup
