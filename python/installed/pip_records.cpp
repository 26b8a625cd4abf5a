#include "python/installed/pip_records.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/editable.h"
#include "core/env/wheel_record.h"
#include "python/installed/editable_installs.h"
#include "python/installed/metadata.h"
#include "python/installed/modules.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

// The mark of an epoch, as in 1!2.0, is the one other character that a version can have.
bool is_usable_version(const std::string& version) { return is_plain_word(replaced(version, "!", ".")); }

// The metadata decides, as it does for pip. The record's name is only a fallback.
bool read_name_and_version(std::string_view metadata, Distribution& package) {
  const std::vector<std::string> names = field_values(metadata, "Name");
  const std::vector<std::string> versions = field_values(metadata, "Version");
  if (!names.empty() && is_plain_word(names.front())) package.name = normal_name(names.front());
  if (!versions.empty() && is_usable_version(versions.front())) package.version = versions.front();
  return !package.name.empty() && !package.version.empty();
}

void read_requirements(const MetadataFiles& files, std::string_view metadata, const Python& python,
                       Distribution& package) {
  std::vector<std::string> lines = field_values(metadata, "Requires-Dist");
  if (lines.empty()) lines = requirements_of_egg(files.text("requires.txt"));
  for (const std::string& line : lines) {
    std::optional<Requirement> requirement = parse_requirement(line, python);
    if (requirement && !is_provided_by_python(requirement->name))
      package.requirements.push_back(std::move(*requirement));
  }
}

// Returns the names of the files among them that can make it an editable install.
std::set<std::string> read_file_list(const MetadataFiles& files, Distribution& package) {
  std::set<std::string> markers;
  read_wheel_record(files.text("RECORD"), [&](const RecordedFile& file) {
    if (is_editable_marker(file.path)) markers.emplace(file.path);
    add_recorded_file(package, package.folder, {std::string(file.path), std::string(file.hash), file.size});
  });
  // pip wrote this list for what setup.py installed. Its paths start from the record.
  const std::string older_list = package.has_files ? "" : files.text("installed-files.txt");
  for (const std::string_view path : split(older_list, "\r\n")) {
    if (path.starts_with("../") || path.starts_with("..\\"))
      add_recorded_file(package, package.folder, {std::string(path.substr(3)), ""});
  }
  return markers;
}

std::vector<std::string> declared_modules(const MetadataFiles& files) {
  constexpr std::size_t kMostDeclared = 100;
  std::vector<std::string> modules;
  const std::string text = files.text("top_level.txt");
  for (const std::string_view name : split(text, " \t\r\n")) {
    if (is_public_module(name) && modules.size() < kMostDeclared) modules.emplace_back(name);
  }
  return modules;
}

// An egg lists no files, and a package from a folder may have only its metadata here.
void add_unrecorded_modules(std::vector<std::string> declared, Distribution& package) {
  if (declared.empty() && !package.is_from_an_index && package.code.empty())
    declared = {replaced(package.name, "-", "_")};
  for (const std::string& module : declared) package.packages.insert(folded(module));
  package.modules = std::move(declared);
  choose_modules(package, 2);
}

}  // namespace

bool is_record_name(std::string_view name) {
  return ends_with_folded(name, ".dist-info") || ends_with_folded(name, ".egg-info");
}

std::vector<std::string> records_in(Disk& disk, const std::string& module_folder) {
  if (ends_with_folded(module_folder, ".egg")) return {join_path(module_folder, "EGG-INFO")};
  std::vector<std::string> records;
  for (const Entry& entry : peek_entries(disk, module_folder)) {
    // pip renames what it is about to remove to ~ame.
    if (is_record_name(entry.name) && !entry.name.starts_with('~'))
      records.push_back(join_path(module_folder, entry.name));
  }
  return records;
}

Distribution distribution_named_by(const std::string& record) {
  const std::string_view file = name_of(is_record_name(record) ? record : parent_of(record));
  std::string name;
  std::string_view version;
  for (const std::string_view part : split(file.substr(0, file.rfind('.')), "-")) {
    if (!name.empty() && leading_number(part)) {
      version = part;
      break;
    }
    name.append(name.empty() ? "" : "-").append(part);
  }
  return {.name = is_plain_word(name) ? normal_name(name) : "",
          .version = is_usable_version(std::string(version)) ? std::string(version) : "",
          .folder = std::string(parent_of(record)),
          .conda_name = {},
          .record = record};
}

std::optional<Distribution> read_pip_record(Disk& disk, const std::string& record, const Python& python) {
  const MetadataFiles files(disk, record);
  // An uninstall can leave the folder behind with nothing of use in it.
  if (!files.has("METADATA") && !files.has("PKG-INFO") && !files.has("RECORD")) return std::nullopt;
  Distribution package = distribution_named_by(record);
  const std::string metadata = files.core_metadata();
  if (!read_name_and_version(metadata, package)) return std::nullopt;
  package.is_from_an_index = ends_with_folded(record, ".dist-info") && !files.has("direct_url.json");
  package.tags = field_values(files.text("WHEEL"), "Tag");
  read_requirements(files, metadata, python, package);
  const std::set<std::string> markers = read_file_list(files, package);
  derive_modules(package);
  const bool may_be_editable = !package.is_from_an_index;
  if (may_be_editable) add_editable_source(disk, python, markers, declared_modules(files), package);
  if (package.modules.empty() && !package.is_editable() && (may_be_editable || !package.has_files))
    add_unrecorded_modules(declared_modules(files), package);
  return package;
}

}  // namespace nvpe
