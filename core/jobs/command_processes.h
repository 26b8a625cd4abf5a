// The processes of a command under `nvpectl run`: which of them are workers, and which to stop at its end.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace nvpe {

using ProcessId = std::uint32_t;

struct EndedPython {
  ProcessId id = 0;
  std::string program;
  std::uint32_t exit_code = 0;
};

struct EndedCommand {
  std::uint32_t exit_code = 0;
  bool is_batch_file = false;
  std::vector<EndedPython> pythons{};  // the last few that ended by themselves, in that order
  unsigned most_workers = 0;
  unsigned stopped_pythons = 0;
  bool has_closed_streams_in_use = false;  // they could not be kept open for a program that still runs
  std::uint64_t peak_commit = 0;           // zero if unknown
  std::string last_output{};               // a bounded tail; if the two streams are separate, standard error comes last
  std::string typed{};                     // the command line, as the user typed it
};

// A venv's python.exe, which only starts its base Python and waits for it.
bool is_venv_launcher(std::string_view python);

class CommandProcesses {
 public:
  // The command itself comes first, and a parent before its children.
  void add(ProcessId id, ProcessId parent, std::string program);
  void mark_ended(ProcessId id, std::uint32_t exit_code);
  // Windows may reuse the id of a process that has ended.
  void forget(ProcessId id) { processes_.erase(id); }

  // It must not outlive a command that is interrupted.
  bool is_worker(ProcessId id) const;
  // None after a success, since whatever still runs then was left running on purpose.
  std::vector<ProcessId> workers_to_stop(std::uint32_t exit_code, bool is_batch_file) const;
  // Without venv launchers, so that each Python counts once.
  unsigned count_pythons(const std::vector<ProcessId>& ids) const;

  const std::vector<EndedPython>& ended_pythons() const { return ended_; }
  unsigned most_workers() const { return most_pythons_ > 0 ? most_pythons_ - 1 : 0; }

 private:
  // A Python that no other Python started, with all of its descendants.
  struct Family {
    unsigned number = 0;  // zero for a process outside any family
    bool is_separate_app = false;
  };

  struct Process {
    std::string program;
    Family family;
    bool is_python = false;
    bool heads_family = false;
    bool is_worker = false;
    bool has_ended = false;
  };

  std::string command_;
  std::map<ProcessId, Process> processes_;
  std::vector<EndedPython> ended_;
  unsigned families_ = 0;
  unsigned failed_family_ = 0;  // that of the last head to end, if it failed
  unsigned most_pythons_ = 0;
};

}  // namespace nvpe
