// What the service answers. protocol/json.h spells these as JSON, at the pipe and for --json.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/scope.h"
#include "core/base/enum_names.h"
#include "core/env/environment.h"
#include "core/machine/health.h"
#include "core/patch/given_up_volumes.h"
#include "core/patch/outcome.h"
#include "protocol/events.h"

namespace nvpe {

struct FileStatus {
  std::string path;
  Outcome outcome;
};

class StateCounts {
 public:
  void add(State state, std::uint64_t count = 1) { counts_[state] += count; }
  std::uint64_t of(State state) const;

 private:
  std::map<State, std::uint64_t> counts_;
};

// The one place where an environment's files are summed up, for status, metrics and reports.
struct EnvironmentSummary {
  Environment environment;
  std::string owner{};  // the name of the profile that it is in
  TorchBuild torch{};
  StateCounts counts{};
  std::uint64_t saved_bytes = 0;  // commit for each process, like the next two
  std::uint64_t writable_bytes = 0;
  std::uint64_t patchable_bytes = 0;  // the part of `writable_bytes` that the patch would take away
  GpuVerdict gpu_verdict = GpuVerdict::not_judged;
  std::vector<FileStatus> largest_files{};
  bool is_shared = false;  // as far as the service knows

  void add(const std::string& path, const Outcome& outcome, const std::vector<Gpu>& gpus);
  void set_torch(const TorchBuild& build, const std::vector<Gpu>& gpus);
  bool lacks_gpu_code() const { return gpu_verdict == GpuVerdict::fails; }
};

struct RootStatus {
  Root root;
  std::optional<std::string> problem;
};

struct UnlistedStatus {
  std::string path;
  std::string cause;
};

// Since the service started.
struct Totals {
  std::uint64_t patched = 0;
  std::uint64_t restored = 0;
  std::uint64_t files_checked = 0;
  std::uint64_t scans = 0;  // full ones that have ended
  std::uint64_t overflows = 0;
};

struct Status {
  std::string version;
  Mode mode = Mode::audit;  // in force
  Mode configured_mode = Mode::audit;
  std::optional<std::string> audit_reason;  // why the two differ
  bool paused = false;
  bool scanning = false;
  bool discover = false;
  std::vector<std::string> problems;
  std::vector<std::string> warnings;  // unlike problems, these do not change the exit code
  std::vector<RootStatus> roots;
  std::vector<Gpu> gpus;
  Totals totals;
  StateCounts counts;
  std::vector<EnvironmentSummary> environments;
  std::vector<FileStatus> attention;         // the first few files that need it, with the admin's work first
  std::vector<UnlistedStatus> unlisted;      // the first few folders that could not be listed
  bool restore_finished = false;             // in restore mode, nothing more will be undone
  std::vector<FileStatus> not_restored;      // the first few that are or may be still patched
  std::vector<AbsentVolume> absent_volumes;  // that restoring waits for

  std::uint64_t unrecorded = 0;  // healthy files that were patched without a record

  std::uint64_t files_for_admin = 0;  // how many files need an admin
  HealthProblems health{};
  std::string health_checked{};  // when the daily task last finished

  // `problems`, and those of the roots.
  std::vector<std::string> all_problems() const;
  std::uint64_t patchable_bytes() const;
};

struct FileList {
  std::vector<FileStatus> files;
  std::uint64_t omitted = 0;  // files without GPU code, past a limit
};

struct EventRecord {
  std::uint64_t number = 0;
  std::string time;
  EventId id = EventId::started;
  std::string message;
  EventFields fields{};
};

// What the settings make of a path.
struct PathRules {
  Mode mode = Mode::audit;
  std::optional<Coverage> coverage;
  std::string rule_against;     // if there is no coverage
  Settings settings{};          // those that can protect one of the file's other names
  std::string source_folder{};  // of the editable install that the path is in
};

PathRules path_rules(const Scope& scope, const std::string& path);

struct Refusal {
  enum class Kind { bad_request, access_denied, bad_settings, failed };
  BOOST_DESCRIBE_NESTED_ENUM(Kind, bad_request, access_denied, bad_settings, failed)
  Kind kind = Kind::bad_request;
  std::string message;
};

}  // namespace nvpe
