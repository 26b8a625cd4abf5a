#include "repair/transaction/package_record.h"

#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/wheel_record.h"
#include "repair/transaction/contents.h"
#include "repair/transaction/listings.h"
#include "repair/transaction/record_paths.h"

namespace nvpe::backup {
namespace {

// A path that climbs out of the environment keeps its leading "..".
std::string path_from(std::string_view folder, std::string_view relative) {
  if (relative.starts_with('/') || relative.starts_with('\\') || contains(relative, ":")) return std::string(relative);
  std::string path(folder);
  for (const std::string_view name : split(relative, "/\\")) {
    if (name == ".." && !path.empty() && name_of(path) != "..") {
      path.resize(parent_of(path).size());
    } else if (name != ".") {
      path = path_below(path, name);
    }
  }
  return path;
}

std::string text_in(const Json& object, const char* key) {
  return object.contains(key) && object[key].is_string() ? object[key].get<std::string>() : "";
}

std::vector<PackageFile> files_of_conda_package(const Json& record) {
  PathMap<std::string> hashes;
  if (record.contains("paths_data") && record["paths_data"].contains("paths")) {
    for (const Json& file : record["paths_data"]["paths"]) {
      // conda writes the environment's path into some files, and has other names for those of a noarch package.
      const std::string in_prefix = text_in(file, "sha256_in_prefix");
      std::string path = path_from("", text_in(file, "_path"));
      if (path.starts_with("site-packages/")) path = path_below("Lib", path);
      if (path.starts_with("python-scripts/")) path = path_below("Scripts", name_of(path));
      hashes[path] = folded(in_prefix.empty() ? text_in(file, "sha256") : in_prefix);
    }
  }
  std::vector<PackageFile> files;
  if (!record.contains("files")) return files;
  for (const Json& file : record["files"]) {
    if (!file.is_string()) continue;
    const std::string path = path_from("", file.get<std::string>());
    files.push_back({path, hashes[path]});
  }
  return files;
}

// No list has hashes. Without installed-files.txt, pip and uv delete the whole folders that top_level.txt names.
std::vector<PackageFile> files_of_egg(Listings& listings, const std::string& record) {
  std::vector<PackageFile> files;
  const auto add_all_at = [&](const std::string& path) {
    for (std::string& file : listings.files_at(path)) files.push_back({std::move(file)});
  };
  const auto text_of = [&](std::string_view name) {
    const std::string path = path_below(record, name);
    return listings.has_file(path) ? read_whole_file(listings.disk(), listings.absolute(path)) : "";
  };
  add_all_at(record);
  const std::string site(parent_of(record));
  if (!ends_with_folded(record, ".egg-info")) add_all_at(path_below(site, "easy-install.pth"));
  const std::string installed = text_of("installed-files.txt");
  for (const std::string_view line : split(installed, "\r\n")) {
    if (const std::string path = path_from(record, line); !stays_inside(path) || listings.has_file(path))
      files.push_back({path});
  }
  const std::string modules = installed.empty() ? text_of("top_level.txt") : "";
  for (const std::string_view name : split(modules, "\r\n")) {
    const std::string module = path_from(site, name);
    if (!module.starts_with(site + '/')) continue;
    for (const char* suffix : {"", ".py", ".pyc", ".pyo"}) add_all_at(module + suffix);
  }
  return files;
}

}  // namespace

PackageRecord parse_record(const std::string& record, std::string_view text) {
  PackageRecord parsed{record};
  if (is_conda_record(record)) {
    parsed.files = files_of_conda_package(parse_json(text));
    parsed.files.push_back({record});
  } else {
    read_wheel_record(text, [&](const RecordedFile& file) {
      if (!file.path.empty()) parsed.files.push_back({path_from(parent_of(record), file.path), file.sha256()});
    });
  }
  return parsed;
}

PackageRecord read_record(Listings& listings, const std::string& record) {
  const bool is_wheel = ends_with_folded(record, ".dist-info");
  if (!is_wheel && !is_conda_record(record)) return {record, files_of_egg(listings, record)};
  const std::string list = is_wheel ? path_below(record, "RECORD") : record;
  if (!listings.has_file(list)) return {record};
  PackageRecord parsed = parse_record(record, read_whole_file(listings.disk(), listings.absolute(list)));
  // Some installers record absolute paths.
  for (PackageFile& file : parsed.files) {
    if (const auto relative = relative_to(listings.environment(), file.path)) file.path = path_from("", *relative);
  }
  return parsed;
}

RecordedHashes hashes_in_records(Listings& listings, const std::vector<std::string>& records) {
  RecordedHashes hashes;
  for (const std::string& record : records) {
    if (!ends_with_folded(record, ".dist-info") && !is_conda_record(record)) continue;
    for (PackageFile& file : read_record(listings, record).files) hashes[file.path].push_back(std::move(file.sha256));
  }
  return hashes;
}

}  // namespace nvpe::backup

namespace nvpe {

PackageRecord read_package_record(Disk& disk, const std::string& environment, const std::string& record) {
  const std::string relative = backup::path_from("", relative_to(environment, record).value_or(record));
  backup::require_inside(relative, environment);
  backup::Listings listings(disk, environment);
  PackageRecord parsed = backup::read_record(listings, relative);
  for (const PackageFile& file : parsed.files) backup::require_inside(file.path, environment);
  return parsed;
}

}  // namespace nvpe
