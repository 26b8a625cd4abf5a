// Starts other programs, with the caller's own rights. Only nvpectl does, and only on Windows.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/runner.h"

namespace nvpe::platform {

bool can_run_programs();

struct EndedPython {
  std::uint32_t id = 0;
  std::string program;
  std::uint32_t exit_code = 0;
};

struct EndedCommand {
  std::uint32_t exit_code = 0;
  bool is_batch_file = false;
  std::vector<EndedPython> pythons;  // the last few that ended by themselves, in that order
  unsigned most_workers = 0;
  std::uint64_t peak_commit = 0;  // zero if Windows did not tell
  std::string last_output;        // a bounded tail; where the two streams are apart, standard error comes last
};

// Runs what stands on this process's own command line after its first `own_words` arguments, as if typed at the prompt.
// No Python that it started is left when this returns. Throws IoError if it cannot be started.
EndedCommand run_in_foreground(std::size_t own_words);

// With no input and no console. Ctrl+C ends it, and nothing that it started outlives it or this process. The two
// takers are called on other threads, one at a time. Without the second, the first gets both streams in their order.
EndedProgram run_unseen(const Program& program, const TakeOutput& take_output, const TakeOutput& take_errors = {});
// One Ctrl+C ends every unseen program, also those that start after it, until this is called.
void forget_interruption();

enum class Lookup {
  as_cmd_does,  // in the working folder, and then on PATH
  on_path,      // for what nobody typed, which must not depend on where the user stands
};

// As a program or a batch file.
std::optional<std::string> find_program(const std::string& name, Lookup lookup = Lookup::on_path);

class SystemRunner : public Runner {
 public:
  EndedProgram run(const Program& program, const TakeOutput& take_output, const TakeOutput& take_errors) override {
    return run_unseen(program, take_output, take_errors);
  }
  std::optional<std::string> find_program(const std::string& name) override { return platform::find_program(name); }
};

}  // namespace nvpe::platform
