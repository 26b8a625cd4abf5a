#include "protocol/json.h"

#include "core/base/text.h"
#include "core/base/time.h"
#include "protocol/daily_result.h"
#include "protocol/json_members.h"
#include "protocol/requests.h"

namespace nvpe {
namespace spelling {
namespace {

constexpr NameTable<Principal::Kind, 2> kPrincipals{
    {{{Principal::Kind::users, "users"}, {Principal::Kind::system, "system"}}}};

constexpr NameTable<bool, 2> kErrorOrWarning{{{{true, "error"}, {false, "warning"}}}};

constexpr ListOf<> kList;
constexpr OrNull<> kOrNull;
constexpr NullIfEmpty kNullIfEmpty;

struct AsCapability {
  static Json write(Capability capability) { return capability_text(capability); }
  static void read(const Json& json, Capability& capability) {
    capability = parse_capability(json.get<std::string>()).value_or(0);
  }
};

struct AsIsoTime {
  static Json write(std::chrono::sys_seconds time) { return iso_time(time); }
  static void read(const Json& json, std::chrono::sys_seconds& time) {
    time = parse_iso_time(json.get<std::string>()).value();
  }
};

struct AsContainers {
  static Json write(const GpuCode& code) { return json_of(code); }
  static void read(const Json& json, GpuCode& code) { code = parse_gpu_code(json); }
};

struct AsWhetherItRuns {
  static Json write(GpuVerdict verdict) { return or_null(is_running(verdict)); }
  static void read(const Json& json, GpuVerdict& verdict) {
    if (!json.is_null()) verdict = json.get<bool>() ? GpuVerdict::runs : GpuVerdict::fails;
  }
};

struct AsActAs {
  static Json write(const ActAs& act_as) { return act_as.text(); }
  static void read(const Json& json, ActAs& act_as) { act_as = ActAs::parse(json.get<std::string>()); }
};

struct AsPrincipal {
  static Json write(const Principal& principal) {
    return principal.kind == Principal::Kind::account ? principal.sid.text()
                                                      : std::string(kPrincipals.name(principal.kind));
  }
  static void read(const Json& json, Principal& principal) {
    const std::optional<Principal::Kind> kind = kPrincipals.find(json.get<std::string>());
    principal = kind ? Principal{*kind} : Principal::account(Sid(json.get<std::string>()));
  }
};

struct AsItsPath {
  static Json write(const Profile& profile) { return profile.path; }
  static void read(const Json& json, Profile& profile) { json.get_to(profile.path); }
};

struct AsCounts {
  std::optional<State> left_out{};

  Json write(const StateCounts& counts) const {
    Json json = Json::object();
    for (const auto& [state, name] : kStates.rows) {
      if (state != left_out) json[std::string(name)] = counts.of(state);
    }
    return json;
  }
  void read(const Json& json, StateCounts& counts) const {
    for (const auto& [state, name] : kStates.rows) {
      if (state != left_out) counts.add(state, json.at(name));
    }
  }
};

}  // namespace

void members(auto& field, Is<FileStatus> auto& file) {
  field("path", file.path);
  field("state", file.outcome.state, by_name(kStates));
  field("reason", file.outcome.explanation);
  field("fatbin_bytes", file.outcome.fatbin_bytes);
  field("reason_id", file.outcome.reason, by_name(kReasons));
  if (field.has("unrecorded", file.outcome.unrecorded)) field("unrecorded", file.outcome.unrecorded);
}

// As `list` gives a file.
struct WithGpuCode {
  static void all_members(auto& field, auto& file) {
    members(field, file);
    if (file.outcome.fatbin_bytes == 0) return;
    field("writable", file.outcome.writable);
    field("containers", file.outcome.code, AsContainers{});
  }
  static Json write(const FileStatus& file) {
    Writer writer;
    all_members(writer, file);
    return std::move(writer.json);
  }
  static void read(const Json& json, FileStatus& file) {
    const Reader reader{json};
    all_members(reader, file);
  }
};

void members(auto& field, Is<FileList> auto& list) {
  field("files", list.files, ListOf<WithGpuCode>{});
  field("omitted", list.omitted);
}

void members(auto& field, Is<Gpu> auto& gpu) {
  field("name", gpu.name);
  field("capability", gpu.capability, AsCapability{});
}

void members(auto& field, Is<Root> auto& root) {
  field("path", root.path);
  field("act_as", root.act_as, AsActAs{});
  if (field.has("mode", root.mode)) field("mode", *root.mode, by_name(kModes));
  if (field.has("signed", root.patch_signed)) field("signed", *root.patch_signed, by_name(kSkipOrPatch));
}

void members(auto& field, Is<RootStatus> auto& status) {
  members(field, status.root);
  field("problem", status.problem, kOrNull);
}

void members(auto& field, Is<EnvironmentSummary> auto& summary) {
  field("path", summary.environment.path);
  field("kind", summary.environment.kind, by_name(kEnvironmentKinds));
  field("owner", summary.owner, kNullIfEmpty);
  field("torch", summary.torch.version, kNullIfEmpty);
  field("cuda", summary.torch.cuda, kNullIfEmpty);
  field("counts", summary.counts, AsCounts{State::no_fatbin});
  field("saved_bytes", summary.saved_bytes);
  field("writable_bytes", summary.writable_bytes);
  field("would_save_bytes", summary.patchable_bytes);
  field("runs_on_gpu", summary.gpu_verdict, AsWhetherItRuns{});
  field("largest_files", summary.largest_files, kList);
  field("shared", summary.is_shared);
}

void members(auto& field, Is<HealthProblem> auto& problem) {
  field("id", problem.id);
  field("severity", problem.is_error, by_name(kErrorOrWarning));
  field("summary", problem.summary);
  field("environment", problem.environment, kNullIfEmpty);
  field("detail", problem.detail, kNullIfEmpty);
  field("fix", problem.fix);
  field("command", problem.command, kNullIfEmpty);
}

void members(auto& field, Is<DailyResult> auto& result) {
  field("time", result.time, AsIsoTime{});
  field("driver_reset_days", result.driver_reset_days);
  field("problems", result.problems, kList);
  field("shared_environments", result.shared_environments, kList);
}

void members(auto& field, Is<UnlistedStatus> auto& folder) {
  field("path", folder.path);
  field("reason", folder.cause);
}

void members(auto& field, Is<AbsentVolume> auto& volume) {
  field("serial", volume.serial);
  field("files", volume.files);
}

void members(auto& field, Is<Totals> auto& totals) {
  field("patched", totals.patched);
  field("restored", totals.restored);
  field("files_checked", totals.files_checked);
  field("scans", totals.scans);
  field("overflows", totals.overflows);
}

void members(auto& field, Is<Status> auto& status) {
  field("version", status.version);
  field("mode", status.mode, by_name(kModes));
  field("configured_mode", status.configured_mode, by_name(kModes));
  field("audit_reason", status.audit_reason, kOrNull);
  field("paused", status.paused);
  field("scanning", status.scanning);
  field("discover", status.discover);
  field("problems", status.problems, kList);
  field("roots", status.roots, kList);
  field("gpus", status.gpus, kList);
  field("totals", status.totals);
  field("counts", status.counts, AsCounts{});
  field("environments", status.environments, kList);
  field("attention", status.attention, kList);
  field("unlisted", status.unlisted, kList);
  field.derived("would_save_bytes", status.patchable_bytes());
  field("unrecorded", status.unrecorded);
  field("restore_finished", status.restore_finished);
  field("not_restored", status.not_restored, kList);
  field("absent_volumes", status.absent_volumes, kList);
  field("warnings", status.warnings, kList);
  field("files_for_admin", status.files_for_admin);
  field("health", status.health, kList);
  field("health_checked", status.health_checked, kNullIfEmpty);
}

void members(auto& field, Is<EventRecord> auto& event) {
  field("number", event.number);
  field("time", event.time);
  field("id", event.id);
  field.derived("level", kLevels.name(level_of(event.id)));
  field("message", event.message);
  field("environment", event.fields.environment, kNullIfEmpty);
  field("count", event.fields.count, kOrNull);
  field("bytes", event.fields.bytes, kOrNull);
  field("reason", event.fields.reason, kNullIfEmpty);
}

void members(auto& field, Is<std::vector<EventRecord>> auto& events) { field("events", events, kList); }

void members(auto& field, Is<Edit> auto& edit) {
  field("time", edit.time);
  field("action", edit.action, by_name(kEditActions));
  field("path", edit.path);
  field("by", edit.by);
  field("fatbin_bytes", edit.fatbin_bytes);
}

void members(auto& field, Is<HistoryPage> auto& page) {
  field("changes", page.edits, kList);
  field("next", page.next, kOrNull);
  field("damaged_lines", page.damaged_lines);
}

// Only those that can keep the patch off a file.
void members(auto& field, Is<Settings> auto& settings) {
  field("mode", settings.mode, by_name(kModes));
  field("discover", settings.discover);
  field("exclude", settings.exclude, kList);
  field("signed", settings.rules.patch_signed, by_name(kSkipOrPatch));
  field("hard_links", settings.rules.patch_hard_links, by_name(kSkipOrPatch));
  field("root", settings.roots, kList);
}

void members(auto& field, Is<PathRules> auto& rules) {
  field("mode", rules.mode, by_name(kModes));
  field("left_out", rules.rule_against, kNullIfEmpty);
  if (!field.has("scan_root", rules.coverage)) return;
  field("settings", rules.settings);
  field("source_folder", rules.source_folder, kNullIfEmpty);
  field("scan_root", rules.coverage->scan_root);
  field("in_root", rules.coverage->in_configured_root);
  field("profile", rules.coverage->profile, OrNull<AsItsPath>{});
  field("automatic", rules.coverage->is_automatic);
  field("principal", rules.coverage->principal, AsPrincipal{});
}

void members(auto& field, Is<Install> auto& install) {
  field("environment", install.environment);
  field("stamp", install.stamp);
  field("quiet_ms", install.quiet_ms);
}

void members(auto& field, Is<RecentInstalls> auto& recent) {
  field("installs", recent.installs, kList);
  field("may_warn_of_commit", recent.may_warn_of_commit);
}

void members(auto& field, Is<Refusal> auto& refusal) {
  field("error", refusal.kind, by_name(kEnumNames<Refusal::Kind>));
  field("message", refusal.message);
}

}  // namespace spelling

namespace {

constexpr spelling::ByType kByType;
constexpr int kDailyResultFormat = 1;

template <class Reply>
Reply parse_reply(const Json& json) {
  try {
    Reply reply{};
    kByType.read(json, reply);
    return reply;
  } catch (const std::exception& error) {
    throw std::runtime_error(formatted(
        "the service is a different version of nvpe. Use the nvpectl that was installed with the service ({})",
        error.what()));
  }
}

}  // namespace

Json json_of(const FileStatus& file) { return kByType.write(file); }
Json json_of(const std::vector<Gpu>& gpus) { return spelling::kList.write(gpus); }
Json json_of(const Root& root) { return kByType.write(root); }
Json json_of(const HealthProblems& problems) { return spelling::kList.write(problems); }
Json json_of(const Status& status) { return kByType.write(status); }
Json json_of(const FileList& list) { return kByType.write(list); }
Json json_of(const std::vector<EventRecord>& events) { return kByType.write(events); }
Json json_of(const HistoryPage& page) { return kByType.write(page); }
Json json_of(const PathRules& rules) { return kByType.write(rules); }
Json json_of(const RecentInstalls& recent) { return kByType.write(recent); }
Json json_of(const Refusal& refusal) { return kByType.write(refusal); }

Status parse_status(const Json& reply) { return parse_reply<Status>(reply); }
FileList parse_file_list(const Json& reply) { return parse_reply<FileList>(reply); }
std::vector<EventRecord> parse_events(const Json& reply) { return parse_reply<std::vector<EventRecord>>(reply); }
HistoryPage parse_history(const Json& reply) { return parse_reply<HistoryPage>(reply); }
PathRules parse_path_rules(const Json& reply) { return parse_reply<PathRules>(reply); }
RecentInstalls parse_installs(const Json& reply) { return parse_reply<RecentInstalls>(reply); }

std::optional<Refusal> parse_refusal(const Json& reply) {
  return reply.contains("error") ? std::optional(parse_reply<Refusal>(reply)) : std::nullopt;
}

std::string daily_result_text(const DailyResult& result) {
  Json json{{"format", kDailyResultFormat}};
  json.update(kByType.write(result));
  return json_text(json) + '\n';
}

std::optional<DailyResult> parse_daily_result(std::string_view text) {
  try {
    const Json json = parse_json(text);
    if (json.at("format") != kDailyResultFormat) return std::nullopt;
    return parse_reply<DailyResult>(json);
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

Json json_of(const GpuCode& code) {
  Json containers = Json::array();
  for (const auto& [targets, count] : code.containers)
    containers.push_back({{"targets", GpuCode{{{targets, count}}}.target_names()}, {"count", count}});
  return containers;
}

GpuCode parse_gpu_code(const Json& containers) {
  GpuCode code;
  for (const Json& container : containers) {
    std::set<Target> targets;
    for (const Json& name : container.at("targets")) targets.insert(parse_target(name.get<std::string>()));
    code.containers[targets] = container.at("count");
  }
  return code;
}

Json with_schema(Json fields) {
  Json reply{{"schema", kSchema}};
  for (auto field = fields.begin(); field != fields.end(); ++field) reply[field.key()] = std::move(field.value());
  return reply;
}

}  // namespace nvpe
