#include "report/csv.h"

#include <algorithm>

#include "core/base/text.h"

namespace nvpe {
namespace {

// Excel evaluates a cell that starts like a formula, even in quotes. Where it splits at semicolons, it ignores quotes.
std::string csv_cell(const std::string& text) {
  const std::string plain = printable(text);
  std::string cell = "\"";
  for (std::size_t start = 0; start < plain.size();) {
    const std::size_t end = std::min(plain.find(';', start), plain.size() - 1) + 1;
    const std::string part = plain.substr(start, end - start);
    const std::size_t first = part.find_first_not_of(" \"");
    if (first != std::string::npos && part.find_first_of("=+-@") == first) cell += '\'';
    cell += replaced(part, "\"", "\"\"");
    start = end;
  }
  return cell + '"';
}

// The label stops Excel from turning 1.12.1 into a date, or 11.10 into 11.1.
std::string labelled(std::string_view label, const std::string& version) {
  return version.empty() ? "" : formatted("{} {}", label, version);
}

// Without it, Excel reads the file in the machine's legacy code page.
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string cells(std::initializer_list<std::string> texts) {
  std::vector<std::string> quoted;
  std::ranges::transform(texts, std::back_inserter(quoted), csv_cell);
  return joined(quoted, ",");
}

constexpr std::string_view kMachineColumns = "driver,ram_bytes,page_file_bytes,commit_limit_bytes,windows_build,mode";

std::string machine_cells(const MachineDescription& machine) {
  const auto number = [](std::optional<std::uint64_t> bytes) { return bytes ? std::to_string(*bytes) : ""; };
  return formatted(
      "{},{},{},{},{}", csv_cell(labelled("NVIDIA", machine.driver)), number(machine.ram_bytes),
      number(machine.page_file_bytes), number(machine.commit_limit_bytes),
      cells({labelled("build", machine.windows_build), std::string(machine.mode ? kModes.name(*machine.mode) : "")}));
}

std::string runs_on_gpu(const Report& report, const ReportedEnvironment& entry, const FileStatus& file) {
  const std::optional<bool> runs = is_running(entry.gpu_verdict_on(file, report.gpus));
  if (!runs) return {};
  if (!*runs) return "no";
  // Code for the GPU is not enough if doctor found a problem, as with a build for CUDA 10.
  return entry.gpu_status() == GpuStatus::runs || entry.gpu_status() == GpuStatus::not_applicable ? "yes" : "";
}

}  // namespace

std::string report_csv(const Report& report) {
  std::string csv = formatted(
      "{}environment,kind,owner,torch,cuda,path,state,reason,targets,runs_on_gpu,fatbin_bytes,host,python,frameworks,"
      "findings,{}\r\n",
      kByteOrderMark, kMachineColumns);
  for (const ReportedEnvironment& entry : report.environments) {
    const EnvironmentSummary& summary = entry.summary;
    std::vector<std::string> finding_ids;
    for (const Finding* finding : entry.problem_findings()) finding_ids.emplace_back(kFindingIds.name(finding->id));
    const std::string first =
        cells({summary.environment.path, std::string(kEnvironmentKinds.name(summary.environment.kind)), summary.owner,
               labelled("torch", summary.torch.version), labelled("CUDA", summary.torch.cuda)});
    const std::string last = cells({report.host, labelled("Python", entry.python),
                                    build_titles(entry.frameworks).english(), joined(finding_ids, " ")}) +
                             ',' + machine_cells(report.machine);
    if (entry.files.empty()) csv += formatted("{},{},0,{}\r\n", first, cells({"", "", "", "", ""}), last);
    for (const FileStatus& file : entry.files) {
      const Outcome& outcome = file.outcome;
      const std::string own = cells({file.path, std::string(kStates.name(outcome.state)), outcome.explanation,
                                     joined(outcome.code.target_names(), " "), runs_on_gpu(report, entry, file)});
      csv += formatted("{},{},{},{}\r\n", first, own, outcome.fatbin_bytes, last);
    }
  }
  return csv;
}

std::string fleet_csv(const Fleet& fleet) {
  std::string csv = formatted(
      "{}host,time,stale,problems,environment,kind,owner,python,frameworks,findings,has_code_for_gpu,saved_bytes,"
      "writable_bytes,failed_files,{},gpus,health\r\n",
      kByteOrderMark, kMachineColumns);
  const std::vector<EnvironmentHealth> one_empty_row(1);
  for (const MachineHealth& machine : fleet.machines) {
    const std::string first =
        cells({machine.host, machine.time, machine.is_stale ? "yes" : "no", joined(machine.problem_texts(), " ")});
    std::vector<std::string> fault_ids;
    std::ranges::transform(machine.faults, std::back_inserter(fault_ids), &HealthProblem::id);
    const std::string last =
        machine_cells(machine.description) + ',' + cells({joined(machine.gpu_names(), "; "), joined(fault_ids, " ")});
    for (const EnvironmentHealth& environment : machine.environments.empty() ? one_empty_row : machine.environments) {
      const std::string has_code = environment.has_code_for_gpu == true ? "yes" : "no";
      const std::string own =
          cells({environment.path, environment.kind, environment.owner, labelled("Python", environment.python),
                 build_titles(environment.frameworks).english(), joined(environment.finding_ids(), " "),
                 environment.has_code_for_gpu.has_value() ? has_code : ""});
      csv += formatted("{},{},{},{},{},{}\r\n", first, own, environment.saved_bytes, environment.writable_bytes,
                       environment.failed_files, last);
    }
  }
  for (const std::string& name : fleet.missing_names())
    csv += formatted("{},,,,,,,,,,,{},,\r\n", cells({name, "", "", "It is in the roster, and has no report."}),
                     machine_cells({}));
  return csv;
}

}  // namespace nvpe
