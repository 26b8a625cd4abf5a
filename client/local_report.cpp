#include "client/local_report.h"

#include <algorithm>

#include "client/ask.h"
#include "client/event_logs.h"
#include "client/feedback.h"
#include "client/files/editor.h"
#include "client/files/file_search.h"
#include "client/files/local_disk.h"
#include "client/files/typed_path.h"
#include "core/base/json.h"
#include "core/base/links.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "platform/files.h"
#include "platform/installed.h"
#include "platform/machine.h"
#include "protocol/json.h"
#include "python/installed/lookup.h"
#include "report/environment_search.h"
#include "report/gather.h"
#include "report/merge.h"
#include "report/service_status.h"

namespace nvpe {
namespace {

constexpr auto kLongestExamination = std::chrono::minutes(2);

class LocalSource final : public ReportSource {
 public:
  explicit LocalSource(const ReportRequest& request)
      : request_(request), editor_(request.data_dir), deadline_(Clock::now() + request.time_limit) {}

  Disk& disk() override { return editor_.disk(); }
  DiskProvider& owners() override { return editor_.disks(); }
  Outcome inspect(const std::string& library) override { return editor_.inspect(library); }
  bool is_out_of_time() override { return Clock::now() > deadline_; }
  void show_progress(const Message& text) override { progress_.show(text); }

  std::string machine_variable(const std::string& name) override {
    const auto [known, is_new] = variables_.try_emplace(folded(name));
    if (is_new) known->second = platform::machine_variable(name);
    if (is_new && known->first == "path") known->second = without_links(known->second);
    return known->second;
  }

  std::vector<std::string> read_confined(const std::function<void(Disk&)>& read,
                                         const IsReported& is_reported) override {
    const InLanguage of_reasons(request_.language_of_reasons);
    LocalDisk confined(tops_, Links::refuse, std::min(deadline_, Clock::now() + kLongestExamination));
    read(confined);
    std::vector<std::string> paths;
    for (const std::string& path : confined.not_followed()) {
      const bool is_windows_path_on_linux = !platform::kHasService && !path.starts_with('/') && !path.starts_with('\\');
      if (is_windows_path_on_linux || named_files_.contains(path)) continue;
      if (!is_confined_to(tops_, path) || may_hide_libraries(path, is_reported)) paths.push_back(path);
    }
    return paths;
  }

  void search_paths(ReportInventory& inventory, Report& report) {
    FileSearch search(
        disk(), [&](const std::string& path, bool) { return inspect(path); }, FileSearch::Scratch::skipped, deadline_);
    const InLanguage of_reasons(request_.language_of_reasons);
    for (const std::string& typed : request_.paths) {
      for (const std::string& path : search.add_path(typed)) {
        const std::vector<Environment> found = environments_around(disk(), path, [&] { return is_out_of_time(); });
        tops_.push_back(found.front().path);
        for (const Environment& environment : found) inventory.environments.push_back({environment});
      }
    }
    constexpr std::size_t kMostProblems = 50;
    for (const FileResult& file : search.take_results()) {
      inventory.files.push_back(file);
      if (!file.named_by_user || file.outcome.state != State::failed) continue;
      named_files_.insert(file.path);
      if (report.problems.size() < kMostProblems)
        report.problems.push_back(tr("Not checked: {reason}.", {{"reason", tr_if_known(file.outcome.explanation)}}));
    }
    if (is_out_of_time()) {
      report.problems.push_back(
          tr("The time limit was reached while searching {paths}, so files are missing.", {{"paths", report.subject}}));
    }
    add_all(report.problems, editor_.ledger_problems());
  }

  // Once for the machine, because every shared environment has the same PATH.
  HealthProblems path_warnings() const {
    if (remote_folders_.empty()) return {};
    return {
        {.id = std::string(enum_name(HealthId::not_checked)),
         .summary =
             tr("The machine's PATH has folders that are not on its own disks. DLLs there count as missing.").english(),
         .detail = some_of(remote_folders_).english(),
         .is_error = false}};
  }

 private:
  // Java's and Node's installers put links on PATH, which a report would otherwise list as not checked.
  std::string without_links(const std::string& path) {
    MachineFacts machine;
    machine.variable = [&](const std::string&) { return path; };
    std::vector<std::string> folders;
    for (const std::string& folder : search_path(machine, "PATH")) {
      try {
        if (const std::optional<std::string> real = followed_within(disk(), tops_, folder)) {
          folders.push_back(*real);
        } else if (folder.starts_with(R"(\\)") || folder.find(':') == 1) {
          remote_folders_.push_back(folder);
        }
      } catch (const IoError&) {
        folders.push_back(folder);  // it is reported if a search gets that far
      }
    }
    return joined(folders, ";");
  }

  const ReportRequest& request_;
  std::map<std::string, std::string> variables_;
  std::vector<std::string> remote_folders_;  // of the machine's PATH
  Editor editor_;
  Time deadline_;
  std::vector<std::string> tops_ = local_tops();
  PathSet named_files_;  // the report already names these as not checked
  Progress progress_;
};

void require_on_disk(const std::string& typed) {
  std::string path = typed_path(typed);
  while (has_wildcard(path) && !is_on_disk(path)) path = parent_of(path);
  if (!is_on_disk(path)) throw Failure(Exit::bad_usage, tr("{path} does not exist", {{"path", typed_path(typed)}}));
}

std::optional<Status> status_of_service(bool is_required) {
  try {
    return parse_status(ask({Command::status}));
  } catch (const Failure&) {
    if (is_required) throw;
    return std::nullopt;
  }
}

void add_service_inventory(const Status& status, ReportInventory& inventory, Report& report) {
  report.problems = service_problems(status);
  if (status.paused) report.problems.push_back(tr("The service is paused."));
  if (status.scanning)
    report.problems.push_back(tr("The service was still scanning, so this report may be incomplete."));
  if (!status.not_restored.empty()) {
    report.problems.push_back(
        tr("Some files may still be patched, although the mode is restore. nvpectl status lists them."));
  }
  inventory.environments = status.environments;
  inventory.files = parse_file_list(ask({Command::list})).files;
}

// From the caller's own history, and as much of the service's as the caller may see.
void add_first_patch(MachinePast& past, const std::string& data_dir) {
  const std::string folder = data_dir.empty() ? platform::data_folders().front() : typed_path(data_dir);
  const auto disk = platform::open_disk(Links::follow);
  past.add_history([&](std::uint64_t start) { return read_history(*disk, folder, start); });
  past.add_history([](std::uint64_t start) { return parse_history(ask({Command::history, start})); });
}

}  // namespace

Report make_report(const ReportRequest& request, const std::function<void()>& before_reading) {
  std::ranges::for_each(request.paths, require_on_disk);
  LocalSource source(request);
  const MachineFacts machine = platform::read_machine_and_shell();
  std::vector<std::string> paths;
  std::ranges::transform(request.paths, std::back_inserter(paths), typed_path);
  Report report{.host = platform::host_name(),
                .time = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()),
                .subject = paths.empty() ? platform::host_name() : joined(paths, ", "),
                .gpus = machine.driver.gpus,
                .machine = {.driver = machine.driver.version, .windows_build = platform::windows_build()}};
  report.machine.driver_cuda = machine.driver.cuda.series();
  if (machine.commit) report.machine.set_memory(*machine.commit);
  ReportInventory inventory{.is_from_given_paths = !paths.empty()};
  if (const std::optional<Status> status = status_of_service(paths.empty())) {
    report.machine.mode = status->mode;
    for (const RootStatus& root : status->roots) inventory.roots.push_back(root.root.path);
    if (paths.empty()) add_service_inventory(*status, inventory, report);
  }
  for (FileStatus& file : inventory.files) {
    const InLanguage of_reasons(request.language_of_reasons);
    translate_explanation(file.outcome);
  }
  if (request.gpu) report.gpus = {*request.gpu};
  add_first_patch(report.past, request.data_dir);
  const EventLogs logs = read_event_logs();
  MachineState state = platform::read_machine_state();

  before_reading();
  report.machine.driver_reset_days = recent_days_with(Trouble::driver_reset, logs, report.time);
  state.driver_reset_days = report.machine.driver_reset_days.value_or(0);
  state.answering_gpus = machine.driver.gpus.size();
  report.faults = machine_problems(state);
  report.past.weeks = trouble_by_week(logs, report.time);
  if (!paths.empty()) source.search_paths(inventory, report);
  gather_environments(report, inventory, machine, source);
  report.warnings = source.path_warnings();
  return report;
}

Fleet read_saved_reports(const std::vector<std::string>& typed_paths, const std::optional<Gpu>& gpu) {
  const auto disk = platform::open_disk(Links::follow);
  std::vector<std::string> paths;
  for (const std::string& typed : typed_paths) {
    const std::vector<std::string> matches = paths_matching(*disk, typed_path(typed));
    if (matches.empty()) throw Failure(Exit::bad_usage, tr("{path} does not exist", {{"path", typed_path(typed)}}));
    add_all(paths, matches);
  }
  Fleet fleet =
      merge_reports(*disk, paths, gpu, std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
  for (const auto& [file, reason] : fleet.skipped)
    warn(tr("skipped {file}: {reason}.", {{"file", file}, {"reason", reason}}));
  for (const auto& [file, reason] : fleet.superseded)
    warn(tr("{file} is not counted: {reason}.", {{"file", file}, {"reason", reason}}));
  return fleet;
}

void require_reports(const Fleet& fleet) {
  if (!fleet.machines.empty()) return;
  throw Failure(Exit::bad_usage, tr("there are no reports to merge. On each machine, set report_to or save the output "
                                    "of: nvpectl report --json"));
}

}  // namespace nvpe
