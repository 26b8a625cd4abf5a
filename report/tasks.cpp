#include "report/tasks.h"

#include <algorithm>

#include "core/base/json.h"
#include "report/report.h"

namespace nvpe {
namespace {

class TaskList {
 public:
  void add_missing(const std::string& name) { find_or_add({TaskKind::no_report}).hosts.insert(name); }

  void add_machine(const MachineHealth& machine) {
    if (machine.is_stale) add({TaskKind::stale_report}, machine);
    if (!machine.problems.empty())
      add({machine.is_service_down ? TaskKind::service_down : TaskKind::problems}, machine, machine.problems.front());
    if (machine.description.lacks_page_file()) {
      add({TaskKind::no_page_file}, machine);
    } else if (machine.past.ran_out_of_commit_recently()) {
      add({TaskKind::commit_ran_out}, machine);
    }
    for (const EnvironmentHealth& environment : machine.environments) add_environment(machine, environment);
  }

  std::vector<FleetTask> take() {
    std::vector<FleetTask> tasks;
    tasks.reserve(tasks_.size());
    for (auto& [key, task] : tasks_) tasks.push_back(std::move(task));
    std::ranges::stable_sort(tasks, std::greater{}, [](const FleetTask& task) { return task.hosts.size(); });
    return tasks;
  }

 private:
  void add_environment(const MachineHealth& machine, const EnvironmentHealth& environment) {
    const auto add_here = [&](const FleetTask& wanted, const Message& example = {}) -> FleetTask& {
      FleetTask& task = add(wanted, machine, example);
      task.hosts_by_environment[environment.path].insert(machine.host);
      for (const FrameworkBuild& build : environment.frameworks) {
        const Version cuda = Version::parse(build.cuda);
        if (cuda.is_known() && (!task.cuda.is_known() || task.cuda < cuda)) task.cuda = cuda;
      }
      return task;
    };
    const Who owner = environment.ownership.is_shared ? Who::admin : Who::user;
    const bool is_patching = machine.description.mode.value_or(Mode::patch) == Mode::patch;
    if (environment.writable_bytes > 0) add_here({is_patching ? TaskKind::writable_fatbin : TaskKind::not_patching});
    if (environment.failed_files > 0) add_here({TaskKind::failed_files});
    if (!environment.unchecked.empty()) add_here({TaskKind::not_checked, owner}, environment.unchecked.front());
    if (environment.has_code_for_gpu == false)
      add_here({TaskKind::no_code_for_gpu, owner, "", environment.frameworks}, environment.why_no_code);
    bool has_task_for_own_gpu = false;
    for (const ReportedFinding& finding : environment.findings) {
      const std::optional<FindingId> id = kFindingIds.find(finding.id);
      const Who who = finding.who == Who::admin ? Who::admin : owner;
      FleetTask wanted{TaskKind::finding, who, finding.id};
      if (id == FindingId::driver_too_old) wanted = {TaskKind::driver_too_old};
      if (id == FindingId::no_kernel_image) wanted = {TaskKind::no_kernel_image, who, "", environment.frameworks};
      has_task_for_own_gpu = has_task_for_own_gpu || id == FindingId::no_kernel_image;
      FleetTask& task = add_here(wanted, finding.summary);
      task.can_be_repaired = task.can_be_repaired && finding.can_be_repaired;
    }
    if (environment.lacks_code_for_own_gpu && !has_task_for_own_gpu)
      add_here({TaskKind::no_kernel_image, owner, "", environment.frameworks}).can_be_repaired = false;
  }

  FleetTask& find_or_add(const FleetTask& wanted) {
    const bool is_for_user = wanted.who == Who::user;
    return tasks_.try_emplace({wanted.kind, wanted.finding_id, wanted.builds, is_for_user}, wanted).first->second;
  }

  FleetTask& add(const FleetTask& wanted, const MachineHealth& machine, const Message& example = {}) {
    FleetTask& task = find_or_add(wanted);
    task.hosts.insert(machine.host);
    task.gpus.insert(machine.gpus.begin(), machine.gpus.end());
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
