#pragma once

#include "cli/commands.h"
#include "repair/transaction/undo.h"

namespace nvpe::cli {

// By --yes, or by an answer at a console.
bool has_consent(const RepairOptions& options, const Message& question);

// Shows what an undo would do, asks, and does it. Throws Failure if the user declines.
KeptFiles ask_and_undo(const RepairOptions& options, RepairFolder& folder);

}  // namespace nvpe::cli
