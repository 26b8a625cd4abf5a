// Makes records of what a log holds, in one pass and in constant memory.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "diagnose/explain/ending.h"
#include "diagnose/explain/frame.h"

namespace nvpe {

using LineNumber = std::uint64_t;

struct LoggedFailure {
  enum class Kind {
    exception,
    crash,
    exit,    // a program or a step of it ended with a code other than zero
    logged,  // a line that an installer, a compiler or a logger marks as an error
  };
  // How it follows from the exception before it.
  enum class Link { none, caused_by, while_handling };

  Kind kind = Kind::exception;
  std::string type{};     // "ImportError"; empty for the other kinds
  std::string message{};  // its first line
  std::string text{};     // with the lines that go on from it
  Frames frames{};
  LineNumber first_line = 0;
  LineNumber message_line = 0;
  LineNumber last_line = 0;
  Link link = Link::none;
  bool is_ignored = false;  // Python printed it and went on

  std::string title() const { return type.empty() || message.empty() ? type + message : type + ": " + message; }
};

// What one command printed. A shell's prompt starts the next.
struct LoggedRun {
  LineNumber first_line = 0;
  LineNumber progress_until = 0;  // the program worked on after all that came before this line
  LineNumber last_line = 0;       // that has any text
  LineNumber success_line = 0;    // the last that says "done"

  bool has_owned_up = false;
  bool lists_required_version = false;  // pip found no version, although it listed one that meets the requirement

  bool has_ended_well() const { return !has_owned_up && success_line > 0 && success_line + 3 > last_line; }
};

// Of a long log, only the latest failures and runs.
struct ParsedLog {
  std::deque<LoggedFailure> failures;
  std::deque<LoggedRun> runs{1};
  std::map<std::string, std::string, std::less<>> versions;  // by the package's name in lower case
  bool has_embedded_python = false;

  const LoggedRun& run_at(LineNumber line) const;
};

enum class LineRole {
  plain,
  source,   // code that a traceback shows, whose words are not the program's output
  warning,  // of Python's, after which a program goes on
};

class LogParser {
 public:
  LineRole add(LineNumber number, std::string_view line);
  void add_ending(LineNumber number, const Ending& ending);
  ParsedLog finish();

 private:
  bool take_wrapped_frame(std::string_view line);
  bool take_traceback_part(std::string_view line);
  void take_frame(Frame frame);
  bool take_exception(std::string_view line, bool follows_frame);
  bool take_ending(std::string_view line);
  bool take_progress(std::string_view lower);
  void take_logged_error(std::string_view line, std::string_view lower);
  void take_facts(std::string_view line, std::string_view lower);
  void continue_message(std::string_view line);
  void open_traceback();
  std::optional<LoggedFailure> take_traceback();
  void close_traceback();
  void complete_last_message();
  LoggedFailure& add_failure(LoggedFailure::Kind kind, std::string_view message);

  ParsedLog log_;
  LineNumber number_ = 0;
  std::optional<LoggedFailure> open_;  // a traceback that has no exception yet
  LineNumber frame_line_ = 0;
  LineNumber progress_line_ = 0;
  LineNumber examples_until_ = 0;
  LineNumber warning_until_ = 0;
  LineNumber ignored_line_ = 0;
  LineNumber debugger_line_ = 0;  // of VS Code's heading, below which the innermost frame comes first
  bool is_innermost_first_ = false;
  std::string mentioned_exception_;  // the latest in the middle of a line, which need not be a failure
  LoggedFailure::Link link_ = LoggedFailure::Link::none;
  std::string wrapped_frame_;  // the start of a frame's line, which a console or rich has broken
  std::string heading_;        // the last plain line
  LineNumber heading_line_ = 0;
  bool is_in_message_ = false;
  bool was_line_full_ = false;
  enum class CrashFrames { none, wanted, other_thread } crash_frames_ = CrashFrames::none;
};

}  // namespace nvpe
