#include <fstream>

#include "cli/output/output.h"
#include "client/daily_check.h"
#include "client/files/typed_path.h"
#include "client/local_report.h"
#include "core/base/encoding.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "platform/files.h"
#include "platform/machine.h"
#include "report/csv.h"
#include "report/merge.h"
#include "report/pages/pages.h"
#include "report/roster.h"

namespace nvpe::cli {
namespace {

// In `report --merge --csv one.json two.json`, the user forgot the name of the CSV file.
void refuse_to_overwrite_a_report(const std::string& typed) {
  const std::string start = decoded_text(peek_text(*platform::open_disk(Links::follow), typed_path(typed), 64));
  if (ends_with_folded(typed_path(typed), ".json") || trimmed(start).starts_with('{')) {
    throw Failure(Exit::bad_usage, tr("{file} looks like a saved report, so it was not overwritten. --html and --csv "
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
  if (options.merge && options.paths.empty())
    throw Failure(Exit::bad_usage, tr("--merge needs files saved from nvpectl report --json, or their folder"));
  for (const std::string& output : {options.html, options.csv}) {
    if (output.empty()) continue;
    refuse_to_overwrite_a_report(output);
    if (options.roster && equal_folded(typed_path(output), typed_path(*options.roster)))
      throw Failure(Exit::bad_usage, tr("{file} is the roster, so it was not overwritten", {{"file", output}}));
  }
}

// Does nothing if the name is empty.
class OutputFile {
 public:
  explicit OutputFile(std::string typed) : typed_(std::move(typed)) {
    if (typed_.empty()) return;
    file_.open(platform::native_path(typed_path(typed_)), std::ios::binary);
    check();
  }

  void save(const std::function<std::string()>& text) {
    if (typed_.empty()) return;
    file_ << text() << std::flush;
    check();
  }

 private:
  void check() const {
    if (file_) return;
    throw Failure(
        Exit::bad_usage,
        tr("cannot write {file}. Check that its folder exists and that it is not open in Excel", {{"file", typed_}}));
  }

  std::string typed_;
  std::ofstream file_;
};

Exit finish_with(const Verdict& verdict, const ReportOptions& options) {
  constexpr std::size_t kMostShown = 10;
  for (Messages reasons : {verdict.problems, verdict.unchecked}) {
    if (reasons.size() > kMostShown) {
      reasons[kMostShown - 1] = tr("And {count} more.", {{"count", reasons.size() - kMostShown + 1}});
      reasons.resize(kMostShown);
    }
    warn_of_each(reasons);
  }
  if (!options.json) say(verdict_sentence(verdict));
  return exit_code_for(verdict);
}

Exit report_one_machine(const ReportOptions& options) {
  const ReportRequest request{options.data_dir, options.paths, options.gpu,
                              std::chrono::seconds(options.time_limit_seconds),
                              options.csv.empty() ? language() : Language::english};
  std::optional<OutputFile> html;
  std::optional<OutputFile> csv;
  const Report report = make_report(request, [&] {
    html.emplace(options.html);
    csv.emplace(options.csv);
    platform::give_up_all_but_reading();
  });
  html.value().save([&] { return report_html(report, options.language); });
  csv.value().save([&] { return report_csv(report); });
  if (options.json) print_json(report_json(report));
  for (const std::string& file : {options.html, options.csv}) {
    if (options.json || file.empty()) continue;
    say(tr_count("Wrote {file}, with {count} environment.", "Wrote {file}, with {count} environments.",
                 report.environments.size(), {{"file", file}}));
  }
  return finish_with(health_of(report).verdict(), options);
}

Fleet read_fleet(const ReportOptions& options) {
  Fleet fleet = read_saved_reports(options.paths, options.gpu);
  if (options.roster) {
    RosterComparison comparison =
        compare_with_roster(*platform::open_disk(Links::follow), typed_path(*options.roster), fleet.hosts());
    if (!comparison.warning.empty()) warn(comparison.warning);
    fleet.missing = std::move(comparison.missing);
  } else {
    require_reports(fleet);
  }
  return fleet;
}

void print_merge(const ReportOptions& options, const Fleet& fleet) {
  for (const std::string& file : {options.html, options.csv}) {
    if (file.empty()) continue;
    say(tr_count("Wrote {file}, with {count} machine.", "Wrote {file}, with {count} machines.", fleet.machines.size(),
                 {{"file", file}}));
  }
  if (!fleet.missing) return;
  say(fleet.missing->empty() ? tr("Every machine in the roster has a report.")
                             : tr_count("{count} machine in the roster has no report:",
                                        "{count} machines in the roster have no report:", fleet.missing->size()));
  for (const std::string& name : *fleet.missing) say(indented(verbatim(name)));
}

Exit report_many_machines(const ReportOptions& options) {
  const Fleet fleet = read_fleet(options);
  OutputFile(options.html).save([&] { return fleet_html(fleet, options.language); });
  OutputFile(options.csv).save([&] { return fleet_csv(fleet); });
  if (options.json) {
    print_json(fleet_json(fleet));
  } else {
    print_merge(options, fleet);
  }
  return finish_with(fleet.verdict(), options);
}

// Task Scheduler shows the exit code, so it says whether the check ran and not what it found.
Exit report_daily(const ReportOptions& options) {
  const DailyOutcome outcome = run_daily_check(options.data_dir);
  warn_of_each(outcome.verdict.problems);
  warn_of_each(outcome.verdict.unchecked);
  if (options.json) {
    print_json({{"checked", outcome.has_report}, {"problems", texts_of(outcome.verdict.problems)}});
  } else if (outcome.has_report) {
    say(tr("The check has finished. nvpectl status shows the result."));
  }
  return exit_code_for(outcome.verdict);
}

}  // namespace

Exit run_report(const ReportOptions& options) {
  if (options.daily) return report_daily(options);
  refuse_bad_options(options);
  return options.merge ? report_many_machines(options) : report_one_machine(options);
}

}  // namespace nvpe::cli
