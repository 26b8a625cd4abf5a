// The Linux nvpectl examines Windows environments, and cannot start their programs.
#include "platform/programs.h"

#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include "core/base/disk.h"
#include "core/base/message.h"

namespace nvpe::platform {
namespace {

IoError windows_only(const Message& program) {
  return {Fault::other, "start", program, tr("only nvpectl for Windows starts programs")};
}

}  // namespace

bool can_run_programs() { return false; }

void promise_to_start_nothing() {}

EndedCommand run_in_foreground(std::size_t /*own_words*/) { throw windows_only(tr("a program")); }

bool relay_output_if_asked(const std::vector<std::string>& /*arguments*/) { return false; }

EndedProgram SystemRunner::run(const Program& program, const TakeOutput& /*take_output*/,
                               const TakeOutput& /*take_errors*/) {
  throw windows_only(verbatim(program.path));
}

std::optional<std::string> SystemRunner::find_program(const std::string& /*name*/) { return std::nullopt; }

void forget_interruption() {}

void create_private_folder(const std::string& path) {
  if (mkdir(path.c_str(), S_IRWXU) != 0)
    throw IoError(Fault::other, "create", path, std::generic_category().message(errno));
}

}  // namespace nvpe::platform
