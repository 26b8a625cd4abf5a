#include "cli/report/gather.h"

#include <algorithm>

#include "client/ask.h"
#include "client/files/editor.h"
#include "client/files/file_search.h"
#include "client/files/local_disk.h"
#include "client/files/typed_path.h"
#include "core/base/json.h"
#include "core/base/links.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "core/env/names.h"
#include "platform/machine.h"
#include "protocol/json.h"
#include "python/installed/lookup.h"

namespace nvpe::cli {
namespace {

constexpr auto kLongestExamination = std::chrono::minutes(2);
constexpr std::size_t kMostProblems = 50;

// These are not the caller's environments, so the caller's shell and free memory say nothing of them.
MachineFacts machine_without_shell() {
  MachineFacts machine = platform::read_machine_and_shell();
  machine.is_users_shell = false;
  machine.variable = [](const std::string&) { return std::string(); };
  machine.working_folder.clear();
  machine.commit.reset();
  return machine;
}

GpuCode code_that_counts(Disk& disk, Library library) {
  const bool is_sampled = is_cudnn_or_cublas(name_of(library.path));
  if (is_sampled) add_gpu_code(disk, library.path, library.outcome);
  return deciding_code(library.outcome.as_gpu_library(library.path));
}

// Of libraries that fit the same GPUs, one is enough.
std::vector<CodeInUse> code_in_use(Disk& disk, const ExaminedEnvironment& examined) {
  constexpr std::size_t kMostLibraries = 50;
  std::vector<CodeInUse> found;
  for (const Library& library : examined.libraries) {
    if (!library.is_in_use || found.size() == kMostLibraries) continue;
    GpuCode code = code_that_counts(disk, library);
    if (code.containers.size() == 1) code.containers.begin()->second = 1;
    const auto is_alike = [&](const CodeInUse& other) { return other.code.containers == code.containers; };
    if (!code.containers.empty() && std::ranges::none_of(found, is_alike))
      found.push_back({std::string(name_of(library.path)), std::move(code)});
  }
  return found;
}

bool lacks_gpu_code(const ReportedEnvironment& entry, const std::vector<Gpu>& gpus) {
  const auto fails = [&](const FileStatus& file) { return entry.verdict_on(file, gpus) == GpuVerdict::fails; };
  return entry.standing() == Standing::no_code || std::ranges::any_of(entry.files, fails);
}

class ReportGatherer {
 public:
  explicit ReportGatherer(const ReportOptions& options) : options_(options), editor_(options.data_dir) {}

  GatheredReport run(const std::function<void()>& before_parsing) {
    report_.host = platform::host_name();
    const auto now = std::chrono::system_clock::now();
    report_.time = iso_time(now);
    report_.machine = describe_this_machine(machine_.driver);
    FileResults files = options_.paths.empty() ? ask_the_service() : FileResults{};
    for (const std::string& typed : options_.paths) require_on_disk(typed);
    if (!options_.paths.empty()) report_.machine.mode = mode_of_service();
    report_.past.first_patch = first_recorded_patch(options_);
    const LogExtracts logs = read_event_logs();
    before_parsing();
    // The sheet has the files' reasons. With --json, all is English already.
    const InLanguage of_the_data(options_.csv.empty() ? language() : Language::english);
    report_.past.weeks = trouble_by_week(logs, std::chrono::floor<std::chrono::seconds>(now));
    if (!options_.paths.empty()) files = search_folders();
    if (options_.gpu) report_.gpus = {*options_.gpu};
    for (FileResult& file : files) {
      if (file.outcome.state != State::no_fatbin) add_file(environment_for(file.path), file);
    }
    examine_all();
    std::ranges::stable_sort(report_.environments, std::greater{}, [](const ReportedEnvironment& entry) {
      return entry.summary.saved_bytes + entry.summary.writable_bytes;
    });
    const bool has_misfit = std::ranges::any_of(
        report_.environments, [&](const ReportedEnvironment& entry) { return lacks_gpu_code(entry, report_.gpus); });
    const Exit exit = has_bad_file_ || has_misfit || !report_.problems.empty() ? Exit::needs_attention : Exit::ok;
    return {std::move(report_), exit};
  }

 private:
  void require_on_disk(const std::string& typed) {
    std::string path = typed_path(typed);
    while (has_wildcard(path) && !is_on_disk(path)) path = parent_of(path);
    if (!is_on_disk(path)) throw Failure(Exit::bad_usage, verbatim(does_not_exist(typed)));
  }

  void add_problem(const std::function<std::string()>& sentence) {
    report_.problems.push_back(Bilingual::of(sentence));
  }

  void add_problem_list(const std::function<std::vector<std::string>()>& sentences) {
    const std::size_t count = sentences().size();
    for (std::size_t i = 0; i < count; ++i) add_problem([&] { return sentences().at(i); });
  }

  void examine_all() {
    Progress progress;
    std::size_t count = 0;
    std::vector<std::string> unexamined;
    for (auto& [key, entry] : environments_) {
      progress.show(
          tr("Examining environment {number} of {total}...", {{"number", ++count}, {"total", environments_.size()}}));
      const std::string& path = entry.summary.environment.path;
      if (!key.is_empty() && Clock::now() > deadline_) {
        entry.examination.diagnosis.is_complete = false;
        unexamined.push_back(path);
      } else if (!key.is_empty()) {
        if (is_gone(editor_.disk(), path)) continue;  // the service has yet to hear of that
        LocalDisk disk(tops_, Links::refuse, std::min(deadline_, Clock::now() + kLongestExamination));
        examine(disk, entry);
        name_what_was_not_followed(disk, path);
      }
      if (!entry.files.empty() || !entry.examination.frameworks.empty()) report_.environments.push_back(entry);
    }
    if (unexamined.empty()) return;
    add_problem(
        [&] { return tr("The time limit left no time to examine {paths}.", {{"paths", some_of(unexamined, 20)}}); });
  }

  // A cache's files count only in the environments that load them.
  bool is_reported(std::string_view path) const {
    const auto found = find_at_or_above(environments_, path);
    return found != environments_.end() && found->second.summary.environment.kind != EnvironmentKind::cache;
  }

  void name_what_was_not_followed(const LocalDisk& disk, const std::string& environment) {
    std::vector<std::string> paths;
    for (const std::string& path : disk.not_followed()) {
      const bool is_windows_path_on_linux = !machine_.is_windows && !path.starts_with('/') && !path.starts_with('\\');
      if (is_windows_path_on_linux || files_.contains(path)) continue;
      const auto is_searched = [&](const std::string& target) { return is_reported(target); };
      if (!is_confined_to(tops_, path) || may_hide_libraries(path, is_searched)) paths.push_back(path);
    }
    if (paths.empty()) return;
    add_problem([&] {
      return tr("{environment} refers to what a report does not follow, a link or another machine: {paths}.",
                {{"environment", environment}, {"paths", some_of(paths)}});
    });
  }

  // Environments are summed up anew, since the report may be for other GPUs than the machine's.
  FileResults ask_the_service() {
    const Status status = parse_status(ask({Command::status}));
    report_.subject = report_.host;
    report_.gpus = status.gpus;
    report_.machine.mode = status.mode;
    add_problem_list([&] { return status.all_problems(); });
    if (status.audit_reason)
      add_problem([&] { return tr("The service only audits: {reason}", {{"reason", *status.audit_reason}}); });
    if (status.paused) add_problem([] { return tr("The service is paused."); });
    if (status.scanning)
      add_problem([] { return tr("The service was still scanning, so this report may be incomplete."); });
    for (const EnvironmentSummary& known : status.environments)
      environments_[known.environment.path].summary = {known.environment, known.owner, known.torch};
    FileResults files;
    for (FileStatus& file : parse_file_list(ask({Command::list})).files) files.push_back({std::move(file)});
    return files;
  }

  FileResults search_folders() {
    report_.gpus = machine_.driver.gpus;
    FileSearch search(
        editor_.disk(), [&](const std::string& path, bool) { return editor_.inspect(path); },
        FileSearch::Scratch::passed_over, deadline_);
    for (const std::string& typed : options_.paths) {
      const std::vector<std::string> paths = search.add_path(typed);
      for (const std::string& path : paths) add_named_folder(path);
      report_.subject += (report_.subject.empty() ? "" : ", ") + typed_path(typed);
    }
    FileResults files = search.take_results();
    if (Clock::now() > deadline_)
      add_problem([&] {
        return tr("The time limit ended the search of {paths}, so files are missing.", {{"paths", report_.subject}});
      });
    for (const FileResult& file : files) {
      if (file.named_by_user && file.outcome.state == State::failed && report_.problems.size() < kMostProblems)
        add_problem([&] { return tr("Not looked at: {reason}.", {{"reason", file.outcome.explanation}}); });
    }
    add_problem_list([&] { return editor_.ledger_problems(); });
    return files;
  }

  void add_named_folder(const std::string& folder) {
    Disk& disk = editor_.disk();
    const Environment around = enclosing_environment(disk, folder).value_or(Environment{folder});
    tops_.push_back(around.path);
    environments_[around.path].summary = {around};
    walk(
        disk, folder,
        [&](const std::string& path, const Entry& entry) {
          if (Clock::now() > deadline_) return false;
          // A marker shows in its folder's listing, so nothing is listed twice but the environments' own tops.
          const std::string parent(parent_of(path));
          if (entry.kind == EntryKind::folder) {
            const auto signs = environment_signs(path, searching({}));  // those that go by its name alone
            if (!signs.empty()) environments_[path].summary = {{path, signs.front().kind}};
          }
          const bool may_be_marker = is_part_of_a_sign(entry.name) || equal_folded(entry.name, "site-packages");
          if (may_be_marker && !environments_.contains(parent)) {
            if (const auto kind = environment_kind(disk, parent, peek_entries(disk, parent)))
              environments_[parent].summary = {{parent, *kind}};
          }
          return !equal_folded(entry.name, "site-packages") && !is_skipped_folder(parent, entry.name);
        },
        [](const std::string&, const IoError&) {});  // the search for files reports these
  }

  ReportedEnvironment& environment_for(const std::string& path) {
    if (const auto found = find_at_or_above(environments_, path); found != environments_.end()) return found->second;
    ReportedEnvironment& elsewhere = environments_[PathKey()];
    elsewhere.summary.environment.path = kElsewhere;
    return elsewhere;
  }

  void add_file(ReportedEnvironment& entry, FileStatus file) {
    files_.insert(file.path);
    if (file.outcome.reason == Reason::protected_link && report_.problems.size() < kMostProblems)
      report_.problems.emplace_back(formatted("{}: {}", file.path, file.outcome.explanation));
    const bool is_only_cached = entry.summary.environment.kind == EnvironmentKind::cache && file.outcome.writable;
    has_bad_file_ = has_bad_file_ || (needs_attention(file.outcome) && !is_only_cached);
    entry.summary.add(file.path, file.outcome, report_.gpus);
    entry.files.push_back(std::move(file));
  }

  // One environment that cannot be examined must not cost the report.
  void examine(Disk& disk, ReportedEnvironment& entry) {
    const Environment& environment = entry.summary.environment;
    if (environment.kind == EnvironmentKind::cache || environment.kind == EnvironmentKind::toolkit) return;
    try {
      if (entry.files.empty() && frameworks_in(disk, machine_, environment).empty()) return;
      const ExaminedEnvironment examined(
          disk, [&](const std::string& path) { return editor_.inspect(path); }, machine_, environment.path);
      // A .pth file can lead to a framework that lies in no environment.
      for (const Library& library : examined.libraries) {
        if (library.has_gpu_code() && !is_within(library.path, environment.path) && !is_reported(library.path))
          add_file(entry, {library.path, library.outcome});
      }
      const CheckContext context{disk, machine_, examined, report_.gpus};
      entry.examination = {examined.python.version, builds_of(examined.frameworks), diagnose(context),
                           code_in_use(disk, examined)};
      for (const Library& library : examined.libraries) {
        if (!library.is_in_use) entry.examination.unused_libraries.insert(library.path);
      }
      if (!entry.examination.diagnosis.is_complete)
        add_problem(
            [&] { return tr("{environment} could not be examined in full.", {{"environment", environment.path}}); });
      if (const Framework* torch = examined.torch()) entry.summary.torch = {torch->version, torch->cuda};
      translate_findings(context, entry.examination);
    } catch (const std::exception& error) {
      entry.examination.diagnosis.is_complete = false;
      add_problem([&] {
        return tr("{environment} could not be examined: {reason}.",
                  {{"environment", environment.path}, {"reason", error.what()}});
      });
    }
  }

  // A finding is put into words as it is found, so a second language takes a second diagnosis.
  void translate_findings(const CheckContext& context, DoctorsView& examination) const {
    const Findings& english = examination.diagnosis.findings;
    if (options_.html.empty() || options_.language == language() || std::ranges::none_of(english, &Finding::is_problem))
      return;
    const InLanguage chosen(options_.language);
    Findings again = diagnose(context).findings;
    // The time limit may have cut it short.
    if (std::ranges::equal(again, english, {}, &Finding::id, &Finding::id)) examination.translated = std::move(again);
  }

  const ReportOptions& options_;
  Editor editor_;
  const MachineFacts machine_ = machine_without_shell();
  std::vector<std::string> tops_ = local_tops();
  const Time deadline_ = Clock::now() + std::chrono::seconds(options_.time_limit_seconds);
  PathSet files_;
  bool has_bad_file_ = false;
  Report report_;
  PathMap<ReportedEnvironment> environments_;
};

}  // namespace

std::string does_not_exist(const std::string& typed) {
  return tr("{path} does not exist", {{"path", typed_path(typed)}});
}

GatheredReport gather_report(const ReportOptions& options, const std::function<void()>& before_parsing) {
  return ReportGatherer(options).run(before_parsing);
}

}  // namespace nvpe::cli
