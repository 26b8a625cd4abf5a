// Programs that nvpectl starts for its own work: a Python that imports, or a package manager.
#include <mutex>

#include "core/base/failure.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "platform/programs.h"
#include "platform/windows/programs/child_job.h"
#include "platform/windows/programs/interruption.h"
#include "platform/windows/programs/output_pipe.h"
#include "platform/windows/security.h"
#include "platform/windows/token.h"

namespace nvpe::platform {
namespace {

std::wstring block_with(const std::map<std::string, std::string>& changes) {
  std::map<std::string, std::wstring> by_name;  // Windows wants them in order
  const win::Owned<wchar_t*, FreeEnvironmentStringsW> ours(GetEnvironmentStringsW());
  for (std::wstring_view entry = ours.get(); !entry.empty(); entry = entry.data() + entry.size() + 1)
    by_name[folded(win::narrow(entry.substr(0, entry.find(L'=', 1))))] = entry;
  for (const auto& [name, value] : changes) {
    by_name.erase(folded(name));
    if (!value.empty()) by_name[folded(name)] = win::wide(formatted("{}={}", name, value));
  }
  std::wstring block;
  for (const auto& [name, entry] : by_name) block.append(entry).push_back(L'\0');
  return block + L'\0';
}

win::Handle empty_input() {
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  HANDLE read_end = nullptr;
  HANDLE write_end = nullptr;
  win::check(CreatePipe(&read_end, &write_end, &inherited, 0), "make", "a pipe");
  const win::Handle closed_at_once(write_end);
  return win::Handle(read_end);
}

// Windows opens the program with our rights, so it would start and then fail as if its files were missing.
bool needs_admin_to_read(const std::string& program) {
  const std::wstring path = win::extended_path(program);
  const win::Handle token = win::non_admin_thread_token();
  const win::Impersonation without_admin_rights(token.get());
  const win::Handle file = win::own(
      CreateFileW(path.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_EXISTING, 0, nullptr));
  return !file && GetLastError() == ERROR_ACCESS_DENIED;
}

// Null if our own token will do. It goes by the token's groups, so UAC being off changes nothing.
win::Handle token_for(const Program& program) {
  if (program.keeps_admin_rights) return nullptr;
  const auto refusal = [&](const Message& reason) {
    return Failure(Exit::denied, tr("{program} was not started, because nvpe never runs an environment's code with "
                                    "admin rights, and {reason}. Run this command as a standard user",
                                    {{"program", program.path}, {"reason", reason}}));
  };
  if (win::own_sid() == Sid::system()) throw refusal(tr("the SYSTEM account cannot give them up"));
  if (!win::own_caller().is_admin) return nullptr;
  try {
    if (needs_admin_to_read(program.path)) throw refusal(tr("only admins can read that program"));
    return win::non_admin_token();
  } catch (const IoError& error) {
    throw refusal(tr("they could not be dropped ({cause})", {{"cause", error.what()}}));
  }
}

win::ChildStart start_of(const Program& program) {
  win::ChildStart start{.program = program.path,
                        .command_line = win::wide(command_line_of(program.path, program.arguments)),
                        .variables = block_with(program.variables),
                        .folder = program.folder,
                        .flags = CREATE_NO_WINDOW};
  // It gets no handle but its pipes. One to an elevated console would let it type commands there.
  start.inherited.emplace();
  if (!win::is_batch_file(program.path)) return start;
  // conda is often a batch file. cmd takes quoted words as they are, except for a percent sign.
  if (start.command_line.find(L'%') != std::wstring::npos)
    throw IoError(Fault::other, "start", program.path, tr("cmd would read the % in its arguments as a variable"));
  start.program = win::system_folder() + "\\cmd.exe";
  start.command_line = L'"' + win::wide(start.program) + LR"(" /d /v:off /s /c ")" + start.command_line + L'"';
  return start;
}

}  // namespace

EndedProgram SystemRunner::run(const Program& program, const TakeOutput& take_output, const TakeOutput& take_errors) {
  const win::Handle token = token_for(program);
  std::mutex taking;
  const Time deadline = Clock::now() + program.time_limit;
  const auto relay_to = [&](const TakeOutput& take) {
    return [&](std::string_view piece) {
      const std::scoped_lock lock(taking);
      take(piece);
      return true;
    };
  };
  const auto must_end = [&] {
    const std::scoped_lock lock(taking);
    return program.must_end && program.must_end();
  };
  win::Interruption interruption;
  // The pipes are opened here and inherited, so their ACLs do not concern the child.
  const win::Handle input = empty_input();
  const win::OutputPipe output(relay_to(take_output));
  std::optional<win::OutputPipe> errors;
  if (take_errors) errors.emplace(relay_to(take_errors));
  win::ChildStart start = start_of(program);
  start.streams = {input.get(), output.childs_end(), errors ? errors->childs_end() : output.childs_end()};
  start.token = token.get();

  win::ChildJob job(std::move(start), win::ChildJob::Bound::all);
  EndedProgram ended;
  std::optional<std::uint32_t> code;
  while (ended.how == EndedProgram::How::by_itself && !(code = job.wait(std::chrono::milliseconds(100)))) {
    if (Clock::now() > deadline || must_end()) ended.how = EndedProgram::How::out_of_time;
    if (interruption.has_happened()) ended.how = EndedProgram::How::interrupted;
  }
  job.stop_all();
  ended.exit_code = code.value_or(1);
  return ended;
}

std::optional<std::string> SystemRunner::find_program(const std::string& name) {
  return win::find_program(name, win::Lookup::on_path);
}

void forget_interruption() { win::Interruption().take(); }

// What an elevated process creates belongs to Administrators, so inherited rights might leave its children out.
void create_private_folder(const std::string& path) {
  win::Descriptor descriptor(formatted("D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;FA;;;{})", win::own_sid().text()));
  const std::wstring name = win::extended_path(path);
  win::check(CreateDirectoryW(name.c_str(), descriptor.attributes()), "create", path);
}

}  // namespace nvpe::platform
