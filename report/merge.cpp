#include "report/merge.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "protocol/json.h"
#include "report/clusters.h"
#include "report/saved_report.h"
#include "report/tasks.h"

namespace nvpe {
namespace {

std::set<std::string> report_files(Disk& disk, const std::vector<std::string>& paths,
                                   std::vector<UnusedFile>& skipped) {
  std::set<std::string> files;
  const auto visit = [&](const std::string& path, const Entry& entry) {
    // Links count too, because a deduplicated or tiered file is listed as one.
    if (entry.kind != EntryKind::folder && ends_with_folded(entry.name, ".json")) files.insert(path);
    return true;
  };
  for (const std::string& path : paths) {
    if (disk.probe(path) == EntryKind::folder) {
      walk(disk, path, visit, [&](const std::string& folder, const IoError& error) {
        skipped.push_back({folder, verbatim(error.what())});
      });
    } else {
      files.insert(path);
    }
  }
  return files;
}

// Any machine can write any host name into its report, but the share lets only a file's creator change it. So the
// file's name is the better evidence of whose report it is.
enum class FileName { unrelated, contains_host, is_host };

FileName file_name_of(const MachineHealth& machine) {
  const std::string name = folded(name_of(machine.file));
  const std::string host = folded(machine.host);
  const std::string label = host.substr(0, host.find('.'));
  for (const std::string& form : {host, label, label.substr(0, kNetbiosLength)}) {
    if (name == form + ".json") return FileName::is_host;
  }
  // As in LAB-1_2026-03-01.json, but not in LAB-12.json.
  const auto words = [](std::string_view text) {
    return formatted("-{}-", replaced(replaced(std::string(text), "_", "-"), ".", "-"));
  };
  return contains(words(name), words(label)) ? FileName::contains_host : FileName::unrelated;
}

// Otherwise the two reports may come from different machines.
bool is_earlier_report_of(const MachineHealth& counted, const MachineHealth& other) {
  const auto counted_time = parse_iso_time(counted.time);
  const auto other_time = parse_iso_time(other.time);
  if (other_time && (!counted_time || *counted_time - *other_time < std::chrono::days(1))) return false;
  if (equal_folded(name_of(counted.file), name_of(other.file))) return true;
  if (file_name_of(counted) == FileName::is_host) return file_name_of(other) != FileName::is_host;
  return file_name_of(counted) == FileName::contains_host && file_name_of(other) == FileName::contains_host;
}

// Keeps the report that counts at the front.
void add_report(std::vector<MachineHealth>& of_one_host, MachineHealth report) {
  const auto rank = [](const MachineHealth& machine) { return std::pair(file_name_of(machine), machine.time); };
  if (!of_one_host.empty()) {
    if (rank(report) > rank(of_one_host.front())) std::swap(report, of_one_host.front());
    report.environments = std::vector<EnvironmentHealth>();  // an archive of daily reports would fill the memory
  }
  of_one_host.push_back(std::move(report));
}

void add_host(Fleet& fleet, std::vector<MachineHealth> reports) {
  MachineHealth& counted = reports.front();
  std::vector<std::string> conflicting;
  for (const MachineHealth& other : std::span(reports).subspan(1)) {
    fleet.superseded.push_back({other.file, tr("{file} is used instead for the host {host}",
                                               {{"file", counted.file}, {"host", counted.host}})});
    if (!is_earlier_report_of(counted, other)) {
      conflicting.push_back(other.file);
    } else if (file_name_of(other) != FileName::unrelated) {
      counted.past.add_patch_time(other.past.first_patch);  // the machine's history may have lost it since
    }
  }
  if (!conflicting.empty()) {
    counted.problems.push_back(
        tr("Other files have the same host name, and may come from another machine: {files}. Rename any cloned "
           "machines, save each report as HOSTNAME.json, and delete the other files.",
           {{"files", some_of(conflicting)}}));
  }
  fleet.machines.push_back(std::move(counted));
}

// The verdicts are computed once, since a machine can have thousands of environments.
void sort_by_urgency(std::vector<MachineHealth>& machines) {
  std::multimap<std::tuple<bool, std::size_t, std::size_t>, MachineHealth, std::greater<>> sorted;
  for (MachineHealth& machine : machines) {
    const Verdict verdict = machine.verdict();
    const std::tuple urgency(!machine.problems.empty() || !machine.faults.empty(), verdict.problems.size(),
                             verdict.unchecked.size());
    sorted.emplace(urgency, std::move(machine));
  }
  machines.clear();
  for (auto& [urgency, machine] : sorted) machines.push_back(std::move(machine));
}

Json unused_files_json(const std::vector<UnusedFile>& files) {
  Json list = Json::array();
  for (const UnusedFile& file : files) list.push_back({{"file", file.file}, {"reason", file.reason.english()}});
  return list;
}

Json machine_health_json(const MachineHealth& machine) {
  Json environments = Json::array();
  for (const EnvironmentHealth& environment : machine.environments) {
    environments.push_back({{"path", environment.path},
                            {"shared", environment.ownership.is_shared},
                            {"python", or_null(environment.python)},
                            {"frameworks", frameworks_json(environment.frameworks)},
                            {"saved_bytes", environment.saved_bytes},
                            {"writable_bytes", environment.writable_bytes},
                            {"failed_files", environment.failed_files},
                            {"findings", environment.finding_ids()},
                            {"has_code_for_gpu", or_null(environment.has_code_for_gpu)}});
  }
  return {{"host", machine.host},
          {"file", machine.file},
          {"time", or_null(machine.time)},
          {"stale", machine.is_stale},
          {"needs_attention", machine.needs_attention()},
          {"problems", machine.problem_texts()},
          {"health", json_of(machine.health_and_warnings())},
          {"gpus", json_of(machine.gpus)},
          {"machine", machine_json(machine.description)},
          {"first_patch", first_patch_json(machine.past)},
          {"weeks", weeks_json(machine.past)},
          {"environments", std::move(environments)}};
}

}  // namespace

Fleet merge_reports(Disk& disk, const std::vector<std::string>& paths, const std::optional<Gpu>& gpu,
                    std::chrono::sys_seconds now) {
  Fleet fleet{now, gpu};
  const std::string week_ago = iso_time(now - std::chrono::weeks(1));
  const std::string tomorrow = iso_time(now + std::chrono::days(1));
  std::map<std::string, std::vector<MachineHealth>> by_host;
  for (const std::string& file : report_files(disk, paths, fleet.skipped)) {
    std::variant<MachineHealth, Message> read = read_saved_report(disk, file, gpu);
    MachineHealth* machine = std::get_if<MachineHealth>(&read);
    if (machine == nullptr) {
      fleet.skipped.push_back({file, std::get<Message>(read)});
    } else if (machine->time > tomorrow) {
      // It would never become stale, and would hide every later report from that host.
      fleet.skipped.push_back({file, tr("its time is in the future, so a clock is wrong")});
    } else {
      machine->is_stale = machine->time < week_ago;
      std::vector<MachineHealth>& of_its_host = by_host[folded(machine->host)];
      add_report(of_its_host, std::move(*machine));
    }
  }
  for (auto& [host, reports] : by_host) add_host(fleet, std::move(reports));
  sort_by_urgency(fleet.machines);
  return fleet;
}

Json fleet_json(const Fleet& fleet) {
  Json machines = Json::array();
  for (const MachineHealth& machine : fleet.machines) machines.push_back(machine_health_json(machine));
  Json json{{"time", iso_time(fleet.time)},
            {"passed_over", unused_files_json(fleet.skipped)},
            {"superseded", unused_files_json(fleet.superseded)}};
  if (fleet.missing) json["missing"] = *fleet.missing;
  json["tasks"] = tasks_json(tasks_for(fleet));
  json["clusters"] = Json::array();
  for (const Cluster& cluster : failure_clusters(fleet))
    json["clusters"].push_back(
        {{"host", cluster.host}, {"id", kTroubles.name(cluster.trouble)}, {"count", cluster.times}});
  json["machines"] = std::move(machines);
  return json;
}

}  // namespace nvpe
