// `nvpesvc --restore`, which uninstalling with RESTORE=1 runs.
#pragma once

#include "config/scope.h"
#include "core/patch/history.h"
#include "core/security/disk_provider.h"
#include "service/engine/crash_guard.h"
#include "service/engine/reporter.h"

namespace nvpe {

struct RestoreResult {
  std::uint64_t restored = 0;
  std::vector<std::string> left;  // what is or may be still patched, each with its reason
  // The part of `left` that nvpe has a record of and can reach, or why the ledger cannot be read.
  // Uninstalling would take away the means to restore these.
  std::vector<std::string> unfinished{};
};

// It records no holds. Where the service would only audit, it lists what is patched.
RestoreResult restore_once(Settings settings, const MachineFacts& machine, DiskProvider& disks, Ledgers& ledgers,
                           HistoryWriter& history, Reporter& reporter, Disk& own_disk, CrashGuard& guard);

}  // namespace nvpe
