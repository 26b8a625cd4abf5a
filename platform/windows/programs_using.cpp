#include "platform/windows/programs_using.h"

#include <algorithm>
#include <array>

#include "platform/processes.h"
#include "platform/windows/nt.h"
#include "platform/windows/token.h"

namespace nvpe::win {

// Restart Manager gives the same answer, but takes a path and would open it with SYSTEM's full rights.
// The documentation reserves this class for the system, so a failure only means that no name is shown.
std::vector<RunningJob> jobs_using(HANDLE file) {
  const Impersonation as_ourselves(nullptr);  // a restricted token may not learn of other users' processes
  constexpr auto kProcessIdsUsingFile = static_cast<FILE_INFORMATION_CLASS>(47);
  struct {
    ULONG count;
    std::array<ULONG_PTR, 256> ids;
  } users{};
  IO_STATUS_BLOCK io{};
  if (NtQueryInformationFile(file, &io, &users, sizeof users, kProcessIdsUsingFile) != 0) return {};
  const auto ids = std::span(users.ids).first(std::min<std::size_t>(users.count, users.ids.size()));
  if (std::ranges::all_of(ids, [](ULONG_PTR id) { return id == GetCurrentProcessId(); })) return {};
  const auto has_file = [&](const RunningProcess& process) {
    return process.id != GetCurrentProcessId() && std::ranges::find(ids, process.id) != ids.end();
  };
  std::vector<RunningJob> jobs = jobs_of(platform::list_processes());
  std::erase_if(jobs, [&](const RunningJob& job) { return std::ranges::none_of(job.processes, has_file); });
  return jobs;
}

std::vector<std::string> programs_using(HANDLE file) {
  std::vector<std::string> programs;
  for (const RunningJob& job : jobs_using(file)) programs.push_back(job.title());
  return programs;
}

}  // namespace nvpe::win
