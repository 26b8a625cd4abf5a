#include "repair/command/user_command.h"

#include <algorithm>

#include "core/base/failure.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "diagnose/doctor/checks.h"
#include "python/installed/lookup.h"

namespace nvpe::repair {
namespace {

using std::chrono::seconds;

constexpr seconds kTimeToStop(10);
constexpr std::chrono::minutes kLongestStart(30);  // a slow import, or the build of an extension
constexpr std::size_t kMostOutputOfCommand = 512 << 10;

// Keeps the output up to the moment at which the command was interrupted, and decides when to end it.
class OutputWatch {
 public:
  OutputWatch(const UserCommand& command, seconds limit) : now_(command.now), limit_(limit) {}

  void take(std::string_view piece) {
    constexpr std::string_view kStopping = "\nnvpe: stopping";
    if (interrupted_) {
      has_stopped_ = has_stopped_ || contains(piece, "nvpe: stopped");
      return;
    }
    const std::size_t from = text.size() - std::min(text.size(), kStopping.size());
    const std::size_t length = text.size();
    text += piece;
    if (const std::size_t mark = text.find(kStopping, from); mark != std::string::npos) {
      text.resize(mark);
      interrupted_ = now_();
    }
    if (text.size() > length + 1) last_output_ = now_();
    if (text.size() > 2 * kMostOutputOfCommand) text.erase(kMostOutputOfCommand / 4, kMostOutputOfCommand);
  }

  bool is_over() const { return has_stopped_ || (interrupted_ && now_() > *interrupted_ + kTimeToStop); }
  bool is_late() const { return now_() > start_ + limit_ + kTimeToStop; }
  bool was_writing() const { return last_output_ && *last_output_ + limit_ / 3 >= interrupted_.value_or(now_()); }
  seconds duration() const { return std::chrono::ceil<seconds>(now_() - start_); }

  std::string text;

 private:
  const std::function<Time()>& now_;
  seconds limit_;
  Time start_ = now_();
  std::optional<Time> last_output_;
  std::optional<Time> interrupted_;
  bool has_stopped_ = false;
};

void add_notes_of_process(std::string_view text, RunNotes& notes) {
  Frames frames;
  for (const std::string_view line : split(text, "\r\n")) {
    const std::vector<std::string_view> views = split(line, "\t");
    std::vector<std::string> fields(views.begin(), views.end());
    fields.resize(4);
    const std::string& kind = fields[0];
    if (kind == "python") add_once(notes.environments, fields[1]);
    if (kind == "frame") frames.push_back({fields[1], fields[3], "", leading_number(fields[2]).value_or(0)});
    if (kind == "on-line") add_once(notes.modules_on_line, fields[1]);
    if (kind == "lacks-name") add_once(notes.modules_lacking_name, fields[1]);
    if (kind == "similar") std::tie(notes.missing_name, notes.similar_name) = std::tie(fields[1], fields[2]);
    notes.is_os_error = notes.is_os_error || kind == "os-error";
    notes.is_network_error = notes.is_network_error || kind == "network-error";
    notes.was_stopped = notes.was_stopped || kind == "stopped";
    notes.was_busy = notes.was_busy || (kind == "stopped" && fields[1] == "busy");
  }
  // A launcher such as torchrun starts first, and has none of the program's code.
  if (std::ranges::none_of(notes.stopped_at, &Frame::is_programs_own) && !frames.empty())
    notes.stopped_at = std::move(frames);
}

RunNotes notes_in(Disk& disk, const std::string& folder) {
  std::vector<std::string> files = paths_matching(disk, join_path(folder, "*.tsv"));
  std::ranges::sort(files);
  RunNotes notes;
  for (const std::string& file : files) add_notes_of_process(peek_text(disk, file), notes);
  return notes;
}

Program program_for(const Subject& subject, const UserCommand& command, seconds limit, const std::string& notes) {
  Program program = command.program;
  for (const char* name : {"PYTHONPATH", "NVPE_TRIAL", "TORCH_EXTENSIONS_DIR"}) {
    if (subject.python.variables.contains(name)) program.variables[name] = subject.python.variables.at(name);
  }
  // At a console, Python would also print any character, and at once.
  program.variables.insert({{"PYTHONIOENCODING", "utf-8"}, {"PYTHONUNBUFFERED", "1"}});
  program.variables.insert({{"NVPE_RUN_NOTES", notes}, {"NVPE_RUN_LIMIT", std::to_string(limit.count())}});
  program.variables.insert({{"NVPE_RUN_DEADLINE", ""}, {"NVPE_RUN_FIRST", ""}});
  program.time_limit = limit + kLongestStart;
  return program;
}

// A batch file often ends with 0 whatever became of its Python.
bool has_failed(const UserCommand& command, const EndedProgram& ended, const std::string& output) {
  if (ended.exit_code != 0) return true;
  if (!ends_with_folded(command.program.path, ".bat") && !ends_with_folded(command.program.path, ".cmd")) return false;
  std::string log = formatted("\n{}\n", output);
  const std::optional<EndingError> error = explain_log([&] { return std::exchange(log, {}); }).error;
  return error && !error->frames.empty();
}

void add_failure(CommandRun& run, const std::string& output, const ExaminedEnvironment& examined) {
  run.explanation = explain_output(output, {run.exit_code == 0 ? 1 : run.exit_code},
                                   [&](const std::string&, std::string_view module) {
                                     return examined.distribution_with_module(module) != nullptr;
                                   });
  const std::vector<std::string_view> lines = split(output, "\r\n");
  run.last_line = lines.empty() ? "" : shortened(trimmed(lines.back()), 300);
  if (run.explanation.error) run.own_frames = run.explanation.error->frames;
}

}  // namespace

CommandRun run_once(const Context& context, const Subject& subject, const UserCommand& command, seconds limit,
                    const std::map<std::string, std::string>& more_variables) {
  const std::string notes = subject.workspace.at("notes");
  try_to_delete_tree(context.disk, notes);
  create_folders(context.disk, notes);
  Program program = program_for(subject, command, limit, notes);
  program.variables.insert(more_variables.begin(), more_variables.end());
  OutputWatch output(command, limit);
  // A Python that ignores PYTHONPATH does not stop itself.
  program.must_end = [&] {
    return output.is_over() || (output.is_late() && peek_entries(context.disk, notes).empty());
  };
  const std::vector<std::string> older_locks = stale_locks(subject.context);
  const EndedProgram ended = context.runner.run(program, [&](std::string_view piece) { output.take(piece); }, {});
  for (const std::string& lock : stale_locks(subject.context)) {
    if (std::ranges::count(older_locks, lock) == 0) context.remove_stale_lock(lock);
  }
  if (ended.how == EndedProgram::How::interrupted) throw Interrupted();

  CommandRun run{CommandRun::Outcome::passed, ended.exit_code, output.duration()};
  run.notes = notes_in(context.disk, notes);
  if (run.notes.was_stopped || ended.how == EndedProgram::How::out_of_time) {
    run.outcome =
        run.notes.was_busy || output.was_writing() ? CommandRun::Outcome::still_running : CommandRun::Outcome::waiting;
    run.own_frames = run.notes.stopped_at;
  } else if (has_failed(command, ended, output.text)) {
    run.outcome = CommandRun::Outcome::failed;
    if (!subject.trial_folder.empty()) output.text = replaced(output.text, subject.trial_folder, context.environment());
    add_failure(run, output.text, subject.context.examined);
  }
  const std::string startup = subject.workspace.at("startup");
  std::erase_if(run.own_frames,
                [&](const Frame& frame) { return !frame.is_programs_own() || is_within(frame.path, startup); });
  return run;
}

}  // namespace nvpe::repair
