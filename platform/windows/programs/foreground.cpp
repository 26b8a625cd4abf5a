// `nvpectl run`: the child gets a pseudoconsole where we have a console, and a pipe where our output is redirected.
#include "core/base/disk.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "core/jobs/console_text.h"
#include "platform/console.h"
#include "platform/machine.h"
#include "platform/programs.h"
#include "platform/windows/programs/child_job.h"
#include "platform/windows/programs/interruption.h"
#include "platform/windows/programs/output_relay.h"
#include "platform/windows/programs/pseudoconsole.h"
#include "platform/windows/wine.h"

namespace nvpe::platform {
namespace {

class OutputTail {
 public:
  void add(std::string_view piece) {
    text_ += piece;
    if (text_.size() > 2 * kSize) text_.erase(0, text_.size() - kSize);
  }
  const std::string& text() const { return text_; }

 private:
  static constexpr std::size_t kSize = 256 << 10;
  std::string text_;
};

// Passes what the child writes on to where our own stream goes.
class RelayedStream {
 public:
  RelayedStream(HANDLE target, OutputTail& tail)
      : target_(target), pipe_([target, &tail](std::string_view piece) {
          tail.add(piece);
          return win::write_all(target, piece);
        }) {}

  HANDLE childs_end() const { return pipe_.childs_end(); }

  void leave_open() {
    if (const win::Handle in_use = pipe_.release()) start_output_relay(win::OutputSource::pipe, in_use.get(), target_);
  }

 private:
  HANDLE target_;
  win::OutputPipe pipe_;
};

// As after 2>&1. One pipe then keeps the order of the two.
bool are_one_stream(HANDLE first, HANDLE second) {
  auto* const compare =
      win::function_in<BOOL WINAPI(HANDLE, HANDLE)>(GetModuleHandleW(L"kernelbase.dll"), "CompareObjectHandles");
  return first == second || (compare != nullptr && compare(first, second));
}

// The child's standard streams, each of which leads to where ours does.
class ChildStreams {
 public:
  ChildStreams() {
    if (is_terminal(Stream::output) || is_terminal(Stream::error))
      console_ = win::Pseudoconsole::open([this](std::string_view piece) { console_tail_.add(piece); });
  }

  void connect(win::ChildStart& start) {
    const auto is_redirected = [&](Stream stream) { return !console_ || !is_terminal(stream); };
    const auto lend = [&](HANDLE ours) { return lent_.emplace_back(win::inheritable_copy(ours)).get(); };
    HANDLE our_input = GetStdHandle(STD_INPUT_HANDLE);
    HANDLE our_output = GetStdHandle(STD_OUTPUT_HANDLE);
    HANDLE our_error = GetStdHandle(STD_ERROR_HANDLE);
    auto& [input, output, error] = start.streams;
    if (is_redirected(Stream::input)) input = lend(our_input);
    if (is_redirected(Stream::output)) output = output_.emplace(our_output, output_tail_).childs_end();
    if (is_redirected(Stream::error))
      error = output_ && are_one_stream(our_output, our_error) ? output
                                                               : error_.emplace(our_error, error_tail_).childs_end();
    if (!console_) return;
    start.pseudoconsole = console_->handle();
    // Windows gives the child its own console for each stream that has no handle. Wine wants ours in that place.
    if (!win::running_under_wine()) return;
    if (input == nullptr) input = lend(our_input);
    if (output == nullptr) output = lend(our_output);
    if (error == nullptr) error = lend(our_error);
  }

  win::Pseudoconsole* console() const { return console_.get(); }

  // Returns false if that failed, which must not cost the command its exit code.
  bool leave_open() {
    try {
      if (output_) output_->leave_open();
      if (error_) error_->leave_open();
      if (console_) console_->leave_open();
      return true;
    } catch (const IoError&) {
      return false;
    }
  }

  // Returns the end of the output.
  std::string close() {
    output_.reset();
    error_.reset();
    console_.reset();
    return formatted("{}\n{}\n{}", output_tail_.text(), with_wrapped_lines_joined(console_tail_.text()),
                     error_tail_.text());
  }

 private:
  OutputTail console_tail_;
  OutputTail output_tail_;
  OutputTail error_tail_;
  std::unique_ptr<win::Pseudoconsole> console_;
  std::optional<RelayedStream> output_;
  std::optional<RelayedStream> error_;
  std::vector<win::Handle> lent_;
};

win::ChildStart start_of(const TypedCommand& command, const std::string& program) {
  if (!win::is_batch_file(program)) return {program, win::wide(formatted("\"{}\"{}", program, command.arguments))};
  const std::string shell = variable("ComSpec").value_or(win::system_folder() + "\\cmd.exe");
  return {shell, win::wide(formatted(R"("{}" /s /c ""{}"{}")", shell, program, arguments_for_cmd(command.arguments)))};
}

}  // namespace

EndedCommand run_in_foreground(std::size_t own_words) {
  const TypedCommand command = command_within(win::narrow(GetCommandLineW()), own_words + 1);
  const std::optional<std::string> program = win::find_program(command.name, win::Lookup::as_cmd_does);
  if (!program)
    throw IoError(Fault::missing, "start", command.name, tr("there is no such program in this folder or on PATH"));
  EndedCommand ended{.is_batch_file = win::is_batch_file(*program)};
  ended.typed = (contains(command.name, " ") ? formatted("\"{}\"", command.name) : command.name) + command.arguments;

  win::Interruption interruption;
  ChildStreams streams;
  win::ChildStart start = start_of(command, *program);
  streams.connect(start);
  win::ChildJob job(std::move(start), win::ChildJob::Bound::workers);
  const auto stop_workers = [&](const CommandProcesses& processes, std::uint32_t exit_code) {
    const std::vector<ProcessId> workers = processes.workers_to_stop(exit_code, ended.is_batch_file);
    ended.stopped_pythons += processes.count_pythons(workers);
    job.stop(workers, STATUS_CONTROL_C_EXIT);
  };

  std::optional<std::uint32_t> code;
  while (!(code = job.wait(std::chrono::milliseconds(100)))) {
    const win::Interruption::Key key = interruption.take();
    if (streams.console() == nullptr) continue;  // the child shares our console, and got the signal itself
    if (key == win::Interruption::Key::ctrl_c) streams.console()->type("\x03");
    if (key == win::Interruption::Key::ctrl_break) stop_workers(job.processes(), STATUS_CONTROL_C_EXIT);
  }
  const CommandProcesses& processes = job.processes();
  ended.exit_code = *code;
  ended.pythons = processes.ended_pythons();
  ended.most_workers = processes.most_workers();
  ended.peak_commit = job.peak_commit();
  stop_workers(processes, *code);
  job.release_workers();
  ended.has_closed_streams_in_use = job.has_running_processes() && !streams.leave_open();
  ended.last_output = streams.close();
  return ended;
}

}  // namespace nvpe::platform
