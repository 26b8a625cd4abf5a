#include <algorithm>
#include <fstream>

#include "cli/output/output.h"
#include "cli/report/fleet.h"
#include "cli/report/gather.h"
#include "cli/report/roster.h"
#include "client/files/typed_path.h"
#include "core/base/encoding.h"
#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "platform/files.h"
#include "platform/machine.h"
#include "python/installed/lookup.h"

namespace nvpe::cli {
namespace {

// In `report --merge --csv one.json two.json`, the file's name is missing.
void refuse_to_overwrite_a_report(const std::string& typed) {
  const std::string start = decoded_text(peek_text(*platform::open_disk(Links::follow), typed_path(typed), 64));
  if (ends_with_folded(typed_path(typed), ".json") || trimmed(start).starts_with('{')) {
    throw Failure(Exit::bad_usage, tr("{file} looks like a report in JSON, and is not overwritten. --html and --csv "
                                      "each take the name of the file to write",
                                      {{"file", typed}}));
  }
}

void refuse_bad_options(const ReportOptions& options) {
  if (options.roster && !options.merge) throw Failure(Exit::bad_usage, tr("--roster needs --merge"));
  if (options.html.empty() && options.csv.empty() && !options.json && !options.roster)
    throw Failure(Exit::bad_usage, tr("report needs --html FILE, --csv FILE or --json"));
  if (!options.html.empty() && options.html == options.csv)
    throw Failure(Exit::bad_usage, tr("--html and --csv name the same file"));
  for (const std::string& output : {options.html, options.csv}) {
    if (output.empty()) continue;
    refuse_to_overwrite_a_report(output);
    if (options.roster && equal_folded(typed_path(output), typed_path(*options.roster)))
      throw Failure(Exit::bad_usage, tr("{file} is the roster, and is not overwritten", {{"file", output}}));
  }
}

// Nothing is written for an empty name.
class OutputFile {
 public:
  explicit OutputFile(std::string typed) : typed_(std::move(typed)) {
    if (typed_.empty()) return;
    file_.open(platform::native_path(typed_path(typed_)), std::ios::binary);
    check();
  }

  void save(Language language, const std::function<std::string()>& text) {
    if (typed_.empty()) return;
    {
      const InLanguage of_the_file(language);
      file_ << text() << std::flush;
    }
    check();
  }

 private:
  void check() const {
    if (!file_)
      throw Failure(Exit::bad_usage,
                    tr("cannot write {file}. Is its folder there, and is it closed in Excel?", {{"file", typed_}}));
  }

  std::string typed_;
  std::ofstream file_;
};

Exit report_one_machine(const ReportOptions& options) {
  std::optional<OutputFile> html;
  std::optional<OutputFile> csv;
  const GatheredReport gathered = gather_report(options, [&] {
    html.emplace(options.html);
    csv.emplace(options.csv);
    platform::give_up_all_but_reading();
  });
  const Report& report = gathered.report;
  for (const Bilingual& problem : report.problems) warn(problem.text());
  html.value().save(options.language, [&] { return report_html(report); });
  csv.value().save(Language::english, [&] { return report_csv(report); });
  if (options.json) print_json(report_json(report));
  for (const std::string& file : {options.html, options.csv}) {
    if (options.json || file.empty()) continue;
    say(tr_count("Wrote {file}, with {count} environment.", "Wrote {file}, with {count} environments.",
                 report.environments.size(), {{"file", file}}));
  }
  return gathered.exit;
}

std::vector<std::string> report_files(Disk& disk, const std::vector<std::string>& typed_paths,
                                      std::vector<PassedOver>& unlisted) {
  std::vector<std::string> files;
  for (const std::string& typed : typed_paths) {
    const std::vector<std::string> paths = paths_matching(disk, typed_path(typed));
    if (paths.empty()) throw Failure(Exit::bad_usage, verbatim(does_not_exist(typed)));
    for (const std::string& path : paths) {
      if (disk.probe(path) != EntryKind::folder) {
        files.push_back(path);
        continue;
      }
      const auto take = [&](const std::string& found, const Entry& entry) {
        // A deduplicated or tiered file is listed as a link.
        if (entry.kind != EntryKind::folder && ends_with_folded(entry.name, ".json")) files.push_back(found);
        return true;
      };
      walk(disk, path, take, [&](const std::string& folder, const IoError& error) {
        unlisted.push_back({folder, Bilingual(error.what())});
      });
    }
  }
  return files;
}

Fleet gather_fleet(const ReportOptions& options) {
  if (options.paths.empty())
    throw Failure(Exit::bad_usage, tr("--merge needs the files of nvpectl report --json, or their folder"));
  const auto disk = platform::open_disk(Links::follow);
  std::vector<PassedOver> unlisted;
  Fleet fleet =
      merge_reports(*disk, report_files(*disk, options.paths, unlisted), options.gpu, std::chrono::system_clock::now());
  add_all(fleet.passed_over, std::move(unlisted));
  for (const auto& [file, reason] : fleet.passed_over)
    warn(tr("passed over {file}: {reason}.", {{"file", file}, {"reason", reason.text()}}));
  for (const auto& [file, reason] : fleet.superseded)
    warn(tr("not counted: {file}, since {reason}.", {{"file", file}, {"reason", reason.text()}}));
  if (options.roster) {
    std::vector<std::string> hosts;
    std::ranges::transform(fleet.machines, std::back_inserter(hosts), &FleetMachine::host);
    fleet.missing = missing_from_roster(*disk, typed_path(*options.roster), hosts);
  } else if (fleet.machines.empty()) {
    throw Failure(Exit::bad_usage,
                  tr("there is no report to merge. Each machine writes one with: nvpectl report --json"));
  }
  return fleet;
}

void tell_of_merge(const ReportOptions& options, const Fleet& fleet) {
  for (const std::string& file : {options.html, options.csv}) {
    if (file.empty()) continue;
    say(tr_count("Wrote {file}, with {count} machine.", "Wrote {file}, with {count} machines.", fleet.machines.size(),
                 {{"file", file}}));
  }
  if (!fleet.missing) return;
  say(fleet.missing->empty() ? tr("Every machine in the roster has a report.")
                             : tr_count("{count} machine in the roster has no report:",
                                        "{count} machines in the roster have no report:", fleet.missing->size()));
  for (const std::string& name : *fleet.missing) say("  " + name);
}

Exit report_many_machines(const ReportOptions& options) {
  const Fleet fleet = gather_fleet(options);
  OutputFile(options.html).save(options.language, [&] { return fleet_html(fleet); });
  OutputFile(options.csv).save(Language::english, [&] { return fleet_csv(fleet); });
  if (options.json) {
    print_json(fleet_json(fleet));
  } else {
    tell_of_merge(options, fleet);
  }
  if (!fleet.missing_names().empty()) return Exit::needs_attention;
  // As for one machine, doctor's findings do not count.
  const auto needs_attention = [](const FleetMachine& machine) {
    return !machine.problems.empty() ||
           std::ranges::any_of(machine.environments, [](const FleetEnvironment& environment) {
             return environment.writable_bytes > 0 || environment.failed_files > 0 ||
                    !environment.breaks_because.empty();
           });
  };
  return fleet.passed_over.empty() && std::ranges::none_of(fleet.machines, needs_attention) ? Exit::ok
                                                                                            : Exit::needs_attention;
}

}  // namespace

Exit run_report(const ReportOptions& options) {
  refuse_bad_options(options);
  return options.merge ? report_many_machines(options) : report_one_machine(options);
}

}  // namespace nvpe::cli
