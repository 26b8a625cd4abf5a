// The seam through which nvpe starts other programs.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nvpe {

struct Program {
  std::string path;
  std::vector<std::string> arguments{};
  std::map<std::string, std::string> variables{};  // in addition to ours; an empty value removes one
  std::string folder{};
  std::chrono::seconds time_limit = std::chrono::hours(1);
  bool keeps_admin_rights = false;  // only for a step that runs none of an environment's code
  // Asked a few times a second, and never while a taker runs.
  // Once it is true, the program is ended as if it had run out of time.
  std::function<bool()> must_end{};
};

struct EndedProgram {
  enum class How { by_itself, out_of_time, interrupted };
  How how = How::by_itself;
  std::uint32_t exit_code = 0;

  bool has_succeeded() const { return how == How::by_itself && exit_code == 0; }
};

using TakeOutput = std::function<void(std::string_view piece)>;

class Runner {
 public:
  virtual ~Runner() = default;
  // With no input and no console. Ctrl+C ends it, and nothing that it started outlives it. The takers are called on
  // other threads, one at a time. If the second is empty, the first gets both streams in their order.
  virtual EndedProgram run(const Program& program, const TakeOutput& take_output, const TakeOutput& take_errors) = 0;
  // A program or batch file, by its path or on PATH, but never in the working folder.
  virtual std::optional<std::string> find_program(const std::string& name) = 0;
};

}  // namespace nvpe
