// Volumes that a restore no longer waits for. Their records stay, so their files are restored if they come back.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "core/base/disk.h"

namespace nvpe {

// A volume with recorded files that could be neither found nor proven gone.
struct AbsentVolume {
  std::string serial;
  std::uint64_t files = 0;

  std::string advice() const;
};

// As `vol` shows it: "1A2B-3C4D".
std::string serial_text(std::uint64_t serial);
std::optional<std::uint64_t> parse_serial(std::string_view text);

// Those of `nvpectl restore --give-up`, which lie beside the ledger. Both throw IoError.
std::set<std::uint64_t> given_up_volumes(Disk& disk, const std::string& folder);
void give_up_volume(Disk& disk, const std::string& folder, std::uint64_t serial);

}  // namespace nvpe
