#include "report/pages/task_rows.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/shell.h"
#include "core/base/text.h"
#include "diagnose/doctor/advice.h"
#include "report/pages/machine_rows.h"
#include "report/report.h"

namespace nvpe {
namespace {

struct TaskText {
  Message title;
  Message instructions;
  std::string command{};           // the same on each machine
  std::string environment_verb{};  // or else an nvpectl command to run for each environment
  std::string environment_flags{};
};

std::vector<std::string> as_list(const std::set<std::string>& names) { return {names.begin(), names.end()}; }

// Empty for a finding that `repair` never fixes.
Message repair_title(std::optional<FindingId> id) {
  if (!id) return {};
  switch (*id) {
    case FindingId::cpu_only_build: return tr("Replace CPU-only builds");
    case FindingId::dll_missing: return tr("Install missing DLLs");
    case FindingId::dll_bad_image: return tr("Replace DLLs that Windows cannot load");
    case FindingId::dll_init_failed: return tr("Fix DLLs that fail to initialize");
    case FindingId::dll_symbol_missing: return tr("Replace DLLs that have the wrong version");
    case FindingId::module_missing: return tr("Install missing modules");
    case FindingId::numpy_abi: return tr("Install a compatible version of NumPy");
    case FindingId::package_conflict: return tr("Remove packages that overwrite each other");
    case FindingId::package_mismatch: return tr("Install compatible package versions");
    default: return {};
  }
}

TaskText fix_in_each_environment(const Message& title, bool can_be_repaired) {
  if (can_be_repaired)
    return {title, tr("This command shows its plan, and asks before it changes anything:"), "", "repair"};
  return {title, tr("This command shows the cause and the next step:"), "", "doctor"};
}

TaskText fix_of_fault(const Message& title, const HealthProblem& fault) {
  return {title, tr_if_known(fault.fix), fault.command};
}

TaskText ask_status(const Message& title) {
  return {title, tr("On each machine, this command shows the cause and the fix:"), "nvpectl status"};
}

TaskText driver_update_text(const FleetTask& task) {
  Messages sentences;
  if (task.cuda.is_known()) {
    sentences.push_back(tr("Install a driver that supports CUDA {version} or later.",
                           {{"version", formatted("{}.{}", task.cuda[0], task.cuda[1])}}));
  }
  if (!task.drivers.empty())
    sentences.push_back(tr("Installed now: {drivers}.", {{"drivers", some_of(as_list(task.drivers), 6)}}));
  sentences.push_back(tr("This command shows the driver's version and the newest CUDA that it supports:"));
  return {tr("Update the NVIDIA driver"), joined(sentences, verbatim(" ")), "nvidia-smi"};
}

TaskText text_for(const FleetTask& task, const Fleet& fleet) {
  const Message builds = task.builds.empty() ? tr("the GPU libraries") : build_titles(task.builds);
  switch (task.kind) {
    case TaskKind::no_report:
      return {
          tr("Collect the missing reports"),
          tr("These machines are in the roster but have no report. Check that each is on and has nvpe installed, and "
             "that nvpectl config show names this share as report_to. This command shows why a report was not saved:"),
          "nvpectl status"};
    case TaskKind::stale_report:
      return {tr("Update reports that are more than a week old"),
              tr("This page may be out of date for these machines. Check that each is on, and run this there in an "
                 "elevated prompt. If no report arrives, nvpectl status says why:"),
              command_to_check_again()};
    case TaskKind::upgrade_nvpe:
      return {
          tr("Upgrade nvpe"),
          tr("Before version 3.0.0, nvpe has no daily check, and cannot tell a faulty driver from a machine without "
             "an NVIDIA card. Run this in an elevated cmd, in the folder that has the new installer:"),
          "start /wait msiexec /i nvpe.msi /qn"};
    case TaskKind::service_down:
      return {tr("Start the nvpe service"),
              tr("The report failed because the service did not respond. The next daily check updates the report. To "
                 "start the service, run this in an elevated prompt:"),
              "sc.exe start nvpe"};
    case TaskKind::problems:
      return {tr("Investigate the problems that these machines report"),
              tr("The Machines table below lists them all. This command shows the service's own problems:"),
              "nvpectl status"};
    case TaskKind::driver_too_old: return driver_update_text(task);
    case TaskKind::no_page_file: return fix_of_fault(tr("Turn on the page file"), missing_page_file());
    case TaskKind::page_file_too_small: return ask_status(tr("Enlarge the page file"));
    case TaskKind::driver_not_working: return ask_status(tr("Fix the NVIDIA driver"));
    case TaskKind::runtime_too_old: return fix_of_fault(tr("Update the Visual C++ runtime"), old_cpp_runtime({}));
    case TaskKind::rebuild_environment:
      return {tr("Rebuild environments in an admin-only folder"), reason_to_rebuild(), "", "setup"};
    case TaskKind::commit_ran_out:
      return {tr("Enlarge the page file, or use fewer workers"),
              tr("These machines reached their commit limit in the week of the report or the week before. This "
                 "command shows which jobs use the memory now:"),
              "nvpectl top"};
    case TaskKind::no_kernel_image:
      return fix_in_each_environment(tr("Replace {builds}, which cannot run on {cards|these machines' GPUs}",
                                        {{"builds", builds}, {"cards", printable(some_of(as_list(task.gpus)))}}),
                                     task.can_be_repaired);
    case TaskKind::no_code_for_gpu:
      return {tr("Replace {builds} before you move to {card}",
                 {{"card", gpu_title(fleet.gpu.value())}, {"builds", builds}}),
              tr("This command names a build that supports that GPU, and the command that installs it:"), "", "doctor",
              " --gpu " + capability_text(fleet.gpu.value().capability)};
    case TaskKind::not_patching:
      return {tr("Switch the service to patch mode"),
              tr("In audit mode, GPU code stays writable and takes memory in every worker. This command "
                 "shows the mode, and whether it was forced:"),
              "nvpectl status"};
    case TaskKind::writable_fatbin:
      return {tr("Find out why GPU code is still writable"),
              tr("Writable GPU code takes memory in every worker. This command shows why each file was not "
                 "patched:"),
              "nvpectl list"};
    case TaskKind::failed_files:
      return {tr("Check the files that nvpe could not read or patch"),
              tr("This command shows the reason for each file:"), "nvpectl list"};
    case TaskKind::not_checked:
      return {tr("Check the environments that the report could not check"),
              tr("Run this command in the shell where the environment is used:"), "", "doctor"};
    case TaskKind::finding: break;
  }
  const Message title = repair_title(kFindingIds.find(task.finding_id));
  if (title.empty())
    return fix_in_each_environment(tr("Investigate the finding {id}", {{"id", task.finding_id}}), false);
  return fix_in_each_environment(title, task.can_be_repaired);
}

// A user may have chosen the path. If it cannot be quoted safely, the command goes without it.
bool can_be_an_argument(const std::string& path) {
  const bool is_quoted_for_linux = path.starts_with('/');
  return is_safe_in_quotes(path) && !path.starts_with('-') &&
         !(is_quoted_for_linux && path.find_first_of("&'") != std::string::npos);
}

// `repair` refuses from the other prompt.
Message prompt_for(const FleetTask& task, const TaskText& text, const std::string& path) {
  const auto writers = task.writers.find(path);
  if (text.environment_verb != "repair" || writers == task.writers.end()) return {};
  return writers->second == Writers::admins ? tr("Use an elevated prompt.") : tr("Use a prompt that is not elevated.");
}

// For the environments that are on the most machines, such as a course's.
PageData environment_commands(const FleetTask& task, const TaskText& text, std::size_t& shown) {
  constexpr std::size_t kMostCommands = 3;
  using Place = decltype(task.hosts_by_environment)::value_type;
  std::vector<const Place*> places;
  places.reserve(task.hosts_by_environment.size());
  for (const Place& place : task.hosts_by_environment) places.push_back(&place);
  std::ranges::stable_sort(places, std::greater{}, [](const Place* place) { return place->second.size(); });
  places.resize(std::min(places.size(), kMostCommands));
  PageData commands = PageData::array();
  for (const Place* place : places) {
    const auto& [path, hosts] = *place;
    shown += hosts.size();
    const Message where = some_of(as_list(hosts));
    Messages notes{hosts == task.hosts ? Message() : tr("On {hosts}.", {{"hosts", where}}),
                   prompt_for(task, text, path)};
    std::erase_if(notes, [](const Message& note) { return note.empty(); });
    if (task.kind == TaskKind::rebuild_environment) {
      commands.push_back({{"text", printable(rebuild_command(path))},
                          {"note", printable(tr("For {path} on {hosts}.", {{"path", path}, {"hosts", where}}))}});
    } else if (can_be_an_argument(path)) {
      commands.push_back(
          {{"text", formatted("nvpectl {} {}{}", text.environment_verb, as_argument(path), text.environment_flags)},
           {"note", printable(joined(notes, verbatim(" ")))}});
    } else {
      commands.push_back({{"text", formatted("nvpectl {}{}", text.environment_verb, text.environment_flags)},
                          {"note", printable(tr("On {hosts}, after activating this environment: {path}",
                                                {{"hosts", where}, {"path", path}}))}});
    }
  }
  return commands;
}

}  // namespace

PageData task_rows(std::span<const FleetTask> tasks, const Fleet& fleet) {
  PageData rows = PageData::array();
  for (const FleetTask& task : tasks) {
    const TaskText text = text_for(task, fleet);
    const bool is_by_environment = !text.environment_verb.empty();
    std::size_t shown = 0;
    PageData commands = is_by_environment ? environment_commands(task, text, shown) : PageData::array();
    if (!text.command.empty()) commands.push_back({{"text", text.command}, {"note", ""}});
    rows.push_back({{"id", printable(task.id())},
                    {"title", printable(text.title)},
                    {"instructions", printable(text.instructions)},
                    {"example", printable(task.example)},
                    {"commands", std::move(commands)},
                    {"machines", task.hosts.size()},
                    {"environments", task.environment_count()},
                    {"more", is_by_environment ? task.environment_count() - shown : 0},
                    {"hosts", printable(joined(as_list(task.hosts), ", "))}});
  }
  return rows;
}

}  // namespace nvpe
