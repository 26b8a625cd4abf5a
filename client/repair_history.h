// Records a repair or its undoing in the caller's history, and an admin's in the Event Log too.
#pragma once

#include <string>
#include <vector>

#include "core/patch/history.h"

namespace nvpe {

// `data_dir` is the option, or empty. `packages` are the names of those that changed. It warns if it cannot record.
void record_repair(const std::string& data_dir, EditAction action, const std::string& environment,
                   const std::vector<std::string>& packages);

}  // namespace nvpe
