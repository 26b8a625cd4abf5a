#include "platform/windows/programs/output_relay.h"

#include "core/base/shell.h"
#include "core/jobs/console_text.h"
#include "platform/programs.h"
#include "platform/windows/programs/child_process.h"
#include "platform/windows/programs/output_pipe.h"

namespace nvpe::win {
namespace {

std::vector<std::string> relay_arguments(OutputSource source) {
  return {source == OutputSource::pipe ? "--relay-pipe" : "--relay-pseudoconsole"};
}

// Whole lines, so that no character or escape sequence is cut in two. The prompt has moved the cursor meanwhile.
void show_whole_lines(HANDLE console, std::string& pending) {
  constexpr std::size_t kLongestLine = 64 << 10;
  const std::size_t length = pending.size() > kLongestLine ? pending.size() : pending.rfind('\n') + 1;
  const std::wstring text = wide(without_escape_sequences(with_wrapped_lines_joined(pending.substr(0, length))));
  pending.erase(0, length);
  DWORD written = 0;
  WriteConsoleW(console, text.data(), static_cast<DWORD>(text.size()), &written, nullptr);
}

}  // namespace

void start_output_relay(OutputSource source, HANDLE pipe, HANDLE target, const std::vector<HANDLE>& kept_open) {
  std::vector<Handle> copies;
  const auto copy_of = [&](HANDLE handle) { return copies.emplace_back(inheritable_copy(handle)).get(); };
  DWORD mode = 0;
  const std::string program = program_path();
  ChildStart start{.program = program,
                   .command_line = wide(command_line_of(program, relay_arguments(source))),
                   .streams = {copy_of(pipe), copy_of(target), nullptr},
                   .folder = system_folder(),  // a working folder cannot be deleted
                   // Either flag keeps a later Ctrl+C at the prompt from reaching it.
                   .flags = GetConsoleMode(target, &mode) ? DWORD{CREATE_NEW_PROCESS_GROUP} : DWORD{DETACHED_PROCESS}};
  start.inherited.emplace();
  for (HANDLE handle : kept_open) start.inherited->push_back(copy_of(handle));
  start_child(start);
}

bool write_all(HANDLE target, std::string_view bytes) {
  for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
    if (!WriteFile(target, bytes.data(), static_cast<DWORD>(bytes.size()), &written, nullptr) || written == 0)
      return false;
  }
  return true;
}

}  // namespace nvpe::win

namespace nvpe::platform {

bool relay_output_if_asked(const std::vector<std::string>& arguments) {
  const bool is_from_pipe = arguments == win::relay_arguments(win::OutputSource::pipe);
  if (!is_from_pipe && arguments != win::relay_arguments(win::OutputSource::pseudoconsole)) return false;
  HANDLE target = GetStdHandle(STD_OUTPUT_HANDLE);
  std::string pending;
  win::OutputPipe pipe(win::own(GetStdHandle(STD_INPUT_HANDLE)), [&](std::string_view piece) {
    if (is_from_pipe) return win::write_all(target, piece);
    win::show_whole_lines(target, pending.append(piece));
    return true;
  });
  pipe.wait_for_end(std::chrono::milliseconds(INFINITE));
  return true;
}

}  // namespace nvpe::platform
