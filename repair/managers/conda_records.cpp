#include "repair/managers/conda_records.h"

#include <algorithm>
#include <map>

#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "python/installed/lookup.h"
#include "python/installed/versions.h"
#include "repair/managers/tools.h"

namespace nvpe::repair {
namespace {

constexpr std::size_t kLargestCondaFile = 32 << 20;

Json read_json(Disk& disk, const std::string& path) { return parse_json(peek_text(disk, path, kLargestCondaFile)); }

Json member(const Json& object, const char* name) { return object.is_object() ? object.value(name, Json()) : Json(); }

// A package's URL ends with the platform and the file.
std::string channel_in(const Json& record) {
  const std::string url = text_at(record, "url");
  const std::size_t file = url.rfind('/');
  if (file != std::string::npos && file > 0) return url.substr(0, url.rfind('/', file - 1));
  return record.contains("base_url") ? text_at(record, "base_url") : text_at(record, "channel");
}

CondaBuild build_in(const Json& record) {
  return {channel_in(record), text_at(record, record.contains("build") ? "build" : "build_string")};
}

std::optional<std::uint64_t> size_in(const Json& record) {
  const Json size = member(record, "size");
  return size.is_number_unsigned() ? std::optional(size.get<std::uint64_t>()) : std::nullopt;
}

// A package for every platform does not know where site-packages lies.
std::string installed_path(const std::string& path, bool is_noarch_python) {
  if (is_noarch_python && path.starts_with("site-packages/")) return "Lib/" + path;
  if (is_noarch_python && path.starts_with("python-scripts/")) return "Scripts" + path.substr(path.find('/'));
  return path;
}

bool leads_out(std::string_view path) {
  return path.empty() || path.front() == '/' || path.front() == '\\' || contains(path, ":") ||
         std::ranges::count(split(path, "/\\"), "..") > 0;
}

}  // namespace

std::optional<std::string> conda_record_of(Disk& disk, const std::string& environment, const std::string& name) {
  for (std::string& path : paths_matching(disk, join_path(environment, formatted("conda-meta/{}-*.json", name)))) {
    if (std::ranges::count(name_of(path).substr(name.size()), '-') == 2) return std::move(path);
  }
  return std::nullopt;
}

PackageChange reinstall_from(Disk& disk, const std::string& record) {
  const Json fields = read_json(disk, record);
  const std::string version = text_at(fields, "version");
  return {text_at(fields, "name"), version,          version, Source::conda,
          build_in(fields),        build_in(fields), "",      size_in(fields)};
}

std::optional<PackageChanges> changes_in_conda_answer(std::string_view output) {
  const Json answer = parse_json(json_within(output));
  if (member(answer, "success") != true) return std::nullopt;
  const Json actions = member(answer, "actions");
  std::map<std::string, PackageChange> by_name;
  const auto change_for = [&](const Json& package) -> PackageChange& {
    const std::string name = text_at(package, "name");
    return by_name.try_emplace(name, PackageChange{name, "", "", Source::conda}).first->second;
  };
  for (const Json& package : member(actions, "UNLINK")) {
    change_for(package).from = text_at(package, "version");
    change_for(package).from_build = build_in(package);
  }
  for (const Json& package : member(actions, "LINK")) {
    change_for(package).to = text_at(package, "version");
    change_for(package).to_build = build_in(package);
    change_for(package).bytes = size_in(package);
  }
  for (const Json& package : member(actions, "FETCH")) {
    if (by_name.contains(text_at(package, "name"))) change_for(package).bytes = size_in(package);
  }
  PackageChanges changes;
  for (auto& [name, change] : by_name) {
    if (!is_plain_word(name) || (!change.to.empty() && leads_out(change.result()))) return std::nullopt;
    changes.push_back(std::move(change));
  }
  return changes;
}

std::optional<CachedPackage> read_cached_package(Disk& disk, const std::string& folder) {
  const Json record = read_json(disk, join_path(folder, "info/repodata_record.json"));
  const Json paths = member(read_json(disk, join_path(folder, "info/paths.json")), "paths");
  if (text_at(record, "url").empty() || !paths.is_array()) return std::nullopt;
  const Json noarch = member(read_json(disk, join_path(folder, "info/link.json")), "noarch");
  CachedPackage package{text_at(record, "url"), channel_in(record), {}, {}};
  const bool is_noarch_python = text_at(noarch, "type") == "python" || text_at(record, "noarch") == "python";
  for (const Json& file : paths) {
    const std::string path = text_at(file, "_path");
    if (leads_out(path)) return std::nullopt;
    if (text_at(file, "path_type") == "directory") continue;
    package.files.push_back({join_path(folder, path), installed_path(path, is_noarch_python),
                             file.contains("prefix_placeholder") ? "" : text_at(file, "sha256")});
  }
  for (const Json& entry_point : member(noarch, "entry_points")) {
    const std::string text = entry_point.is_string() ? entry_point.get<std::string>() : "";
    const std::string name(trimmed(std::string_view(text).substr(0, text.find('='))));
    if (leads_out(name)) return std::nullopt;
    for (const char* ending : {".exe", "-script.py"})
      package.launchers.push_back(formatted("Scripts/{}{}", name, ending));
  }
  return package;
}

}  // namespace nvpe::repair
