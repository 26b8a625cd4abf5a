// The Linux nvpectl examines Windows environments, and cannot start their programs.
#include "platform/programs.h"

#include "core/base/disk.h"
#include "core/base/message.h"

namespace nvpe::platform {

bool can_run_programs() { return false; }

EndedCommand run_in_foreground(std::size_t /*own_words*/) {
  throw IoError(Fault::other, "start", tr("a program"), tr("only nvpectl for Windows can"));
}

EndedProgram run_unseen(const Program& program, const TakeOutput& /*take_output*/, const TakeOutput& /*take_errors*/) {
  throw IoError(Fault::other, "start", program.path, tr("only nvpectl for Windows can"));
}

void forget_interruption() {}

std::optional<std::string> find_program(const std::string& /*name*/, Lookup /*lookup*/) { return std::nullopt; }

}  // namespace nvpe::platform
