// Starts other programs. Only nvpectl does, and only on Windows.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/base/runner.h"
#include "core/jobs/command_processes.h"

namespace nvpe::platform {

bool can_run_programs();

// For a command that starts no program: no DLL is then loaded from a share or a low-integrity folder. Children would
// inherit that, so starting one afterwards is a logic_error.
void promise_to_start_nothing();

// Runs what follows the first `own_words` arguments of this process's command line, as if it were typed at the prompt,
// with the caller's own rights. Throws IoError if it cannot be started.
EndedCommand run_in_foreground(std::size_t own_words);

// `run` leaves a second nvpectl behind to pass on the output of a program that is still running. This does that work,
// if the arguments ask for it.
bool relay_output_if_asked(const std::vector<std::string>& arguments);

// In an elevated process, a program runs without admin rights unless it is marked to keep them. If that is not
// possible, `run` throws Failure with Exit::denied.
class SystemRunner : public Runner {
 public:
  EndedProgram run(const Program& program, const TakeOutput& take_output, const TakeOutput& take_errors) override;
  std::optional<std::string> find_program(const std::string& name) override;
};

// One Ctrl+C ends every program of a SystemRunner, also those that start after it, until this is called.
void forget_interruption();

// A new folder that only the caller's account and admins can use, with or without admin rights. Throws IoError.
void create_private_folder(const std::string& path);

}  // namespace nvpe::platform
