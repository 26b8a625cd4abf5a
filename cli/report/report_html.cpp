// Fills in report.html.
#include <nlohmann/json.hpp>

#include <algorithm>

#include "cli/output/answer.h"
#include "cli/report/machine_html.h"
#include "cli/report/report.h"
#include "cli/report_page.h"
#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/version.h"

namespace nvpe::cli {
namespace {

std::uint64_t bytes_as_shipped(const EnvironmentSummary& summary) {
  return summary.saved_bytes + summary.writable_bytes;
}

std::string gpu_names(const Report& report) {
  std::vector<std::string> names;
  for (const Gpu& gpu : report.gpus) add_once(names, card_text(gpu));
  return joined(names, ", ");
}

PageData bars_for(const EnvironmentSummary& summary, std::uint64_t longest) {
  PageData bars = PageData::array();
  const auto add = [&](const std::string& label, std::uint64_t bytes, bool is_costly) {
    const double percent = 55.0 * static_cast<double>(bytes) / static_cast<double>(longest);
    bars.push_back({{"label", label},
                    {"size", human_size(bytes)},
                    {"percent", formatted("{:.1f}", percent)},
                    {"is_costly", is_costly}});
  };
  if (bytes_as_shipped(summary) == 0) return bars;
  add(tr("As shipped"), bytes_as_shipped(summary), true);
  add(tr("Now"), summary.writable_bytes, summary.writable_bytes > 0);
  if (summary.patchable_bytes > 0) add(tr("Once patched"), summary.writable_bytes - summary.patchable_bytes, false);
  return bars;
}

std::string words_for(Standing standing) {
  switch (standing) {
    case Standing::runs: return tr("Runs");
    case Standing::not_checked: return tr("Not checked");
    case Standing::cpu_only: return tr("CPU only");
    case Standing::fails: return tr("Has faults");
    case Standing::no_code: return tr("No code");
    case Standing::not_judged: break;
  }
  return tr("Not judged");
}

std::string_view style_of(Standing standing) {
  if (standing == Standing::runs) return "good";
  return standing == Standing::not_judged || standing == Standing::not_checked ? "quiet" : "bad";
}

PageData environment_row(const ReportedEnvironment& entry, std::uint64_t longest) {
  const EnvironmentSummary& summary = entry.summary;
  std::vector<std::string> facts{std::string(kEnvironmentKinds.name(summary.environment.kind))};
  if (!summary.owner.empty()) facts.push_back(summary.owner);
  if (!entry.examination.python.empty()) facts.push_back("Python " + entry.examination.python);
  std::ranges::transform(entry.examination.frameworks, std::back_inserter(facts), build_text);
  return {
      {"path", printable(summary.environment.path == kElsewhere ? tr_if_known(kElsewhere) : summary.environment.path)},
      {"facts", printable(joined(facts, " · "))},
      {"bars", bars_for(summary, longest)},
      {"verdict", words_for(entry.standing())},
      {"style", style_of(entry.standing())}};
}

// A command stands alone, so that it can be copied whole.
PageData step_rows(const Messages& fix) {
  PageData steps = PageData::array();
  for (const Message& line : fix) {
    const auto [words, command] = line.parts();
    steps.push_back({{"text", printable(words)}, {"command", printable(command)}});
  }
  return steps;
}

PageData attention_rows(const Report& report) {
  PageData rows = PageData::array();
  const auto add = [&](const std::string& what, const std::string& where, const std::string& why,
                       const Messages& fix = {}) {
    rows.push_back({{"what", what}, {"where", printable(where)}, {"why", printable(why)}, {"steps", step_rows(fix)}});
  };
  for (const Bilingual& problem : report.problems) add(tr("problem"), problem.text(), "");
  if (report.machine.lacks_page_file())
    add("no-page-file", tr("The machine has no page file, so commit ends where its RAM does."), "");
  for (const ReportedEnvironment& entry : report.environments) {
    for (const Finding* fault : entry.faults())
      add(std::string(kFindingIds.name(fault->id)), entry.summary.environment.path, fault->summary, fault->advice());
    for (const FileStatus& file : entry.files) {
      if (needs_attention(file.outcome.state))
        add(std::string(kStates.name(file.outcome.state)), file.path, tr_if_known(file.outcome.explanation));
    }
  }
  return rows;
}

}  // namespace

std::string report_html(const Report& report) {
  std::uint64_t saved = 0;
  std::uint64_t writable = 0;
  std::size_t cannot_run = 0;
  PageData environments = PageData::array();
  for (const ReportedEnvironment& entry : report.environments) {
    saved += entry.summary.saved_bytes;
    writable += entry.summary.writable_bytes;
    cannot_run += entry.standing() == Standing::no_code ? 1 : 0;
    environments.push_back(environment_row(entry, bytes_as_shipped(report.environments.front().summary)));
  }
  return render_page(kReportPage, {{"subject", printable(report.subject)},
                                   {"host", printable(report.host)},
                                   {"facts", machine_facts(report.machine)},
                                   {"trouble", trouble_table({&report.past})},
                                   {"version", kVersion},
                                   {"time", report.time},
                                   {"saved", human_size(saved)},
                                   {"writable", human_size(writable)},
                                   {"gpus", gpu_names(report)},
                                   {"cannot_run", cannot_run},
                                   {"environments", std::move(environments)},
                                   {"attention", attention_rows(report)}});
}

}  // namespace nvpe::cli
