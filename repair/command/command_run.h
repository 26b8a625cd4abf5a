// What became of one run of the user's command, in a form that can be compared with another run.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/explain/explain.h"
#include "repair/plan.h"

namespace nvpe::repair {

// What watch_command.py saw inside the command's Pythons.
struct RunNotes {
  std::vector<std::string> environments{};  // of each Python
  Frames stopped_at{};                      // if the time limit stopped it; a line in a loop counts as after that loop
  bool was_stopped = false;
  bool was_busy = false;     // computing, or listening as a server
  bool is_os_error = false;  // about a file or the network
  bool is_network_error = false;
  std::vector<std::string> modules_on_line{};  // of the objects that the failing statement uses
  std::vector<std::string> modules_lacking_name{};
  std::string missing_name{};
  std::string similar_name{};
};

struct Suspect {
  std::string name;
  std::string version;
  bool has_native_code = false;
};

// What might make a failed run get further.
struct Leads {
  enum class Fault {
    environment,
    unclear,  // a package raised the error, and the log does not show whether the program misused it
    program,
    input,  // data, the network, a GPU or arguments that are missing
  };

  Fault fault = Fault::program;
  std::vector<Goal> stated{};       // by the error, a rule or the project's requirements
  std::vector<Suspect> suspects{};  // whose version may be wrong, the likeliest first
  std::vector<Goal> guesses{};
  std::string unknown_module{};     // it is missing, and nothing tells which package has it
  bool suspects_own_fixes = false;  // a stale lock, or GPU code that is not patched

  bool is_empty() const { return stated.empty() && suspects.empty() && guesses.empty() && unknown_module.empty(); }
};

struct CommandRun {
  enum class Outcome {
    passed,
    still_running,
    waiting,  // at the time limit it was neither writing nor computing
    slow,     // at the time limit it had not got as far as the failure
    failed,
  };
  enum class Place { earlier, same, later, unknown };

  Outcome outcome = Outcome::failed;
  std::uint32_t exit_code = 0;
  std::chrono::seconds duration{};
  Explanation explanation{};
  std::string last_line{};
  RunNotes notes{};
  Frames own_frames{};  // where the program's own code was when it failed or was stopped
  Leads leads{};
  bool has_waited_for_launches = false;  // so its traceback shows the line at which the GPU failed
  bool differs_from_first_run = false;   // although nothing was changed in between

  bool works() const { return outcome == Outcome::passed || outcome == Outcome::still_running; }
  // "passed", "still-running" or "failed"
  std::string_view result() const;
  // The error in the program's own words, or what else went wrong.
  Message summary() const;

  Place place_from(const CommandRun& other) const;
  bool fails_like(const CommandRun& other) const;
  // A package's own kind of exception at the same place, in whatever words that release has for it.
  bool rewords_error_of(const CommandRun& other) const;
  bool is_further_than(const CommandRun& other) const;
  bool is_as_far_as(const CommandRun& other) const;
};

}  // namespace nvpe::repair
