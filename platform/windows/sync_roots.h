// The folders that programs such as OneDrive have registered with Windows as synced.
#pragma once

#include "core/machine/facts.h"

namespace nvpe::win {

SyncRoots read_sync_roots();

}  // namespace nvpe::win
