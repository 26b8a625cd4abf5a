#include "python/installed/distributions.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/path_key.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "core/env/wheel_record.h"
#include "python/installed/lookup.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

constexpr std::size_t kLargestRecord = 32 << 20;
// Each is some ten times what the largest real environments have.
constexpr std::size_t kMostDistributions = 5000;
constexpr std::size_t kMostLibraries = 100'000;
constexpr std::size_t kMostModules = 1'000'000;

// By the record's folder.
using PipRecords = PathMap<std::size_t>;

bool is_record_name(std::string_view name) {
  return ends_with_folded(name, ".dist-info") || ends_with_folded(name, ".egg-info");
}

// The values of one field in METADATA or WHEEL.
std::vector<std::string> fields_named(std::string_view text, std::string_view name) {
  std::vector<std::string> values;
  for (const std::string_view line : split(text, "\r\n")) {
    if (line.starts_with(name)) values.emplace_back(trimmed(line.substr(name.size())));
  }
  return values;
}

void add_recorded_file(Distribution& distribution, std::string_view base, std::string_view relative,
                       std::string_view hash) {
  constexpr std::size_t kEnoughOfAHash = 15;
  distribution.has_files = true;
  if (relative.ends_with(".so")) distribution.has_linux_libraries = true;
  const bool is_library = is_library_name(relative);
  if (is_library) distribution.libraries.push_back(resolved_path(base, relative));
  if (base != distribution.folder) {
    constexpr std::string_view kSite = "lib/site-packages/";
    if (distribution.folder.empty() || !starts_with_folded(relative, kSite)) return;
    relative.remove_prefix(kSite.size());
  }
  if (relative.starts_with("..") || (!is_library && !relative.ends_with(".py")) || contains(relative, "-info/")) return;
  distribution.code.push_back({std::string(relative), std::string(hash.substr(0, kEnoughOfAHash))});
  const std::string_view top = relative.substr(0, relative.find_first_of("/."));
  const bool is_package = relative.substr(top.size()) == "/__init__.py";
  if (is_package) distribution.packages.insert(folded(top));
}

bool is_identifier(std::string_view name) {
  return is_plain_word(name) && name.find_first_of("+-") == std::string_view::npos && !leading_number(name);
}

// The shallowest, as google.protobuf is in a folder that packages share. Of several, the one with the package's name.
std::vector<std::string> modules_among(const Distribution& distribution) {
  std::vector<std::string> modules;
  std::ptrdiff_t least_depth = 3;
  for (const RecordedCode& file : distribution.code) {
    const bool is_package = file.path.ends_with("/__init__.py");
    if (!is_package && (contains(file.path, "/") || ends_with_folded(file.path, ".dll"))) continue;
    std::string name = is_package ? replaced(file.path.substr(0, file.path.rfind('/')), "/", ".")
                                  : file.path.substr(0, file.path.find('.'));
    const std::ptrdiff_t depth = std::ranges::count(name, '.');
    if (depth > least_depth || !is_identifier(name) || name.starts_with('_') || name == "setup" || name == "conftest" ||
        is_accessory_folder(name.substr(0, name.find('.'))) || contains(name, "mypyc"))
      continue;
    if (std::exchange(least_depth, depth) > depth) modules.clear();
    if (modules.size() < 100) add_once(modules, name);
  }
  const auto namesake = std::ranges::find(modules, distribution.name, normal_name);
  if (namesake != modules.end()) return {*namesake};
  // Beside a package, single files are mostly scripts.
  const auto is_single_file = [&](const std::string& name) {
    return least_depth == 0 && !distribution.packages.contains(folded(name));
  };
  if (!std::ranges::all_of(modules, is_single_file)) std::erase_if(modules, is_single_file);
  modules.resize(std::min<std::size_t>(modules.size(), 2));
  return modules;
}

// An editable install or an old one has its modules elsewhere, or lists no files.
void add_unrecorded_modules(Disk& disk, const std::string& record, Distribution& distribution) {
  static const Pattern mapped(R"(MAPPING[^=\n]*= \{['"](\w+)['"]: ['"](.+?)['"])");
  const std::string named = peek_text(disk, join_path(record, "top_level.txt"));
  for (const std::string_view name : split(named, "\r\n")) {
    if (is_identifier(name) && !name.starts_with('_') && !is_accessory_folder(name) && distribution.modules.size() < 2)
      distribution.modules.emplace_back(name);
  }
  for (const RecordedCode& file : distribution.code) {
    const std::string finder =
        file.path.starts_with("__editable__") ? peek_text(disk, join_path(distribution.folder, file.path)) : "";
    const std::optional<Groups> first = mapped.find(finder);
    if (!first) continue;
    add_once(distribution.modules, std::string(first->at(1)));
    distribution.source_folder = parent_of(replaced(std::string(first->at(2)), "\\\\", "\\"));
  }
  const std::string guessed = replaced(distribution.name, "-", "_");
  if (distribution.modules.empty() && !distribution.is_from_an_index && distribution.code.empty())
    distribution.modules = {guessed};
  for (const std::string& module : distribution.modules) distribution.packages.insert(folded(module));
}

// An egg's requires.txt has sections such as [plots] and [:python_version < "3.8"].
std::vector<std::string> requirement_lines_of_egg(std::string_view text) {
  std::vector<std::string> lines;
  std::string marker;
  for (const std::string_view line : split(text, "\r\n")) {
    if (line.starts_with('[')) {
      marker = line.starts_with("[:") ? formatted(";{}", line.substr(2, line.rfind(']') - 2)) : ";extra";
    } else {
      lines.push_back(std::string(line) + marker);
    }
  }
  return lines;
}

// The folder is named like torch-2.1.0+cu118.dist-info. The egg of a source folder has no version in its name.
std::optional<Distribution> named_by(const std::string& record) {
  const std::string_view name = name_of(record);
  const std::vector<std::string_view> parts = split(name.substr(0, name.rfind('.')), "-");
  if (parts.empty() || !is_plain_word(parts[0]) || (parts.size() > 1 && !is_plain_word(parts[1]))) return std::nullopt;
  return Distribution{normal_name(parts[0]), std::string(parts.size() > 1 ? parts[1] : ""),
                      std::string(parent_of(record)), ""};
}

std::optional<Distribution> read_pip_record(Disk& disk, const std::string& record, const Python& python) {
  std::optional<Distribution> distribution = named_by(record);
  const std::vector<Entry> entries = peek_entries(disk, record);
  const auto has = [&](std::string_view name) {
    return std::ranges::find(entries, name, &Entry::name) != entries.end();
  };
  const bool is_egg = ends_with_folded(record, ".egg-info");
  // An older version can leave its folder behind with nothing in it.
  if (!distribution || (!is_egg && !has("METADATA") && !has("RECORD"))) return std::nullopt;
  // A licence can stand before the requirements.
  const std::string metadata = peek_text(disk, join_path(record, is_egg ? "PKG-INFO" : "METADATA"), 512 << 10);
  const std::string_view head =
      std::string_view(metadata).substr(0, std::min(metadata.find("\n\n"), metadata.find("\n\r\n")));
  if (const auto versions = fields_named(head, "Version:"); distribution->version.empty() && !versions.empty())
    distribution->version = versions.front();
  if (!is_plain_word(distribution->version)) return std::nullopt;
  distribution->is_from_an_index = !is_egg && !has("direct_url.json");
  if (has("WHEEL")) distribution->tags = fields_named(peek_text(disk, join_path(record, "WHEEL")), "Tag:");
  for (const std::string& line : has("requires.txt")
                                     ? requirement_lines_of_egg(peek_text(disk, join_path(record, "requires.txt")))
                                     : fields_named(metadata, "Requires-Dist:")) {
    if (auto requirement = parse_requirement(line, python))
      distribution->requirements.push_back(std::move(*requirement));
  }
  read_wheel_record(peek_text(disk, join_path(record, "RECORD"), kLargestRecord), [&](const RecordedFile& file) {
    add_recorded_file(*distribution, distribution->folder, file.path, file.hash);
  });
  distribution->modules = modules_among(*distribution);
  if (distribution->modules.empty() && (!distribution->is_from_an_index || !distribution->has_files))
    add_unrecorded_modules(disk, record, *distribution);
  return distribution;
}

std::vector<std::string> conda_files(const Json& record) {
  std::vector<std::string> files;
  if (!record.contains("files")) return files;
  for (const Json& file : record["files"]) {
    if (file.is_string()) files.push_back(replaced(file.get<std::string>(), "\\", "/"));
  }
  return files;
}

// conda's Python packages also have a record in pip's form, which names them as Python does.
std::optional<std::string> pip_record_among(const std::vector<std::string>& files, const std::string& top) {
  for (const std::string& file : files) {
    if (!starts_with_folded(file, "lib/site-packages/")) continue;
    const std::vector<std::string_view> names = split(file, "/");
    if (names.size() > 2 && is_record_name(names[2])) return join_path(join_path(top, "Lib/site-packages"), names[2]);
  }
  return std::nullopt;
}

// The file is named like pytorch-2.5.1-cuda126_py312.json.
void add_conda_record(Disk& disk, const std::string& path, const PipRecords& pip_records,
                      std::vector<Distribution>& all) {
  const std::string top(parent_of(parent_of(path)));
  const std::string_view without_build = name_of(path).substr(0, name_of(path).rfind('-'));
  const std::size_t hyphen = without_build.rfind('-');
  if (hyphen == std::string_view::npos || !is_plain_word(without_build)) return;
  const std::string name(without_build.substr(0, hyphen));
  const std::vector<std::string> files = conda_files(parse_json(peek_text(disk, path, kLargestRecord)));

  std::size_t index = all.size();
  if (const std::optional<std::string> record = pip_record_among(files, top)) {
    const auto found = pip_records.find(*record);
    // Where pip has since removed or replaced the package, conda's record stays behind and is wrong.
    if (found == pip_records.end() || peek_text(disk, join_path(*record, "INSTALLER")).starts_with("pip")) return;
    index = found->second;
  } else {
    all.push_back({normal_name(name), std::string(without_build.substr(hyphen + 1)), "", ""});
  }
  Distribution& distribution = all[index];
  distribution.conda_name = name;
  distribution.libraries.clear();
  distribution.tags.clear();  // they tell of the machine that built it
  distribution.code.clear();
  distribution.is_from_an_index = true;
  for (const std::string& file : files) add_recorded_file(distribution, top, file, "");
  if (!distribution.code.empty()) distribution.modules = modules_among(distribution);
}

void check_size(const Environment& environment, const std::vector<Distribution>& all) {
  std::size_t libraries = 0;
  std::size_t modules = 0;
  for (const Distribution& distribution : all) {
    libraries += distribution.libraries.size();
    modules += distribution.code.size();
  }
  if (all.size() <= kMostDistributions && libraries <= kMostLibraries && modules <= kMostModules) return;
  throw std::runtime_error(tr(
      "{environment} has more than {packages} packages, or {libraries} libraries or {modules} modules in their records",
      {{"environment", environment.path},
       {"packages", kMostDistributions},
       {"libraries", kMostLibraries},
       {"modules", kMostModules}}));
}

}  // namespace

bool is_accessory_folder(std::string_view name) {
  static constexpr std::array<std::string_view, 12> kNames{"test",    "tests",    "doc",       "docs",
                                                           "example", "examples", "benchmark", "benchmarks",
                                                           "scripts", "samples",  "demos",     "tutorials"};
  return std::ranges::find(kNames, name) != kNames.end();
}

std::vector<Distribution> list_distributions(Disk& disk, const Python& python) {
  std::vector<Distribution> all;
  for (const std::string& folder : python.module_folders) {
    for (const Entry& entry : peek_entries(disk, folder)) {
      if (auto named = is_record_name(entry.name) ? named_by(join_path(folder, entry.name)) : std::nullopt)
        all.push_back(std::move(*named));
    }
  }
  return all;
}

std::vector<Distribution> read_distributions(Disk& disk, const Environment& environment, const Python& python) {
  std::vector<Distribution> all;
  PipRecords pip_records;
  for (const std::string& folder : python.module_folders) {
    for (const Entry& entry : peek_entries(disk, folder)) {
      if (!is_record_name(entry.name)) continue;
      const std::string record = join_path(folder, entry.name);
      std::optional<Distribution> distribution = read_pip_record(disk, record, python);
      if (!distribution) continue;
      pip_records[record] = all.size();
      all.push_back(std::move(*distribution));
      check_size(environment, all);
    }
  }
  for (const std::string& path : paths_matching(disk, join_path(environment.path, "conda-meta/*.json"))) {
    add_conda_record(disk, path, pip_records, all);
    check_size(environment, all);
  }
  return all;
}

}  // namespace nvpe
