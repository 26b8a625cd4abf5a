#include "report/tasks.h"

#include <algorithm>

#include "core/base/json.h"
#include "report/report.h"

namespace nvpe {
namespace {

TaskKind task_for_fault(const HealthProblem& fault, const MachineHealth& machine) {
  if (fault.is(HealthId::driver_not_working)) return TaskKind::driver_not_working;
  if (fault.is(HealthId::runtime_too_old)) return TaskKind::runtime_too_old;
  if (!fault.is(HealthId::page_file_too_small)) return TaskKind::problems;
  return machine.description.lacks_page_file() ? TaskKind::no_page_file : TaskKind::page_file_too_small;
}

FleetTask task_for_finding(const ReportedFinding& finding, const MachineHealth& machine,
                           const EnvironmentHealth& environment) {
  const std::optional<FindingId> id = kFindingIds.find(finding.id);
  if (id == FindingId::driver_too_old) return {TaskKind::driver_too_old};
  const bool is_windows_runtime =
      finding.who == Who::admin && (id == FindingId::dll_init_failed ||
                                    (id == FindingId::dll_missing && machine.has_fault(HealthId::runtime_too_old)));
  if (is_windows_runtime) return {TaskKind::runtime_too_old};
  if (finding.can_be_repaired && environment.ownership.writers == Writers::mixed)
    return {TaskKind::rebuild_environment};
  const Who who = environment.ownership.is_shared ? Who::admin : finding.who;
  if (id == FindingId::no_kernel_image) return {TaskKind::no_kernel_image, who, "", environment.frameworks};
  return {TaskKind::finding, who, finding.id};
}

class TaskList {
 public:
  void add_missing(const std::string& name) { add_for_machine({TaskKind::no_report}, {.host = name}); }

  void add_machine(const MachineHealth& machine) {
    if (machine.is_stale) add_for_machine({TaskKind::stale_report}, machine);
    // The daily task, which would update a stale report, comes with the upgrade.
    if (machine.may_hide_a_dead_driver() || (machine.predates_health_checks && machine.is_stale))
      add_for_machine({TaskKind::upgrade_nvpe}, machine);
    if (!machine.problems.empty()) {
      add_for_machine({machine.is_service_down ? TaskKind::service_down : TaskKind::problems}, machine,
                      machine.problems.front());
    }
    for (const HealthProblem& fault : machine.faults)
      add_for_machine({task_for_fault(fault, machine)}, machine, fault.description());
    if (machine.past.ran_out_of_commit_recently() && !machine.has_fault(HealthId::page_file_too_small))
      add_for_machine({TaskKind::commit_ran_out}, machine);
    for (const EnvironmentHealth& environment : machine.environments) add_environment(machine, environment);
  }

  std::vector<FleetTask> take() {
    std::vector<FleetTask> tasks;
    tasks.reserve(tasks_.size());
    for (auto& [key, task] : tasks_) tasks.push_back(std::move(task));
    std::ranges::stable_sort(tasks, std::greater{}, [](const FleetTask& task) { return task.hosts.size(); });
    std::ranges::stable_sort(tasks, {},
                             [](const FleetTask& task) { return std::pair(task.who == Who::user, task.scope); });
    return tasks;
  }

 private:
  void add_environment(const MachineHealth& machine, const EnvironmentHealth& environment) {
    const auto add_here = [&](const FleetTask& wanted, const Message& example = {}) -> FleetTask& {
      FleetTask& task = add(wanted, machine, example);
      task.hosts_by_environment[environment.path].insert(machine.host);
      if (environment.ownership.writers) task.writers.emplace(environment.path, *environment.ownership.writers);
      if (environment.ownership.is_shared) {
        const bool is_machines = task.kind == TaskKind::driver_too_old || task.kind == TaskKind::runtime_too_old;
        task.scope = std::min(task.scope, is_machines ? TaskScope::machine : TaskScope::shared_environment);
      }
      for (const FrameworkBuild& build : environment.frameworks) {
        const Version cuda = Version::parse(build.cuda);
        if (cuda.is_known() && (!task.cuda.is_known() || task.cuda < cuda)) task.cuda = cuda;
      }
      return task;
    };
    const Who owner = environment.ownership.is_shared ? Who::admin : Who::user;
    const bool is_patching = machine.description.mode.value_or(Mode::patch) == Mode::patch;
    if (environment.unpatched_bytes() > 0)
      add_here(is_patching ? FleetTask{TaskKind::writable_fatbin, owner} : FleetTask{TaskKind::not_patching});
    if (environment.failed_files > 0) add_here({TaskKind::failed_files, owner});
    if (!environment.unchecked.empty()) add_here({TaskKind::not_checked, owner}, environment.unchecked.front());
    if (environment.has_code_for_gpu == false)
      add_here({TaskKind::no_code_for_gpu, owner, "", environment.frameworks}, environment.why_no_code);
    bool has_task_for_own_gpu = false;
    for (const ReportedFinding& finding : environment.findings) {
      has_task_for_own_gpu = has_task_for_own_gpu || kFindingIds.find(finding.id) == FindingId::no_kernel_image;
      FleetTask& task = add_here(task_for_finding(finding, machine, environment), finding.summary);
      task.can_be_repaired = task.can_be_repaired && finding.can_be_repaired;
    }
    if (environment.lacks_code_for_own_gpu && !has_task_for_own_gpu)
      add_here({TaskKind::no_kernel_image, owner, "", environment.frameworks}).can_be_repaired = false;
  }

  void add_for_machine(const FleetTask& wanted, const MachineHealth& machine, const Message& example = {}) {
    add(wanted, machine, example).scope = TaskScope::machine;
  }

  FleetTask& find_or_add(const FleetTask& wanted) {
    const bool is_for_user = wanted.who == Who::user;
    return tasks_.try_emplace({wanted.kind, wanted.finding_id, wanted.builds, is_for_user}, wanted).first->second;
  }

  FleetTask& add(const FleetTask& wanted, const MachineHealth& machine, const Message& example = {}) {
    FleetTask& task = find_or_add(wanted);
    task.hosts.insert(machine.host);
    for (const Gpu& gpu : machine.gpus) task.gpus.insert(gpu.name);
    if (!machine.description.driver.empty()) task.drivers.insert(machine.description.driver);
    if (task.example.empty()) task.example = example;
    return task;
  }

  std::map<std::tuple<TaskKind, std::string, std::vector<FrameworkBuild>, bool>, FleetTask> tasks_;
};

}  // namespace

std::size_t FleetTask::environment_count() const {
  std::size_t count = 0;
  for (const auto& [path, its_hosts] : hosts_by_environment) count += its_hosts.size();
  return count;
}

std::vector<FleetTask> tasks_for(const Fleet& fleet) {
  TaskList list;
  for (const std::string& name : fleet.missing_names()) list.add_missing(name);
  for (const MachineHealth& machine : fleet.machines) list.add_machine(machine);
  return list.take();
}

Json tasks_json(const std::vector<FleetTask>& tasks) {
  Json list = Json::array();
  for (const FleetTask& task : tasks) {
    list.push_back({{"id", task.id()},
                    {"who", kWhos.name(task.who)},
                    {"builds", or_null(build_titles(task.builds).english())},
                    {"hosts", task.hosts},
                    {"environments", task.environment_count()}});
  }
  return list;
}

}  // namespace nvpe
