// Fills in fleet.html.
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/text.h"
#include "core/base/time.h"
#include "core/version.h"
#include "report/clusters.h"
#include "report/fleet_page.h"
#include "report/pages/machine_rows.h"
#include "report/pages/pages.h"
#include "report/pages/task_rows.h"

namespace nvpe {
namespace {

// The CSV file has them all.
constexpr std::size_t kMostEnvironmentsShown = 10;

// Empty if the environment is in no task.
Messages remarks_on(const EnvironmentHealth& environment) {
  Verdict verdict = environment.verdict();
  Messages remarks = std::move(verdict.problems);
  for (const ReportedFinding& finding : environment.findings) {
    if (finding.severity != Severity::error) remarks.push_back(finding.summary);
  }
  add_all(remarks, std::move(verdict.unchecked));
  return remarks;
}

PageData build_rows(const Fleet& fleet) {
  struct Usage {
    std::set<std::string> hosts;
    std::size_t environments = 0;
  };
  std::map<FrameworkBuild, Usage> usages;
  for (const MachineHealth& machine : fleet.machines) {
    for (const EnvironmentHealth& environment : machine.environments) {
      for (const FrameworkBuild& build : environment.frameworks) {
        usages[build].hosts.insert(machine.host);
        ++usages[build].environments;
      }
    }
  }
  std::vector<std::pair<FrameworkBuild, Usage>> sorted(usages.begin(), usages.end());
  std::ranges::stable_sort(sorted, std::greater{}, [](const auto& entry) { return entry.second.environments; });
  PageData rows = PageData::array();
  for (const auto& [build, usage] : sorted) {
    rows.push_back({{"build", printable(build_title(build))},
                    {"environments", usage.environments},
                    {"machines", usage.hosts.size()},
                    {"hosts", printable(joined(std::vector(usage.hosts.begin(), usage.hosts.end()), ", "))}});
  }
  return rows;
}

PageData machine_row(const MachineHealth& machine, const std::set<std::string>& task_ids) {
  PageData shown = PageData::array();
  std::size_t with_tasks = 0;
  for (const EnvironmentHealth& environment : machine.environments) {
    const Messages remarks = remarks_on(environment);
    if (!remarks.empty() && ++with_tasks <= kMostEnvironmentsShown)
      shown.push_back({{"path", printable(environment.path)}, {"why", printable(joined(remarks, verbatim(" ")))}});
  }
  Messages problems = machine.problems;
  std::ranges::transform(machine.faults, std::back_inserter(problems), &HealthProblem::description);
  std::ranges::transform(machine.warnings, std::back_inserter(problems), &HealthProblem::description);
  return {{"host", printable(machine.host)},
          {"gpus", printable(some_of(machine.gpu_names(), 2))},
          {"day", machine.time.empty() ? tr("unknown").text() : machine.time.substr(0, 10)},
          {"is_stale", machine.is_stale},
          {"needs_attention", machine.needs_attention()},
          {"facts", machine_facts(machine.description)},
          {"tasks", printable(joined(std::vector(task_ids.begin(), task_ids.end()), ", "))},
          {"problems", printable(joined(problems, verbatim(" ")))},
          {"count",
           printable(tr_count("Problems in {part} of {count} environment", "Problems in {part} of {count} environments",
                              machine.environments.size(), {{"part", with_tasks}}))},
          {"more", with_tasks - shown.size()},
          {"environments", std::move(shown)}};
}

PageData cluster_rows(const Fleet& fleet) {
  constexpr std::size_t kMostClusters = 20;
  constexpr NameTable<Trouble, 3, Translatable> kTitles{{{{Trouble::commit_exhausted, tr_later("Commit limit reached")},
                                                          {Trouble::python_crash, tr_later("Python crashes")},
                                                          {Trouble::driver_reset, tr_later("NVIDIA driver resets")}}}};
  PageData rows = PageData::array();
  for (const Cluster& cluster : failure_clusters(fleet)) {
    if (rows.size() == kMostClusters) break;
    rows.push_back({{"host", printable(cluster.host)},
                    {"trouble", printable(tr(kTitles.name(cluster.trouble)))},
                    {"share", printable(tr("{part} of the {whole} in the whole fleet",
                                           {{"part", cluster.times}, {"whole", cluster.times_in_fleet}}))}});
  }
  return rows;
}

Message summary_of_owners_tasks(std::span<const FleetTask> tasks) {
  std::set<std::pair<std::string, std::string>> environments;
  std::set<std::string> hosts;
  for (const FleetTask& task : tasks) {
    hosts.insert(task.hosts.begin(), task.hosts.end());
    for (const auto& [path, its_hosts] : task.hosts_by_environment) {
      for (const std::string& host : its_hosts) environments.emplace(host, path);
    }
  }
  return tr_count("{count} of the users' own environments, on {machines}, has a problem that its owner can fix.",
                  "{count} of the users' own environments, on {machines}, have problems that their owners can fix.",
                  environments.size(), {{"machines", tr_count("{count} machine", "{count} machines", hosts.size())}});
}

PageData file_rows(const std::vector<UnusedFile>& files) {
  PageData rows = PageData::array();
  for (const auto& [file, reason] : files) rows.push_back({{"file", printable(file)}, {"reason", printable(reason)}});
  return rows;
}

struct EnvironmentCounts {
  std::size_t all = 0;
  std::size_t shared = 0;
  std::size_t shared_with_tasks = 0;
  std::size_t patched = 0;
  std::size_t without_code = 0;
  std::size_t not_compared = 0;

  void add(const EnvironmentHealth& environment) {
    ++all;
    shared += environment.ownership.is_shared ? 1 : 0;
    shared_with_tasks += environment.ownership.is_shared && !remarks_on(environment).empty() ? 1 : 0;
    patched += environment.saved_bytes > 0 ? 1 : 0;
    without_code += environment.has_code_for_gpu == false ? 1 : 0;
    not_compared += environment.has_code_for_gpu.has_value() ? 0 : 1;
  }
};

PageData headline_figures(const Fleet& fleet, const EnvironmentCounts& environments) {
  PageData figures = PageData::array();
  const auto add = [&](std::size_t part, std::size_t whole, const Message& what) {
    figures.push_back(
        {{"figure", tr("{part} of {whole}", {{"part", part}, {"whole", whole}}).text()}, {"what", printable(what)}});
  };
  const std::size_t missing = fleet.missing_names().size();
  const std::size_t machines = fleet.machines.size() + missing;
  add(missing + std::ranges::count_if(fleet.machines, &MachineHealth::needs_attention), machines,
      tr("machines need attention"));
  add(environments.shared_with_tasks, environments.shared, tr("shared environments have a task below"));
  add(missing + std::ranges::count_if(fleet.machines, &MachineHealth::is_stale), machines,
      tr("machines have no report from the last 7 days"));
  if (fleet.gpu) {
    add(environments.without_code, environments.all,
        tr("environments cannot run on {card}", {{"card", gpu_title(*fleet.gpu)}}));
  } else {
    add(environments.patched, environments.all, tr("environments have patched GPU code"));
  }
  return figures;
}

}  // namespace

std::string fleet_html(const Fleet& fleet, Language language) {
  const InLanguage of_the_page(language);
  const std::vector<FleetTask> tasks = tasks_for(fleet);
  const auto first_for_owners = std::ranges::find(tasks, Who::user, &FleetTask::who);
  const std::span for_admin(tasks.begin(), first_for_owners);
  const std::span for_owners(first_for_owners, tasks.end());
  std::map<std::string, std::set<std::string>> task_ids;
  for (const FleetTask& task : for_admin) {
    for (const std::string& host : task.hosts) task_ids[host].insert(task.id());
  }
  EnvironmentCounts environments;
  PageData machines = PageData::array();
  std::vector<MachinePast> pasts;
  for (const MachineHealth& machine : fleet.machines) {
    for (const EnvironmentHealth& environment : machine.environments) environments.add(environment);
    machines.push_back(machine_row(machine, task_ids[machine.host]));
    pasts.push_back(machine.past);
  }
  return render_page(kFleetPage, {{"version", kVersion},
                                  {"time", iso_time(fleet.time)},
                                  {"verdict", verdict_banner(fleet.verdict())},
                                  {"figures", headline_figures(fleet, environments)},
                                  {"admins_tasks", task_rows(for_admin, fleet)},
                                  {"owners_tasks", task_rows(for_owners, fleet)},
                                  {"owners_summary", printable(summary_of_owners_tasks(for_owners))},
                                  {"clusters", cluster_rows(fleet)},
                                  {"has_roster", fleet.missing.has_value()},
                                  {"has_gpu", fleet.gpu.has_value()},
                                  {"not_compared", environments.not_compared},
                                  {"trouble", trouble_table(pasts, fleet.time)},
                                  {"machines", std::move(machines)},
                                  {"skipped", file_rows(fleet.skipped)},
                                  {"superseded", file_rows(fleet.superseded)},
                                  {"builds", build_rows(fleet)}});
}

}  // namespace nvpe
