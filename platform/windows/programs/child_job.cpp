#include "platform/windows/programs/child_job.h"

#include <algorithm>
#include <array>
#include <thread>
#include <utility>

#include "platform/processes.h"
#include "platform/windows/nt.h"

namespace nvpe::win {
namespace {

using std::chrono::milliseconds;

constexpr DWORD kLongestStopMs = 5000;

void set_limits(HANDLE job, DWORD limits) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION settings{};
  settings.BasicLimitInformation.LimitFlags = limits;
  check(job != nullptr && SetInformationJobObject(job, JobObjectExtendedLimitInformation, &settings, sizeof settings),
        "make", "a job");
}

Handle make_job(DWORD limits) {
  Handle job(CreateJobObjectW(nullptr, nullptr));
  set_limits(job.get(), limits);
  return job;
}

std::string program_of(HANDLE process) {
  std::wstring path(32'768, L'\0');
  auto length = static_cast<DWORD>(path.size());
  return QueryFullProcessImageNameW(process, 0, path.data(), &length) ? narrow(path.substr(0, length)) : "";
}

ProcessId parent_id_of(HANDLE process) {
  // PROCESS_BASIC_INFORMATION, whose last field the SDK's header calls reserved.
  std::array<ULONG_PTR, 6> information{};
  NtQueryInformationProcess(process, ProcessBasicInformation, information.data(), sizeof information, nullptr);
  return static_cast<ProcessId>(information.back());
}

std::int64_t start_time_of(HANDLE process) {
  std::array<FILETIME, 4> times{};
  GetProcessTimes(process, times.data(), &times[1], &times[2], &times[3]);
  return std::int64_t{times[0].dwHighDateTime} << 32 | times[0].dwLowDateTime;
}

std::optional<std::uint32_t> exit_code_of(HANDLE process, DWORD timeout) {
  DWORD code = 0;
  if (WaitForSingleObject(process, timeout) != WAIT_OBJECT_0 || !GetExitCodeProcess(process, &code))
    return std::nullopt;
  return code;
}

}  // namespace

// No process can leave a job. So one job sees them all and ends none, and each worker is put into a second one as it
// starts. That one ends with its handle, and does not take in what a worker opens, such as a browser.
ChildJob::ChildJob(ChildStart start, Bound bound)
    : port_(CreateIoCompletionPort(INVALID_HANDLE_VALUE, nullptr, 0, 1)),
      job_(make_job(bound == Bound::all
                        ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
                        : JOB_OBJECT_LIMIT_BREAKAWAY_OK)),
      workers_(bound == Bound::all
                   ? nullptr
                   : make_job(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK)) {
  JOBOBJECT_ASSOCIATE_COMPLETION_PORT port{nullptr, port_.get()};
  check(port_ && SetInformationJobObject(job_.get(), JobObjectAssociateCompletionPortInformation, &port, sizeof port),
        "watch", "a job");
  start.flags |= CREATE_SUSPENDED;
  ChildProcess child = start_child(start, job_.get());
  child_ = std::move(child.process);
  const ProcessId id = GetProcessId(child_.get());
  processes_.add(id, 0, start.program);
  add_member(id, false);
  ResumeThread(child.thread.get());
}

std::optional<std::uint32_t> ChildJob::wait(milliseconds timeout) {
  const bool had_message = take_message(identify_members() ? timeout : milliseconds(5));
  if (Clock::now() >= next_scan_) scan_process_list();
  // The message about an exit can come just before the process is signalled, and Windows does not promise any message.
  const std::optional<std::uint32_t> code = exit_code_of(child_.get(), had_message ? 1 : 0);
  while (code && take_message(milliseconds(0))) {
  }
  return code;
}

const CommandProcesses& ChildJob::processes() {
  scan_process_list();
  for (int attempts = 200; !identify_members() && attempts > 0; --attempts) take_message(milliseconds(5));
  return processes_;
}

bool ChildJob::has_running_processes() const {
  return std::ranges::any_of(members_, [](const auto& entry) { return !exit_code_of(entry.second.process.get(), 0); });
}

std::uint64_t ChildJob::peak_commit() const {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION use{};
  QueryInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &use, sizeof use, nullptr);
  return use.PeakJobMemoryUsed;
}

void ChildJob::stop(const std::vector<ProcessId>& ids, std::uint32_t exit_code) {
  std::vector<HANDLE> stopped;
  for (const auto& [id, member] : members_) {
    if (std::ranges::find(ids, id) != ids.end()) stopped.push_back(member.process.get());
  }
  for (HANDLE process : stopped) TerminateProcess(process, exit_code);
  for (HANDLE process : stopped) WaitForSingleObject(process, kLongestStopMs);
}

void ChildJob::stop_all() {
  scan_process_list();
  TerminateJobObject(job_.get(), 1);
  std::vector<ProcessId> ids;  // some may not have been able to join the job
  ids.reserve(members_.size());
  for (const auto& entry : members_) ids.push_back(entry.first);
  stop(ids, 1);
  for (DWORD waited = 0; waited < kLongestStopMs; waited += 10) {
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts{};
    QueryInformationJobObject(job_.get(), JobObjectBasicAccountingInformation, &counts, sizeof counts, nullptr);
    if (counts.ActiveProcesses == 0) return;
    std::this_thread::sleep_for(milliseconds(10));
  }
}

void ChildJob::release_workers() { set_limits(workers_.get(), JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK); }

bool ChildJob::take_message(milliseconds timeout) {
  DWORD message = 0;
  ULONG_PTR key = 0;
  OVERLAPPED* value = nullptr;
  if (!GetQueuedCompletionStatus(port_.get(), &message, &key, &value, static_cast<DWORD>(timeout.count())))
    return false;
  const auto id = static_cast<ProcessId>(reinterpret_cast<ULONG_PTR>(value));
  if (message == JOB_OBJECT_MSG_NEW_PROCESS) add_member(id, true);
  if (message == JOB_OBJECT_MSG_EXIT_PROCESS || message == JOB_OBJECT_MSG_ABNORMAL_EXIT_PROCESS) mark_ended(id);
  return true;
}

// A process can be outside the job, if its parent asked for that or it is the Store's Python. It is found by its
// parent.
void ChildJob::scan_process_list() {
  std::vector<RunningProcess> running = platform::list_processes();
  std::ranges::sort(running, {}, &RunningProcess::started);
  for (const RunningProcess& process : running) {
    const auto parent = members_.find(process.parent);
    if (parent != members_.end() && process.started >= start_time_of(parent->second.process.get()))
      add_member(process.id, false);
  }
  // Those that had ended before the list was taken can have no child that is still unknown.
  std::erase_if(members_, [&](const auto& entry) {
    if (entry.second.has_ended) processes_.forget(entry.first);
    return entry.second.has_ended;
  });
  for (const auto& [id, member] : members_) {
    if (exit_code_of(member.process.get(), 0)) mark_ended(id);
  }
  next_scan_ = Clock::now() + milliseconds(500);
}

void ChildJob::add_member(ProcessId id, bool must_be_in_job) {
  if (members_.contains(id)) return;
  Handle process(
      OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_SET_QUOTA | PROCESS_TERMINATE | SYNCHRONIZE, FALSE, id));
  // By now the id may have been reused.
  BOOL is_in_job = FALSE;
  if (!process || (must_be_in_job && !(IsProcessInJob(process.get(), job_.get(), &is_in_job) && is_in_job))) return;
  identify_members();  // its parent first
  members_[id].process = std::move(process);
  identify_members();
}

// False if a program is still unknown. Wine reports it only once it is loaded.
bool ChildJob::identify_members() {
  bool are_all_known = true;
  for (auto& [id, member] : members_) {
    if (member.is_identified || member.has_ended) continue;
    HANDLE process = member.process.get();
    if (id != GetProcessId(child_.get())) {
      std::string program = program_of(process);
      are_all_known = are_all_known && !program.empty();
      if (program.empty()) continue;
      processes_.add(id, parent_id_of(process), std::move(program));
    }
    member.is_identified = true;
    if (!workers_ || processes_.is_worker(id)) AssignProcessToJobObject((workers_ ? workers_ : job_).get(), process);
  }
  return are_all_known;
}

void ChildJob::mark_ended(ProcessId id) {
  const auto found = members_.find(id);
  if (found == members_.end() || std::exchange(found->second.has_ended, true)) return;
  processes_.mark_ended(id, exit_code_of(found->second.process.get(), 1000).value_or(0));
}

}  // namespace nvpe::win
