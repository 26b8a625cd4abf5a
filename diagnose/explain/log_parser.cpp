#include "diagnose/explain/log_parser.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/base/pattern.h"
#include "core/base/text.h"
#include "diagnose/explain/line_signs.h"
#include "diagnose/explain/log_text.h"

namespace nvpe {
namespace {

using FailureKind = LoggedFailure::Kind;

constexpr std::size_t kLongestParsedLine = 1500;
constexpr std::size_t kLongestFailureText = 3000;
constexpr std::size_t kLongestSourceLine = 200;
constexpr std::size_t kMostFrames = 64;
constexpr std::size_t kMostFailures = 100;
constexpr std::size_t kMostRuns = 100;
constexpr std::size_t kNarrowestConsole = 79;
constexpr LineNumber kMostMessageLines = 12;
constexpr LineNumber kMostLinesBetweenFrames = 60;

}  // namespace

const LoggedRun& ParsedLog::run_at(LineNumber line) const {
  const auto next = std::ranges::upper_bound(runs, line, {}, &LoggedRun::first_line);
  return next == runs.begin() ? runs.front() : *std::prev(next);
}

LineRole LogParser::add(LineNumber number, std::string_view line) {
  static const Pattern prompt(R"(^\s*(?:(?:\([^)]*\) ?)*(?:PS )?[A-Za-z]:\\[^<>|"]*> ?\S|>>> \S|In \[\d+\]: ))");
  static const Pattern warning(R"(\b[A-Z]\w*Warning: ?(.*))");
  number_ = number;
  line = line.substr(0, kLongestParsedLine);
  if (trimmed(line).empty()) {
    // A message may start with an empty line, and otherwise ends at one.
    is_in_message_ = is_in_message_ && log_.failures.back().message.empty();
    return LineRole::plain;
  }
  if (open_ && number - frame_line_ > kMostLinesBetweenFrames) close_traceback();
  const bool follows_frame =
      open_ && !open_->frames.empty() && open_->frames.back().source.empty() && number <= frame_line_ + 2;
  // An error's message may show what to type, indented.
  const bool is_example = number <= examples_until_ && line.starts_with(' ');
  if ((contains(line, ">") || line.starts_with("In [")) && !is_example && prompt.is_in(line)) {
    close_traceback();
    is_in_message_ = false;
    if (log_.runs.size() == kMostRuns) log_.runs.pop_front();
    log_.runs.push_back({.first_line = number});
  }
  log_.runs.back().last_line = number;
  const std::string lower = in_matching_form(line);
  take_facts(line, lower);
  if (take_traceback_part(line) || take_exception(line, follows_frame)) return LineRole::plain;
  if (open_ && !open_->frames.empty() && (follows_frame || is_shown_code(line))) {
    if (follows_frame) open_->frames.back().source = trimmed(line).substr(0, kLongestSourceLine);
    return LineRole::source;
  }
  if (take_ending(line) || take_progress(lower)) return LineRole::plain;
  if (const auto groups = contains(line, "Warning:") ? warning.find(line) : std::nullopt) {
    is_in_message_ = false;
    warning_until_ = number + (trimmed(groups->at(1)).empty() ? 3 : 0);
  }
  if (number <= warning_until_) return LineRole::warning;
  if (!open_) take_logged_error(line, lower);
  if (is_in_message_) continue_message(line);
  static const Pattern words(R"([A-Za-z\x80-\xFF]{3})");
  if (!open_ && (heading_line_ + 3 < number || words.is_in(line))) {
    heading_ = trimmed(line);
    heading_line_ = number;
  }
  return LineRole::plain;
}

void LogParser::add_ending(LineNumber number, const Ending& ending) {
  number_ = number;
  close_traceback();
  LoggedFailure& failure = add_failure(ending.is_crash() ? FailureKind::crash : FailureKind::exit, ending.title());
  if (Frame module{ending.faulting_module}; !module.package().empty()) failure.frames.push_back(std::move(module));
  log_.runs.back().last_line = number;
  log_.runs.back().success_line = 0;
}

ParsedLog LogParser::finish() {
  close_traceback();
  complete_last_message();
  return std::move(log_);
}

bool LogParser::take_traceback_part(std::string_view line) {
  if (contains(line, "Exception ignored") || contains(line, "Error in atexit") ||
      contains(line, "--- Logging error ---")) {
    ignored_line_ = number_;
  } else if (contains(line, "(most recent call last)")) {
    close_traceback();
    crash_frames_ = CrashFrames::none;
    open_traceback();
  } else if (contains(line, "(most recent call first)")) {
    const bool follows_crash = !log_.failures.empty() && log_.failures.back().kind == FailureKind::crash;
    const bool is_wanted = follows_crash && (contains(line, "Current thread") || log_.failures.back().frames.empty());
    crash_frames_ = is_wanted ? CrashFrames::wanted : CrashFrames::other_thread;
    if (is_wanted) log_.failures.back().frames.clear();
  } else if (contains(line, "During handling of the above exception") || contains(line, "was the direct cause of")) {
    close_traceback();
    link_ = contains(line, "During") ? LoggedFailure::Link::while_handling : LoggedFailure::Link::caused_by;
  } else if (std::optional<Frame> frame = wrapped_frame_.starts_with('|') ? std::nullopt : parse_frame(line)) {
    wrapped_frame_.clear();
    take_frame(std::move(*frame));
  } else {
    return take_wrapped_frame(line);
  }
  is_in_message_ = false;
  return true;
}

bool LogParser::take_wrapped_frame(std::string_view line) {
  static const Pattern start(R"(^\s*File "[^"]*(?:",?(?: l?i?n?e? ?)?)?$|^\| (?:[A-Za-z]:\\|/))");
  const bool is_boxed = line.starts_with('|');
  if (wrapped_frame_.empty() && (!open_ || !start.is_in(line))) return false;
  if (is_boxed) line = trimmed(line.substr(1, line.rfind('|') - 1));
  // rich breaks the line at a space where it can, which is then lost.
  const bool lost_space = is_boxed && (wrapped_frame_.ends_with(" in") || line.starts_with("in "));
  wrapped_frame_.append(wrapped_frame_.empty() && is_boxed ? "| " : lost_space ? " " : "").append(line);
  std::optional<Frame> frame = parse_frame(wrapped_frame_);
  const bool is_hopeless = !frame && (line.empty() || wrapped_frame_.size() > 400 || contains(line, "Error"));
  if (frame || is_hopeless) wrapped_frame_.clear();
  if (frame) take_frame(std::move(*frame));
  return !is_hopeless;
}

void LogParser::take_frame(Frame frame) {
  frame.path.resize(std::min<std::size_t>(frame.path.size(), 400));
  frame.function.resize(std::min<std::size_t>(frame.function.size(), 100));
  frame_line_ = number_;
  if (crash_frames_ == CrashFrames::wanted && log_.failures.back().frames.size() < kMostFrames) {
    LoggedFailure& crash = log_.failures.back();
    crash.frames.insert(crash.frames.begin(), std::move(frame));
    crash.last_line = number_;
    return;
  }
  if (crash_frames_ != CrashFrames::none) return;
  if (!open_) {
    open_traceback();
    is_innermost_first_ = !log_.failures.empty() && log_.failures.back().first_line == debugger_line_;
  }
  if (open_->frames.size() == kMostFrames) open_->frames.erase(open_->frames.begin() + kMostFrames / 4);
  open_->frames.push_back(std::move(frame));
}

// Without a traceback, only a name that is surely an exception's counts.
bool LogParser::take_exception(std::string_view line, bool follows_frame) {
  static const Pattern sure(
      R"(^[\s"|+]*((?:\w+\.)*(?:[A-Z_]\w*)?(?:[a-zA-Z]Error|Exception|KeyboardInterrupt|NotFound))(?:: ?(.*)|\s*$))");
  static const Pattern after_frames(
      R"(^[\s"|+]*((?:\w+\.)+(?:[A-Z]\w+|\w*error)|(?:[A-Z][a-z]+){2,}|Empty)(?:: (.*)|\s*$))");
  static const Pattern behind_prefix(R"((?<![\w.("'])((?:\w+\.)*[A-Z]\w*(?:Error|Exception))(?:: (.*)|$))");
  static const Pattern in_report(R"(^\W*Exception (Type|Message):\W* (.*))");                           // ComfyUI's
  static const Pattern in_debugger(R"(^\W*Exception has occurred: ([\w.]+)(?:\s+\(note: .*| (.*))?)");  // VS Code's
  static const Pattern pytest_place(R"(^(\S.*\.py):\d+: \w+(?:Error|Exception)$)");
  const bool has_frames = open_ && !open_->frames.empty();
  if (!has_frames && !contains_any(line, {"Error", "Exception", "Interrupt", "NotFound"})) return false;
  is_in_message_ = is_in_message_ && !contains(line, "Exception Message");
  if (const auto place = log_.failures.empty() ? std::nullopt : pytest_place.find(line)) {
    if (log_.failures.back().frames.size() <= kMostFrames)
      log_.failures.back().frames.push_back({std::string(place->at(1))});
    return true;
  }
  if (const auto heading = in_debugger.find(line)) {
    close_traceback();
    add_failure(FailureKind::exception, heading->at(2)).type = heading->at(1);
    debugger_line_ = number_;
    return true;
  }
  std::optional<Groups> head = sure.find(line);
  if (!head && has_frames && !(follows_frame && line.starts_with("   "))) head = after_frames.find(line);
  if (!head && has_frames && !contains_any(line, {"raise ", "except "}) && !is_shown_code(line))
    head = behind_prefix.find(line);
  if (const auto field = head ? std::nullopt : in_report.find(line)) {
    const bool is_type = field->at(1) == "Type";
    if (!is_type && (log_.failures.empty() || !log_.failures.back().message.empty())) return false;
    if (is_type) add_failure(FailureKind::exception, "").type = trimmed(field->at(2));
    if (!is_type) continue_message(field->at(2));
    return true;
  }
  if (!head) {
    if (const auto mention = behind_prefix.find(line)) mentioned_exception_ = trimmed(mention->front());
    return false;
  }
  std::optional<LoggedFailure> traceback = take_traceback();
  LoggedFailure& failure = add_failure(FailureKind::exception, head->at(2));
  failure.type = head->at(1);
  if (!line.starts_with(' ')) examples_until_ = number_ + kMostMessageLines;
  was_line_full_ = line.size() >= kNarrowestConsole;
  if (traceback) {
    failure.frames = std::move(traceback->frames);
    failure.first_line = traceback->first_line;
    failure.is_ignored = traceback->is_ignored;
  }
  return true;
}

bool LogParser::take_ending(std::string_view line) {
  static const Pattern crash(
      "Windows fatal exception|Fatal Python error|Exception code: 0x|异常代码[:： "
      "]+0x|ExceptionCode[\\s\">]+[c8][0-9a-f]{7}");
  static const Pattern module_path(R"((?:(?:module path|模块路径)(?::|：) ?|ModulePath[\s">]+)(.*))");
  static const Pattern exit(
      R"((?i)(?:exit(?:ed with)? ?(?:code|status)|return ?code|退出代码为?)[ :=]{0,4}(-?\d[\dxa-f]*))");
  if (contains_any(line, {"atal ", "0x", "ExceptionCode"}) && crash.is_in(line)) {
    close_traceback();
    add_failure(FailureKind::crash, line);
    return true;
  }
  if (!log_.failures.empty() && log_.failures.back().kind == FailureKind::crash &&
      log_.failures.back().frames.empty()) {
    if (const std::string_view path = module_path.first(line); contains(path, "site-packages"))
      log_.failures.back().frames.push_back({std::string(path)});
  }
  const std::string_view code = contains_any(line, {"xit", "eturn", "退出"}) ? exit.first(line) : "";
  if (code.empty()) return false;
  close_traceback();
  if (code == "0" || code == "0x0") {
    log_.runs.back().success_line = number_;
  } else {
    const bool is_status = code.size() >= 10;  // 0xC0000005, in any of its forms
    add_failure(is_status ? FailureKind::crash : FailureKind::exit, line);
    log_.runs.back().success_line = 0;
  }
  is_in_message_ = false;
  return true;
}

bool LogParser::take_progress(std::string_view lower) {
  LoggedRun& run = log_.runs.back();
  if (counts_work(lower) && !contains(lower, "error")) {
    // One such line can be a part of a message, or the last words of another thread.
    run.progress_until = std::max(run.progress_until, std::exchange(progress_line_, number_));
  } else if (tells_of_success(lower)) {
    run.success_line = number_;
  } else {
    // "Completed, but the check failed" takes back the words of success around it.
    if (contains(lower, "but ") && contains(lower, "failed")) run.has_owned_up = true;
    return false;
  }
  is_in_message_ = false;
  return true;
}

void LogParser::take_logged_error(std::string_view line, std::string_view lower) {
  static const Pattern marked(
      R"((?:\b(?:ERROR|CRITICAL|FATAL)\b|^\s*(?:×|!!! Exception)|\[(?:Errno|WinError) |\b(?:[Ee]rror|[Ff]atal)(?: [A-Z#]+\d+)? ?:).*[^\s\]|:-])");
  if (!contains_any(lower, {"error", "fatal", "critical", "×", "!!!", "errno"}) || !marked.is_in(line)) return;
  const bool goes_on_from_exception =
      is_in_message_ && log_.failures.back().kind != FailureKind::logged && !contains(line, "ERROR");
  if (goes_on_from_exception) return;
  add_failure(FailureKind::logged, line);
  is_in_message_ = false;
}

void LogParser::take_facts(std::string_view line, std::string_view lower) {
  static const Pattern version(
      R"(\b(?:py(?=torch))?(torch|tensorflow|tf|numpy|python|onnxruntime)(?:\.__version__| version)?[ :=-]+v?(\d+\.\d+[\w.+]{0,20}))");
  log_.has_embedded_python = log_.has_embedded_python || contains(lower, "python_embed") || contains(lower, "-embed-");
  if (contains(line, "(from versions: ") && lists_required_version(line))
    log_.runs.back().lists_required_version = true;
  if (line.size() > 200 || !contains_any(lower, {"version", "tensorflow ", "tensorflow:", "torch ", "python 3"}))
    return;
  if (const std::optional<Groups> groups = version.find(lower))
    log_.versions[std::string(groups->at(1) == "tf" ? "tensorflow" : groups->at(1))] = groups->at(2);
}

void LogParser::continue_message(std::string_view line) {
  LoggedFailure& failure = log_.failures.back();
  // A logger's next entry starts with its time or level.
  static const Pattern entry(R"(^\W{0,2}(?:\d{2,4}[-/:]\d\d[-/:]\d\d|INFO\b|WARNING\b|DEBUG\b))");
  is_in_message_ = number_ - failure.message_line <= kMostMessageLines && !entry.is_in(line);
  if (!is_in_message_) return;
  const bool is_only_a_rule = line.find_first_not_of("*=-_#~ ") == std::string_view::npos;
  if (failure.message.empty() && !is_only_a_rule) failure.message = trimmed(line);
  // A console breaks a long line in the middle of a word.
  if (failure.text.size() < kLongestFailureText) failure.text.append(was_line_full_ ? "" : "\n").append(line);
  was_line_full_ = line.size() >= kNarrowestConsole;
  failure.last_line = number_;
}

void LogParser::open_traceback() {
  open_ = LoggedFailure{.first_line = number_, .is_ignored = ignored_line_ > 0 && number_ <= ignored_line_ + 2};
  frame_line_ = number_;
}

std::optional<LoggedFailure> LogParser::take_traceback() {
  if (std::exchange(is_innermost_first_, false) && open_) std::ranges::reverse(open_->frames);
  return std::exchange(open_, std::nullopt);
}

// A log that a launcher cut off in its last message often has the whole message further up.
void LogParser::complete_last_message() {
  if (log_.failures.empty()) return;
  LoggedFailure& failure = log_.failures.back();
  const bool is_cut_off = failure.message_line == log_.runs.back().last_line && !failure.type.empty() &&
                          !failure.message.empty() && mentioned_exception_.starts_with(failure.title());
  if (is_cut_off) failure.text = failure.message = mentioned_exception_.substr(failure.type.size() + 2);
}

// The traceback has no exception below it. Some programs print the message above it, and some logs are cut short.
void LogParser::close_traceback() {
  std::optional<LoggedFailure> traceback = take_traceback();
  wrapped_frame_.clear();
  if (!traceback || traceback->frames.empty()) return;
  LoggedFailure* above = log_.failures.empty() ? nullptr : &log_.failures.back();
  if (above == nullptr || !above->frames.empty() || above->last_line + 8 < traceback->first_line) {
    const bool has_heading = heading_line_ + 3 >= traceback->first_line && heading_line_ < traceback->first_line;
    above = &add_failure(FailureKind::exception, has_heading ? heading_ : "");
    above->first_line = above->message_line = has_heading ? heading_line_ : traceback->first_line;
  }
  above->frames = std::move(traceback->frames);
  above->is_ignored = traceback->is_ignored || above->message == "Call stack:";
  above->last_line = frame_line_ + 1;
  is_in_message_ = false;
}

LoggedFailure& LogParser::add_failure(FailureKind kind, std::string_view message) {
  if (log_.failures.size() == kMostFailures) log_.failures.pop_front();
  // What is left of a notebook's JSON.
  if (message.ends_with("\",") && std::ranges::count(message, '"') % 2 == 1) message.remove_suffix(2);
  is_in_message_ = true;
  was_line_full_ = false;
  crash_frames_ = CrashFrames::none;
  return log_.failures.emplace_back(LoggedFailure{.kind = kind,
                                                  .message = std::string(trimmed(message)),
                                                  .text = std::string(message),
                                                  .first_line = number_,
                                                  .message_line = number_,
                                                  .last_line = number_,
                                                  .link = kind == FailureKind::exception
                                                              ? std::exchange(link_, LoggedFailure::Link::none)
                                                              : LoggedFailure::Link::none});
}

}  // namespace nvpe
