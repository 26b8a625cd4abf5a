#include "report/saved_report.h"

#include <algorithm>
#include <memory>
#include <set>

#include "core/base/encoding.h"
#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "core/image/gpu_fit.h"
#include "protocol/json.h"
#include "protocol/requests.h"

namespace nvpe {
namespace {

class InvalidReport : public std::exception {
 public:
  explicit InvalidReport(const Message& reason) : reason_(std::make_shared<Message>(reason)) {}
  const Message& reason() const { return *reason_; }

 private:
  std::shared_ptr<const Message> reason_;  // so that copying cannot throw
};

// Earlier releases lack some fields, so these two treat an absent or null field as empty.
std::string text_field(const Json& object, std::string_view name) {
  const auto field = object.find(name);
  return field == object.end() || field->is_null() ? "" : field->get<std::string>();
}

std::span<const Json> list_field(const Json& object, std::string_view name) {
  const auto field = object.find(name);
  if (field == object.end() || field->is_null()) return {};
  return field->get_ref<const Json::array_t&>();
}

Messages messages_field(const Json& object, std::string_view name) {
  Messages messages;
  for (const Json& text : list_field(object, name)) messages.push_back(tr_if_known(text.get<std::string>()));
  return messages;
}

std::uint64_t number_field(const Json& object, std::string_view name) {
  if (!object.at(name).is_number_unsigned())
    throw InvalidReport(tr("the field {field} is not a whole number", {{"field", name}}));
  return object.at(name);
}

std::optional<std::uint64_t> optional_number_field(const Json& object, std::string_view name) {
  if (!object.contains(name) || object.at(name).is_null()) return std::nullopt;
  return number_field(object, name);
}

std::chrono::sys_seconds parse_time_field(const std::string& text, std::string_view name) {
  const auto time = parse_iso_time(text);
  if (!time) throw InvalidReport(tr("the field {field} is not a valid time", {{"field", name}}));
  return *time;
}

MachineDescription parse_machine_description(const Json& json) {
  return {text_field(json, "driver"),
          optional_number_field(json, "ram_bytes"),
          optional_number_field(json, "page_file_bytes"),
          optional_number_field(json, "commit_limit_bytes"),
          text_field(json, "windows_build"),
          kModes.find(text_field(json, "mode")),
          text_field(json, "driver_cuda"),
          optional_number_field(json, "driver_reset_days")};
}

MachinePast parse_machine_past(const Json& report) {
  MachinePast past;
  if (const std::string time = text_field(report, "first_patch"); !time.empty())
    past.first_patch = parse_time_field(time, "first_patch");
  for (const Json& json : list_field(report, "weeks")) {
    TroubleWeek week{start_of_week(parse_time_field(text_field(json, "start") + "T00:00Z", "weeks[].start"))};
    for (const auto& [trouble, name] : kTroubles.rows) {
      if (const auto count = optional_number_field(json, name)) week.counts[trouble] = *count;
    }
    past.weeks.push_back(std::move(week));
  }
  return past;
}

void check_against_gpu(const Gpu& gpu, const Json& json, EnvironmentHealth& environment) {
  const auto add = [&](const GpuJudgement& judgement) {
    const std::optional<bool> runs = is_running(judgement.verdict);
    if (!runs || environment.has_code_for_gpu == false) return;
    environment.has_code_for_gpu = runs;
    environment.why_no_code = judgement.reason;
  };
  for (const Json& library : list_field(json, "gpu_code"))
    add(judge_library({text_field(library, "file"), parse_gpu_code(library.at("containers"))}, {&gpu, 1}));
  for (const FrameworkBuild& build : environment.frameworks) add(judge_cuda(build.cuda, {&gpu, 1}));
}

// Before 3.0.0, a report recorded at most whose profile an environment was in. Anything else may be shared.
Ownership parse_ownership(const Json& json) {
  if (json.contains("shared"))
    return {json.at("shared"), json.value("named", false), enum_from_name<Writers>(text_field(json, "writers"))};
  if (json.contains("owner")) return {text_field(json, "owner").empty()};
  const std::string path = json.at("path");
  return {!glob_matches("?:/Users/*/**", path) || glob_matches("?:/Users/Public/**", path)};
}

EnvironmentHealth parse_environment_health(const Json& json, const std::optional<Gpu>& gpu) {
  EnvironmentHealth environment{.path = json.at("path"),
                                .kind = text_field(json, "kind"),
                                .owner = text_field(json, "owner"),
                                .python = text_field(json, "python"),
                                .ownership = parse_ownership(json),
                                .saved_bytes = number_field(json, "saved_bytes"),
                                .writable_bytes = number_field(json, "writable_bytes"),
                                .skipped_bytes = optional_number_field(json, "skipped_bytes").value_or(0),
                                .failed_files = optional_number_field(json, "failed_files").value_or(0),
                                .unchecked = messages_field(json, "unchecked"),
                                .lacks_code_for_own_gpu = !list_field(json, "without_gpu_code").empty()};
  for (const Json& build : list_field(json, "frameworks"))
    environment.frameworks.push_back({build.at("name"), text_field(build, "version"), text_field(build, "cuda")});
  for (const Json& finding : list_field(json, "findings")) {
    const std::string id = finding.at("id");
    const Severity severity = kSeverities.find(text_field(finding, "severity")).value_or(Severity::error);
    if (severity == Severity::info || kFindingIds.find(id) == FindingId::writable_fatbin) continue;
    environment.findings.push_back({id, severity, tr_if_known(text_field(finding, "summary")),
                                    kWhos.find(text_field(finding, "who")).value_or(Who::user),
                                    finding.value("repairable", true)});
  }
  if (!json.contains("findings") && environment.lacks_code_for_own_gpu) {
    environment.findings.push_back({std::string(kFindingIds.name(FindingId::no_kernel_image)), Severity::error,
                                    tr("A library has no code for the GPU.")});
  }
  if (gpu) check_against_gpu(*gpu, json, environment);
  return environment;
}

// Any machine can write to the share, so no command is taken from a report. Before 3.0.0, a report had only the facts.
void add_faults_and_warnings(const Json& report, MachineHealth& machine) {
  machine.predates_health_checks = !report.contains("health") && !machine.has_failed;
  if (machine.predates_health_checks) {
    if (machine.description.lacks_page_file()) machine.faults = {missing_page_file()};
    machine.warnings = {
        {.id = std::string(enum_name(HealthId::not_checked)),
         .summary = tr("This machine's nvpe is older than 3.0.0, and does not check its health.").english(),
         .is_error = false}};
  }
  for (const Json& json : list_field(report, "health")) {
    if (!text_field(json, "environment").empty()) continue;
    HealthProblem problem{json.at("id"), text_field(json, "summary"), text_field(json, "detail")};
    problem.is_error = text_field(json, "severity") == enum_name(Severity::error);
    HealthProblems& list = problem.is_error ? machine.faults : machine.warnings;
    list.push_back(std::move(problem));
  }
}

Message report_too_large() { return tr("it is larger than {size}", {{"size", human_size(kLargestReport)}}); }

Json parse_report_json(std::string_view text) {
  if (text.size() > kLargestReport) throw InvalidReport(report_too_large());
  if (text.empty()) throw InvalidReport(tr("it is empty"));
  Json json = parse_json(decoded_text(text));
  if (json.is_discarded()) throw InvalidReport(tr("it is not JSON, or is truncated"));
  const bool is_status = json.contains("mode");
  if (!(json.contains("error") || json.contains("environments")) || is_status || json.at("schema") != kSchema)
    throw InvalidReport(tr("it is not the output of nvpectl report --json"));
  return json;
}

MachineHealth parse_machine_health(const Json& json, const std::string& path, const std::optional<Gpu>& gpu) {
  MachineHealth machine{.host = text_field(json, "host"),
                        .file = path,
                        .time = text_field(json, "time"),
                        .past = parse_machine_past(json),
                        .problems = messages_field(json, "problems")};
  if (machine.host.empty()) machine.host = name_of(path).substr(0, name_of(path).rfind('.'));
  if (!machine.time.empty()) machine.time = iso_time(parse_time_field(machine.time, "time"));  // to sort as text
  if (json.contains("error")) {
    machine.has_failed = true;
    machine.is_service_down = text_field(json, "error") == "unreachable";
    machine.problems.push_back(tr("The report failed: {reason}.", {{"reason", text_field(json, "message")}}));
  }
  if (json.contains("machine")) machine.description = parse_machine_description(json.at("machine"));
  add_faults_and_warnings(json, machine);
  for (const Json& card : list_field(json, "gpus"))
    machine.gpus.push_back({card.at("name"), parse_capability(text_field(card, "capability")).value_or(0)});
  for (const Json& environment : list_field(json, "environments"))
    machine.environments.push_back(parse_environment_health(environment, gpu));
  if (machine.description.mode == Mode::restore) {  // earlier releases did not count these bytes as skipped
    for (EnvironmentHealth& environment : machine.environments) environment.skipped_bytes = environment.writable_bytes;
  }
  // problem_texts() saved these a second time.
  const std::vector<std::string> texts = texts_of(machine.verdict_on_environments().unchecked, Language::english);
  const std::set<std::string> repeated(texts.begin(), texts.end());
  std::erase_if(machine.problems, [&](const Message& problem) { return repeated.contains(problem.english()); });
  return machine;
}

}  // namespace

std::variant<MachineHealth, Message> read_saved_report(Disk& disk, const std::string& path,
                                                       const std::optional<Gpu>& gpu) {
  try {
    const auto file = disk.open(path, Access::read);
    const std::uint64_t size = file->stamp().size;
    if (size > kLargestReport) return report_too_large();
    return parse_saved_report(read_text(*file, 0, size), path, gpu);
  } catch (const IoError& error) {
    return verbatim(error.what());
  }
}

std::variant<MachineHealth, Message> parse_saved_report(std::string_view text, const std::string& path,
                                                        const std::optional<Gpu>& gpu) {
  try {
    return parse_machine_health(parse_report_json(text), path, gpu);
  } catch (const Json::exception&) {
    return tr("a field is missing or has the wrong type");
  } catch (const InvalidReport& invalid) {
    return invalid.reason();
  } catch (const std::runtime_error& error) {
    return verbatim(error.what());
  }
}

}  // namespace nvpe
