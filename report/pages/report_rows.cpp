// Fills in report.html.
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "core/version.h"
#include "report/pages/machine_rows.h"
#include "report/pages/pages.h"
#include "report/report_page.h"
#include "report/service_status.h"

namespace nvpe {
namespace {

struct StatusLabel {
  Translatable text;
  std::string_view style;
};

constexpr NameTable<GpuStatus, 6, StatusLabel> kStatusLabels{
    {{{GpuStatus::not_applicable, {tr_later("Unknown"), "quiet"}},
      {GpuStatus::runs, {tr_later("Runs"), "good"}},
      {GpuStatus::not_checked, {tr_later("Not checked"), "quiet"}},
      {GpuStatus::cpu_only, {tr_later("CPU only"), "bad"}},
      {GpuStatus::has_problems, {tr_later("Has problems"), "bad"}},
      {GpuStatus::no_code, {tr_later("No code for this GPU"), "bad"}}}}};

std::uint64_t unpatched_bytes(const EnvironmentSummary& summary) {
  return summary.saved_bytes + summary.writable_bytes;
}

Message place_of(const ReportedEnvironment& entry) {
  const std::string& path = entry.summary.environment.path;
  return path == kElsewhere ? tr_if_known(kElsewhere) : verbatim(path);
}

PageData memory_bars(const EnvironmentSummary& summary, std::uint64_t longest) {
  PageData bars = PageData::array();
  const auto add = [&](const Message& label, std::uint64_t bytes, bool is_costly) {
    const double percent = 55.0 * static_cast<double>(bytes) / static_cast<double>(longest);
    bars.push_back({{"label", label.text()},
                    {"size", human_size(bytes)},
                    {"percent", formatted("{:.1f}", percent)},
                    {"is_costly", is_costly}});
  };
  if (unpatched_bytes(summary) == 0) return bars;
  add(tr("Unpatched"), unpatched_bytes(summary), true);
  add(tr("Now"), summary.writable_bytes, summary.writable_bytes > 0);
  if (summary.patchable_bytes > 0) add(tr("If patched"), summary.writable_bytes - summary.patchable_bytes, false);
  return bars;
}

PageData environment_row(const ReportedEnvironment& entry, std::uint64_t longest) {
  const EnvironmentSummary& summary = entry.summary;
  Messages facts{verbatim(kEnvironmentKinds.name(summary.environment.kind))};
  if (entry.ownership.is_shared) facts.push_back(tr("shared"));
  if (!summary.owner.empty()) facts.push_back(verbatim(summary.owner));
  if (!entry.python.empty()) facts.push_back(verbatim("Python " + entry.python));
  std::ranges::transform(entry.frameworks, std::back_inserter(facts), build_title);
  const StatusLabel label = kStatusLabels.name(entry.gpu_status());
  return {{"path", printable(place_of(entry))},
          {"facts", printable(joined(facts, verbatim(" · ")))},
          {"bars", memory_bars(summary, longest)},
          {"status", tr(label.text).text()},
          {"style", label.style}};
}

PageData issue_row(const Message& label, const Message& where, const Message& why = {}, const Messages& advice = {}) {
  PageData steps = PageData::array();
  for (const Message& step : advice) {
    const Message::Parts parts = step.parts();
    steps.push_back({{"text", printable(parts.words)}, {"command", printable(parts.command)}});
  }
  return {
      {"label", printable(label)}, {"where", printable(where)}, {"why", printable(why)}, {"steps", std::move(steps)}};
}

// Only what the verdict counts is shown as needing attention.
struct IssueRows {
  PageData counted = PageData::array();
  PageData others = PageData::array();

  void add_environment(const ReportedEnvironment& entry, const Report& report) {
    PageData& rows = entry.ownership.affects_verdict() ? counted : others;
    bool has_no_code_error = false;
    for (const Finding* finding : entry.problem_findings()) {
      const bool is_error = finding->severity == Severity::error;
      has_no_code_error = has_no_code_error || (is_error && finding->id == FindingId::no_kernel_image);
      (is_error ? rows : others)
          .push_back(
              issue_row(verbatim(kFindingIds.name(finding->id)), place_of(entry), finding->summary, finding->advice()));
    }
    for (const FileStatus& file : entry.files) {
      const Outcome& outcome = file.outcome;
      const bool is_only_cached = outcome.writable && entry.summary.environment.kind == EnvironmentKind::cache;
      if ((outcome.writable && !is_only_cached) || outcome.state == State::failed || outcome.state == State::invalid)
        (report.leaves_alone(outcome) ? others : rows)
            .push_back(issue_row(state_title(outcome.state), verbatim(file.path), tr_if_known(outcome.explanation)));
      if (!has_no_code_error && entry.gpu_verdict_on(file, report.gpus) == GpuVerdict::fails)
        rows.push_back(issue_row(tr("No code for this GPU"), verbatim(file.path)));
    }
    for (const Message& gap : entry.unchecked) rows.push_back(issue_row(tr("Not checked"), place_of(entry), gap));
  }

  PageData sections() const {
    const Message note = tr("Warnings, and problems in users' own environments, do not change the exit code.");
    return {{{"title", tr("Needs attention").text()}, {"note", ""}, {"style", "bad"}, {"issues", counted}},
            {{"title", tr("Other findings").text()}, {"note", note.text()}, {"style", "quiet"}, {"issues", others}}};
  }
};

}  // namespace

std::string report_html(const Report& report, Language language) {
  const InLanguage of_the_page(language);
  const MachineHealth health = health_of(report);
  std::uint64_t saved = 0;
  std::uint64_t writable = 0;
  std::size_t cannot_run = 0;
  PageData environments = PageData::array();
  IssueRows issues;
  for (const HealthProblem& fault : health.faults)
    issues.counted.push_back(issue_row(verbatim(fault.id), fault.description(), {}, {fault.advice()}));
  for (const HealthProblem& warning : health.warnings)
    issues.others.push_back(issue_row(verbatim(warning.id), warning.description()));
  for (const Message& problem : health.own_problems()) issues.counted.push_back(issue_row(tr("problem"), problem));
  for (const ReportedEnvironment& entry : report.environments) {
    saved += entry.summary.saved_bytes;
    writable += entry.summary.writable_bytes;
    cannot_run += entry.gpu_status() == GpuStatus::no_code ? 1 : 0;
    environments.push_back(environment_row(entry, unpatched_bytes(report.environments.front().summary)));
    issues.add_environment(entry, report);
  }
  Messages gpus;
  for (const Gpu& gpu : report.gpus) add_once(gpus, gpu_title(gpu));
  return render_page(kReportPage, {{"subject", printable(report.subject)},
                                   {"host", printable(report.host)},
                                   {"verdict", verdict_banner(health.verdict())},
                                   {"facts", machine_facts(report.machine)},
                                   {"trouble", trouble_table({&report.past, 1}, report.time)},
                                   {"version", kVersion},
                                   {"time", iso_time(report.time)},
                                   {"saved", human_size(saved)},
                                   {"writable", human_size(writable)},
                                   {"gpus", printable(joined(gpus, verbatim(", ")))},
                                   {"cannot_run", cannot_run},
                                   {"environments", std::move(environments)},
                                   {"sections", issues.sections()}});
}

}  // namespace nvpe
