// Reads the output of `report --json` from any release.
#pragma once

#include <variant>

#include "report/health.h"

namespace nvpe {

constexpr std::uint64_t kLargestReport = 32 << 20;

// The machine, with its environments also checked against `gpu`, or the reason why the file is unusable.
std::variant<MachineHealth, Message> read_saved_report(Disk& disk, const std::string& path,
                                                       const std::optional<Gpu>& gpu);
// The same for a file's text.
std::variant<MachineHealth, Message> parse_saved_report(std::string_view text, const std::string& path,
                                                        const std::optional<Gpu>& gpu);

}  // namespace nvpe
