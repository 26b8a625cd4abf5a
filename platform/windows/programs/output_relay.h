// A program that a command leaves running still writes to the pipes and the pseudoconsole that `run` gave it, and
// would fail or be ended if they were closed. So a second nvpectl keeps them open for as long as they are in use.
#pragma once

#include "platform/windows/api.h"

#include <string_view>
#include <vector>

namespace nvpe::win {

enum class OutputSource { pipe, pseudoconsole };

// Copies from `pipe` to `target` until the last writer has closed it, and holds `kept_open` as long. Throws IoError.
void start_output_relay(OutputSource source, HANDLE pipe, HANDLE target, const std::vector<HANDLE>& kept_open = {});

// False if the target takes no more.
bool write_all(HANDLE target, std::string_view bytes);

}  // namespace nvpe::win
