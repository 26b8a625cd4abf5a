#include "service/engine/saved_state.h"

#include <algorithm>

#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/replacement.h"
#include "core/base/text.h"
#include "core/patch/data_folder.h"

namespace nvpe {
namespace {

constexpr int kFormat = 1;
constexpr std::size_t kLargestFile = 32 << 20;

Json assignments_json(const std::vector<Assignment>& assignments) {
  Json list = Json::array();
  for (const Assignment& assignment : assignments) {
    Json values = Json::array();
    for (const SettingValue& value : assignment.values) {
      values.push_back({{"text", value.text},
                        {"origin", value.origin},
                        {"act_as", or_null(value.act_as)},
                        {"root_keys", value.root_keys}});
    }
    list.push_back({{"name", assignment.name}, {"origin", assignment.origin}, {"values", values}});
  }
  return list;
}

std::vector<Assignment> parse_assignments(const Json& list) {
  std::vector<Assignment> assignments;
  for (const Json& json : list) {
    Assignment& assignment = assignments.emplace_back(Assignment{json.at("name"), {}, json.at("origin")});
    for (const Json& value : json.at("values")) {
      assignment.values.push_back({value.at("text"), value.at("origin"), unless_null<std::string>(value.at("act_as"))});
      if (value.contains("root_keys")) value["root_keys"].get_to(assignment.values.back().root_keys);
    }
  }
  return assignments;
}

RememberedSettings parse_settings(const Json& json) {
  const Json& stamp = json.at("file_stamp");
  return {parse_assignments(json.at("policy")), unless_null<std::string>(json.at("app_control")),
          parse_assignments(json.at("file")),
          stamp.is_null() ? std::nullopt : std::optional(Stamp{stamp.at(0), stamp.at(1)})};
}

MdmRules::Cache parse_app_locker(const Json& json) {
  MdmRules::Cache cache;
  for (const Json& entry : json.at("entries"))
    cache[entry.at("path")] = {{entry.at("size"), entry.at("modified")}, entry.at("folder"), entry.at("enforces")};
  return cache;
}

// Without the public forms, which only the Event Log needs.
Json saved_event_json(const RecentEvent& recent) {
  const Event& event = recent.event;
  return {{"number", recent.number},
          {"time", iso_time(recent.time)},
          {"id", event.id},
          {"message", event.message},
          {"for_everyone", event.audience == Audience::everyone()},
          {"for_account", or_null(event.audience.sid.text())},
          {"environment", event.fields.environment},
          {"count", or_null(event.fields.count)},
          {"bytes", or_null(event.fields.bytes)},
          {"reason", event.fields.reason}};
}

RecentEvents parse_saved_events(const Json& json) {
  RecentEvents events;
  for (const Json& saved : json.at("events")) {
    const std::optional<std::string> account = unless_null<std::string>(saved.at("for_account"));
    const Audience narrow = account ? Audience::account(Sid(*account)) : Audience::admins();
    const EventFields fields{saved.at("environment"), unless_null<std::uint64_t>(saved.at("count")),
                             unless_null<std::uint64_t>(saved.at("bytes")), saved.at("reason")};
    const std::optional<std::chrono::sys_seconds> time = parse_iso_time(saved.at("time"));
    const std::uint64_t number = saved.at("number");
    if (!time || (!events.empty() && number <= events.back().number)) return {};
    events.push_back({number,
                      *time,
                      {saved.at("id"), saved.at("message"),
                       saved.at("for_everyone") == true ? Audience::everyone() : narrow, fields}});
  }
  return events;
}

template <class Parse>
auto load(Disk& disk, const std::string& path, Parse parse) -> std::optional<decltype(parse(Json()))> {
  try {
    const Json json = parse_json(peek_text(disk, path, kLargestFile));
    if (json.at("format") == kFormat) return parse(json);
  } catch (const Json::exception&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

SavedState::SavedState(Disk& own_disk, const std::string& data_folder)
    : disk_(own_disk),
      settings_path_(join_path(join_path(data_folder, kStateFolderName), "settings.json")),
      environments_path_(join_path(join_path(data_folder, kStateFolderName), "environments.json")),
      plain_path_(join_path(join_path(data_folder, kStateFolderName), "plain-libraries.json")),
      links_path_(join_path(join_path(data_folder, kStateFolderName), "excluded-links.json")),
      app_locker_path_(join_path(join_path(data_folder, kStateFolderName), "app-locker.json")),
      announced_path_(join_path(join_path(data_folder, kStateFolderName), "announced.json")),
      events_path_(join_path(join_path(data_folder, kStateFolderName), "events.json")),
      settings_(load(disk_, settings_path_, parse_settings)) {
  const auto parse_paths = [](const Json& json) { return json.at("paths").get<std::vector<std::string>>(); };
  environments_ = load(disk_, environments_path_, parse_paths).value_or(std::vector<std::string>{});
  const auto parse_digests = [](const Json& json) { return json.at("digests").get<PlainLibraries>(); };
  plain_ = load(disk_, plain_path_, parse_digests).value_or(PlainLibraries{});
  std::ranges::sort(plain_);
  const auto parse_links = [](const Json& json) { return RememberedLinks{json.at("patterns"), json.at("links")}; };
  links_ = load(disk_, links_path_, parse_links).value_or(RememberedLinks{});
  app_locker_ = load(disk_, app_locker_path_, parse_app_locker).value_or(MdmRules::Cache{});
  const auto parse_announced = [](const Json& json) { return json.at("problems").get<AnnouncedProblems>(); };
  announced_ = load(disk_, announced_path_, parse_announced).value_or(AnnouncedProblems{});
}

RecentEvents SavedState::read_events() const {
  return load(disk_, events_path_, parse_saved_events).value_or(RecentEvents{});
}

void SavedState::remember(const RememberedSettings& settings) {
  if (settings_ == settings && is_on_disk(settings_path_)) return;
  const std::optional<Stamp>& stamp = settings.file_stamp;
  const Json json{{"format", kFormat},
                  {"policy", assignments_json(settings.policy)},
                  {"app_control", or_null(settings.app_control)},
                  {"file", assignments_json(settings.file)},
                  {"file_stamp", stamp ? Json::array({stamp->size, stamp->modified}) : Json()}};
  problem_ = save(settings_path_, json_text(json));
  if (problem_) {
    problem_ = formatted("The current settings cannot be saved for the next start: {}.", *problem_);
  } else {
    settings_ = settings;
  }
}

void SavedState::remember(const std::vector<std::string>& environments) {
  if (environments_ == environments && is_on_disk(environments_path_)) return;
  if (!save(environments_path_, json_text({{"format", kFormat}, {"paths", environments}})))
    environments_ = environments;
}

void SavedState::remember(const PlainLibraries& libraries) {
  if (plain_ == libraries && is_on_disk(plain_path_)) return;
  if (!save(plain_path_, json_text({{"format", kFormat}, {"digests", libraries}}))) plain_ = libraries;
}

void SavedState::remember(const RememberedLinks& links) {
  if (links_ == links && (links.patterns.empty() || is_on_disk(links_path_))) return;
  if (!save(links_path_, json_text({{"format", kFormat}, {"patterns", links.patterns}, {"links", links.links}})))
    links_ = links;
}

void SavedState::remember(const MdmRules::Cache& app_locker) {
  if (app_locker_ == app_locker && (app_locker.empty() || is_on_disk(app_locker_path_))) return;
  Json entries = Json::array();
  for (const auto& [path, known] : app_locker) {
    entries.push_back({{"path", path},
                       {"size", known.stamp.size},
                       {"modified", known.stamp.modified},
                       {"folder", known.is_folder},
                       {"enforces", known.enforces}});
  }
  if (!save(app_locker_path_, json_text({{"format", kFormat}, {"entries", entries}}))) app_locker_ = app_locker;
}

void SavedState::remember(const AnnouncedProblems& announced) {
  if (announced_ == announced && (announced.empty() || is_on_disk(announced_path_))) return;
  if (!save(announced_path_, json_text({{"format", kFormat}, {"problems", announced}}))) announced_ = announced;
}

void SavedState::remember(const RecentEvents& events) {
  if (events.empty() || (last_saved_event_ == events.back().number && is_on_disk(events_path_))) return;
  Json list = Json::array();
  for (const RecentEvent& event : events) list.push_back(saved_event_json(event));
  if (!save(events_path_, json_text({{"format", kFormat}, {"events", list}}))) last_saved_event_ = events.back().number;
}

bool SavedState::is_on_disk(const std::string& path) const {
  try {
    return disk_.has_entry(path);
  } catch (const IoError&) {
    return false;
  }
}

std::optional<std::string> SavedState::save(const std::string& path, const std::string& text) {
  try {
    replace_file(disk_, path, text + '\n');
    return std::nullopt;
  } catch (const IoError& error) {
    return error.what();
  }
}

}  // namespace nvpe
