// The work that a fleet needs. It follows from the reports' facts and finding ids, and never from their text.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <map>
#include <set>

#include "core/base/enum_names.h"
#include "core/base/versions.h"
#include "report/fleet.h"

namespace nvpe {

// This order breaks ties between tasks that affect equally many machines.
BOOST_DEFINE_ENUM_CLASS(TaskKind, no_report, service_down, driver_not_working, driver_too_old, no_page_file,
                        page_file_too_small, runtime_too_old, commit_ran_out, rebuild_environment,
                        no_kernel_image,  // for the machine's own GPU
                        no_code_for_gpu,  // for the GPU given with --gpu
                        not_patching, writable_fatbin, failed_files, finding, not_checked, problems, upgrade_nvpe,
                        stale_report)

// The tasks are listed in this order.
enum class TaskScope { machine, shared_environment, own_environment };

struct FleetTask {
  TaskKind kind{};
  Who who = Who::admin;
  std::string finding_id{};              // for TaskKind::finding
  std::vector<FrameworkBuild> builds{};  // those without code for a GPU
  std::set<std::string> hosts{};
  std::map<std::string, std::set<std::string>> hosts_by_environment{};
  std::set<std::string> gpus{};                  // of those machines
  std::set<std::string> drivers{};               // of those machines
  Version cuda{};                                // the newest that those environments were built with
  Message example{};                             // from one of the reports
  bool can_be_repaired = true;                   // in all of those environments
  TaskScope scope = TaskScope::own_environment;  // the first that applies
  std::map<std::string, Writers> writers{};      // by environment, where the reports say

  std::string id() const { return kind == TaskKind::finding ? finding_id : std::string(enum_name(kind)); }
  std::size_t environment_count() const;
};

// The admin's come first, then by their scope, and then by the number of machines.
std::vector<FleetTask> tasks_for(const Fleet& fleet);

nlohmann::ordered_json tasks_json(const std::vector<FleetTask>& tasks);

}  // namespace nvpe
