#include "platform/windows/api.h"

#include <userenv.h>

#include <thread>

#include "core/base/json.h"
#include "notify/rules/scheduler.h"
#include "notify/system_library.h"
#include "notify/watch.h"
#include "platform/installed.h"
#include "platform/processes.h"
#include "platform/windows/siblings.h"
#include "platform/windows/token.h"
#include "protocol/json.h"

namespace nvpe::win {
namespace {

constexpr DWORD kLongestCheckMs = 10 * 60 * 1000;

std::optional<RecentInstalls> ask_service() {
  try {
    return parse_installs(parse_json(platform::call_service(request_line({Command::installs}))));
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

// How far the page file can grow takes longer to find out, and matters only near the present limit.
std::optional<Commit> read_commit_cheaply() {
  MEMORYSTATUSEX memory{};
  memory.dwLength = sizeof memory;
  if (!GlobalMemoryStatusEx(&memory)) return std::nullopt;
  const Commit commit{.limit = memory.ullTotalPageFile, .in_use = memory.ullTotalPageFile - memory.ullAvailPageFile};
  try {
    return notify::has_reached(notify::kRecoveredCommitPercent, commit) ? platform::read_commit() : commit;
  } catch (const IoError&) {
    return std::nullopt;
  }
}

// With the variables that a new prompt would have. Ours are those of the logon, and a CUDA toolkit may have come since.
Handle start_ctl_hidden(const std::vector<std::string>& arguments) {
  const SystemLibrary userenv("userenv.dll");
  HANDLE opened = nullptr;
  check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY | TOKEN_DUPLICATE | TOKEN_IMPERSONATE, &opened), "open",
        "our token");
  const Handle token(opened);
  const auto destroy = NVPE_FUNCTION_IN(userenv, DestroyEnvironmentBlock);
  void* block = nullptr;
  check(NVPE_FUNCTION_IN(userenv, CreateEnvironmentBlock)(&block, token.get(), FALSE), "read", "the user's variables");
  const std::unique_ptr<void, decltype(destroy)> variables(block, destroy);
  return start_sibling(kCtlName, arguments, DETACHED_PROCESS, variables.get());
}

// A check that crashes or hangs counts as done, so that one environment cannot keep the machine busy.
notify::CheckOutcome run_check(const std::vector<std::string>& arguments) {
  try {
    const Handle process = start_ctl_hidden(arguments);
    if (WaitForSingleObject(process.get(), kLongestCheckMs) != WAIT_OBJECT_0) TerminateProcess(process.get(), 1);
    DWORD code = 0;
    GetExitCodeProcess(process.get(), &code);
    const auto outcome = static_cast<notify::CheckOutcome>(code);
    const bool is_unfinished = outcome == notify::CheckOutcome::retry || outcome == notify::CheckOutcome::user_is_away;
    return is_unfinished ? outcome : notify::CheckOutcome::done;
  } catch (const IoError&) {
    return notify::CheckOutcome::retry;
  }
}

notify::CheckOutcome check_environment(const notify::EnvironmentCheck& check) {
  std::vector<std::string> arguments{"notices", "--check-env", check.environment};
  if (check.was_postponed) arguments.emplace_back("--postponed");
  return run_check(arguments);
}

}  // namespace

void watch_this_session() {
  const std::wstring name = wide("Local\\nvpenotify-" + own_sid().text());
  const Handle only_one(CreateMutexW(nullptr, FALSE, name.c_str()));
  if (GetLastError() == ERROR_ALREADY_EXISTS) return;
  // A working folder cannot be removed.
  SetCurrentDirectoryW(wide(system_folder()).c_str());
  notify::CheckScheduler scheduler({.now = Clock::now,
                                    .ask_service = ask_service,
                                    .read_commit = read_commit_cheaply,
                                    .check_environment = check_environment,
                                    .check_memory = [] { return run_check({"notices", "--check-memory"}); }});
  for (;;) std::this_thread::sleep_until(scheduler.step());
}

}  // namespace nvpe::win
