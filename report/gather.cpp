#include "report/gather.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "python/installed/lookup.h"
#include "python/project/setup_marks.h"
#include "report/service_status.h"

namespace nvpe {
namespace {

constexpr std::size_t kMostMessages = 50;

// The environments belong to other users, so the caller's shell and free memory are irrelevant.
MachineFacts without_shell(MachineFacts machine) {
  machine.is_users_shell = false;
  machine.variable = [](const std::string&) { return std::string(); };
  machine.working_folder.clear();
  machine.commit.reset();
  machine.cards.clear();  // a dead driver is reported once, for the machine
  return machine;
}

// A shared environment must work for a user who has set nothing up.
MachineFacts with_machines_path(MachineFacts machine, ReportSource& source) {
  machine.has_machines_path = machine.is_windows;
  machine.variable = [&source](const std::string& name) { return source.machine_variable(name); };
  return machine;
}

// Libraries that support the same GPUs are saved once.
std::vector<CodeInUse> code_in_use(Disk& disk, const ExaminedEnvironment& examined) {
  constexpr std::size_t kMostLibraries = 50;
  std::vector<CodeInUse> found;
  for (const Library& library : examined.libraries) {
    if (!library.is_in_use || found.size() == kMostLibraries) continue;
    Outcome outcome = library.outcome;
    if (is_cudnn_or_cublas(name_of(library.path))) add_gpu_code(disk, library.path, outcome);
    GpuCode code = deciding_code(outcome.as_gpu_library(library.path));
    if (code.containers.size() == 1) code.containers.begin()->second = 1;
    const auto is_alike = [&](const CodeInUse& other) { return other.code.containers == code.containers; };
    if (!code.containers.empty() && std::ranges::none_of(found, is_alike))
      found.push_back({std::string(name_of(library.path)), std::move(code)});
  }
  return found;
}

class EnvironmentGatherer {
 public:
  EnvironmentGatherer(Report& report, const ReportInventory& inventory, const MachineFacts& machine,
                      ReportSource& source)
      : report_(report),
        inventory_(inventory),
        machine_(without_shell(machine)),
        machine_for_shared_(with_machines_path(machine_, source)),
        source_(source) {}

  void gather() {
    for (const EnvironmentSummary& known : inventory_.environments) {
      environments_[known.environment.path] = {{known.environment, known.owner, known.torch},
                                               ownership_of(known.environment.path)};
    }
    for (const FileStatus& file : inventory_.files) {
      if (file.outcome.state != State::no_fatbin) add_file(environment_for(file.path), file);
    }
    std::vector<ReportedEnvironment*> queue;
    for (auto& [key, entry] : environments_) queue.push_back(&entry);
    // Users' environments must not use up the time limit before the shared ones have been checked.
    std::ranges::stable_partition(queue, [](const auto* entry) { return entry->ownership.affects_verdict(); });
    for (std::size_t i = 0; i < queue.size(); ++i) {
      source_.show_progress(
          tr("Checking environment {number} of {total}...", {{"number", i + 1}, {"total", queue.size()}}));
      check_and_add(*queue[i]);
    }
    std::ranges::stable_sort(report_.environments, std::greater{}, [](const ReportedEnvironment& entry) {
      return entry.summary.saved_bytes + entry.summary.writable_bytes;
    });
  }

 private:
  Ownership ownership_of(const std::string& path) {
    Ownership ownership{is_shared(path), inventory_.is_from_given_paths};
    if (ownership.is_shared && machine_.is_windows) ownership.writers = writers_of(source_.owners(), path);
    return ownership;
  }

  bool is_shared(const std::string& path) {
    if (std::ranges::any_of(machine_.profiles, [&](const Profile& one) { return is_within(path, one.path); }))
      return false;
    if (std::ranges::any_of(inventory_.roots, [&](const std::string& root) { return is_within(path, root); }))
      return true;
    try {
      return source_.owners().pin(path)->security().owner.is_admin();
    } catch (const IoError&) {
      return machine_.is_windows;  // an unknown owner must not hide an error
    }
  }

  ReportedEnvironment& environment_for(const std::string& path) {
    if (const auto found = find_at_or_above(environments_, path); found != environments_.end()) return found->second;
    const ReportedEnvironment elsewhere{{{std::string(kElsewhere)}}, {true, inventory_.is_from_given_paths}};
    return environments_.try_emplace(PathKey(), elsewhere).first->second;
  }

  void add_file(ReportedEnvironment& entry, const FileStatus& file) {
    const Outcome& outcome = file.outcome;
    if (outcome.reason == Reason::protected_link && report_.problems.size() < kMostMessages)
      report_.problems.push_back(explained_path(file));
    const bool is_unread = (outcome.state == State::pending || outcome.state == State::skipped) && !outcome.writable;
    if (is_unread && needs_attention(outcome) && entry.unchecked.size() < kMostMessages)
      entry.unchecked.push_back(explained_path(file));
    entry.summary.add(file.path, outcome, report_.gpus);
    if (outcome.writable && report_.leaves_alone(outcome)) entry.skipped_bytes += outcome.fatbin_bytes;
    entry.files.push_back(file);
  }

  // A cache's files count only in the environments that load them.
  bool is_reported(const std::string& path) const {
    const auto found = find_at_or_above(environments_, path);
    return found != environments_.end() && found->second.summary.environment.kind != EnvironmentKind::cache;
  }

  // A user may be able to create the marker, so it must not hide a shared environment in silence.
  void add_unfinished(ReportedEnvironment& entry) {
    if (!entry.ownership.affects_verdict()) return;
    entry.unchecked.insert(
        entry.unchecked.begin(),
        tr("The environment is marked as unfinished by the file .nvpe-unfinished. Run nvpectl setup for it again."));
    report_.environments.push_back(entry);
  }

  void check_and_add(ReportedEnvironment& entry) {
    const std::string& path = entry.summary.environment.path;
    if (path != kElsewhere && source_.is_out_of_time()) {
      entry.unchecked.push_back(tr("The time limit was reached before it was checked."));
    } else if (path != kElsewhere) {
      if (is_gone(source_.disk(), path)) return;  // the service has not noticed yet
      if (is_unfinished(source_.disk(), path)) return add_unfinished(entry);
      const std::vector<std::string> not_followed = source_.read_confined(
          [&](Disk& disk) { check(disk, entry); }, [&](const std::string& target) { return is_reported(target); });
      if (!not_followed.empty()) {
        entry.unchecked.push_back(
            tr("These paths were not checked, because they are links or are on another machine: {paths}. nvpectl "
               "doctor can check the environment.",
               {{"paths", some_of(not_followed)}}));
      }
    }
    const bool has_error = std::ranges::count(entry.diagnosis.findings, Severity::error, &Finding::severity) > 0;
    if (!entry.files.empty() || !entry.frameworks.empty() || !entry.unchecked.empty() || has_error)
      report_.environments.push_back(entry);
  }

  void check(Disk& disk, ReportedEnvironment& entry) {
    const Environment& environment = entry.summary.environment;
    if (environment.kind == EnvironmentKind::cache || environment.kind == EnvironmentKind::toolkit) return;
    const MachineFacts& machine = entry.ownership.is_shared ? machine_for_shared_ : machine_;
    const bool is_checked_anyway = entry.ownership.affects_verdict() && takes_packages(environment.kind);
    try {
      if (!is_checked_anyway && entry.files.empty() && frameworks_in(disk, machine, environment).empty()) return;
      const ExaminedEnvironment examined(
          disk, [&](const std::string& path) { return source_.inspect(path); }, machine, environment.path);
      for (const Library& library : examined.libraries) {
        // A .pth file can lead to a framework that is in no environment.
        if (library.has_gpu_code() && !is_within(library.path, environment.path) && !is_reported(library.path))
          add_file(entry, {library.path, library.outcome});
        if (!library.is_in_use) entry.unused_libraries.insert(library.path);
      }
      entry.python = examined.python.version;
      entry.frameworks = builds_of(examined.frameworks);
      if (const Framework* torch = examined.torch()) entry.summary.torch = {torch->version, torch->cuda};
      entry.diagnosis = diagnose({disk, machine, examined, report_.gpus});
      entry.code = code_in_use(disk, examined);
      add_all(entry.unchecked, entry.diagnosis.verdict().unchecked);
    } catch (const std::exception& error) {
      // One bad environment must not cost the whole report.
      entry.unchecked.push_back(tr("It could not be checked: {reason}.", {{"reason", tr_if_known(error.what())}}));
    }
  }

  Report& report_;
  const ReportInventory& inventory_;
  const MachineFacts machine_;
  const MachineFacts machine_for_shared_;
  ReportSource& source_;
  PathMap<ReportedEnvironment> environments_;
};

}  // namespace

void gather_environments(Report& report, const ReportInventory& inventory, const MachineFacts& machine,
                         ReportSource& source) {
  EnvironmentGatherer(report, inventory, machine, source).gather();
}

}  // namespace nvpe
