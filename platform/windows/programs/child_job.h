// A child and all that it starts, in a job object.
#pragma once

#include "platform/windows/api.h"

#include <chrono>
#include <map>
#include <optional>
#include <vector>

#include "core/base/time.h"
#include "core/jobs/command_processes.h"
#include "platform/windows/programs/child_process.h"

namespace nvpe::win {

class ChildJob {
 public:
  // Which processes end with this object, and with this process if it is killed.
  enum class Bound { all, workers };

  ChildJob(ChildStart start, Bound bound);

  // The child's exit code, once it has ended. Returns earlier after any message from the job.
  std::optional<std::uint32_t> wait(std::chrono::milliseconds timeout);
  // As they are now.
  const CommandProcesses& processes();
  bool has_running_processes() const;
  std::uint64_t peak_commit() const;

  // These two return when the processes are gone, and their files are free.
  void stop(const std::vector<ProcessId>& ids, std::uint32_t exit_code);
  void stop_all();
  // Lets the workers that still run outlive this object.
  void release_workers();

 private:
  struct Member {
    Handle process;  // it keeps the id from being reused
    bool is_identified = false;
    bool has_ended = false;
  };

  bool take_message(std::chrono::milliseconds timeout);
  void scan_process_list();
  void add_member(ProcessId id, bool must_be_in_job);
  bool identify_members();
  void mark_ended(ProcessId id);

  Handle port_;
  Handle job_;
  Handle workers_;  // within the job, if only they are bound
  Handle child_;
  std::map<ProcessId, Member> members_;
  CommandProcesses processes_;
  Time next_scan_ = Clock::now() + std::chrono::milliseconds(200);
};

}  // namespace nvpe::win
