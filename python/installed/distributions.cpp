#include "python/installed/distributions.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/path_key.h"
#include "core/base/text.h"
#include "python/installed/conda_records.h"
#include "python/installed/lookup.h"
#include "python/installed/pip_records.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

// Each is about ten times what the largest real environments have.
constexpr std::size_t kMostDistributions = 5000;
constexpr std::size_t kMostLibraries = 100'000;
constexpr std::size_t kMostModules = 1'000'000;

void check_size(const Environment& environment, const std::vector<Distribution>& all) {
  std::size_t libraries = 0;
  std::size_t modules = 0;
  for (const Distribution& distribution : all) {
    libraries += distribution.libraries.size();
    modules += distribution.code.size();
  }
  if (all.size() <= kMostDistributions && libraries <= kMostLibraries && modules <= kMostModules) return;
  throw std::runtime_error(
      tr("{environment} is too large to check. The limits are {packages} packages, {libraries} libraries and {modules} "
         "modules",
         {{"environment", environment.path},
          {"packages", kMostDistributions},
          {"libraries", kMostLibraries},
          {"modules", kMostModules}}));
}

// The sizes and times of files, from one listing of each folder.
class ListedFiles {
 public:
  explicit ListedFiles(Disk& disk) : disk_(disk) {}

  std::optional<Stamp> stamp_of(const std::string& path) {
    if (const std::string folder(parent_of(path)); listed_.insert(folder).second) {
      for (const Entry& entry : peek_entries(disk_, folder)) stamps_[join_path(folder, entry.name)] = entry.stamp;
    }
    const auto found = stamps_.find(path);
    return found == stamps_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  Disk& disk_;
  PathSet listed_;
  PathMap<Stamp> stamps_;
};

// How likely it is that this record, among several of one package, describes the files that are there.
auto credibility_of(const Distribution& package, ListedFiles& files) {
  const auto mismatches = std::ranges::count_if(package.code, [&](const RecordedCode& file) {
    const std::optional<Stamp> stamp = files.stamp_of(join_path(package.folder, file.path));
    return !stamp || stamp->size != file.size.value_or(stamp->size);
  });
  const std::int64_t installed = files.stamp_of(join_path(package.record, "RECORD")).value_or(Stamp{}).modified;
  return std::tuple(package.has_files, -mismatches, installed, Version::parse(package.version));
}

bool has_left_files(const Distribution& replaced, const Distribution& current, ListedFiles& files) {
  PathSet current_files;
  for (const RecordedCode& file : current.code) current_files.insert(file.path);
  return std::ranges::any_of(replaced.code, [&](const RecordedCode& file) {
    return !current_files.contains(file.path) && files.stamp_of(join_path(replaced.folder, file.path));
  });
}

// A failed uninstall, a copy or `pip install --target` can leave two records of one package in one folder. The one that
// describes the files comes first. Another stays only if some of its own files do, since the two are then mixed.
// Returns, by each record that was kept, the other records of the very same version.
std::multimap<std::string, std::string> resolve_duplicates(Disk& disk, std::vector<Distribution>& all) {
  std::multimap<std::string, std::string> twins;
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> places;
  for (std::size_t i = 0; i < all.size(); ++i) places[{all[i].folder, all[i].name}].push_back(i);
  ListedFiles files(disk);
  for (const auto& [key, indexes] : places) {
    if (indexes.size() == 1) continue;
    Distribution& current = all[indexes.front()];
    auto best = credibility_of(current, files);
    for (const std::size_t i : indexes) {
      if (auto credibility = credibility_of(all[i], files); credibility > best) {
        best = std::move(credibility);
        std::swap(current, all[i]);
      }
    }
    for (const std::size_t i : indexes) {
      if (&all[i] == &current || has_left_files(all[i], current, files)) continue;
      if (all[i].version == current.version) {
        twins.emplace(current.record, all[i].record);
      } else {
        current.stale_records.push_back(all[i].record);
      }
      all[i].name.clear();
    }
  }
  // Building an editable install leaves an .egg-info in its source folder, besides the record in site-packages.
  std::set<std::string> seen;
  for (Distribution& package : all) {
    if (!seen.insert(package.name).second && package.is_editable() && !package.has_files) package.name.clear();
  }
  std::erase_if(all, [](const Distribution& package) { return package.name.empty(); });
  return twins;
}

// The record of `setup.py develop` is in the source folder. If that is gone, only the link names the package.
void add_dangling_links(Disk& disk, const Python& python, std::vector<Distribution>& all) {
  for (const EditableSource& source : python.editable_sources) {
    const std::string_view file = name_of(source.marker);
    const std::string name = normal_name(file.substr(0, file.rfind('.')));
    if (!ends_with_folded(file, ".egg-link") || !is_plain_word(name) || !is_gone(disk, source.path) ||
        std::ranges::find(all, name, &Distribution::name) != all.end())
      continue;
    all.push_back({.name = name,
                   .version = {},
                   .folder = std::string(parent_of(source.marker)),
                   .conda_name = {},
                   .is_from_an_index = false,
                   .source_folders = {source.path}});
  }
}

}  // namespace

std::vector<Distribution> list_distributions(Disk& disk, const Python& python) {
  std::vector<Distribution> all;
  for (const std::string& folder : python.module_folders) {
    for (const std::string& record : records_in(disk, folder)) {
      if (Distribution named = distribution_named_by(record); !named.name.empty()) all.push_back(std::move(named));
    }
  }
  return all;
}

std::vector<Distribution> read_distributions(Disk& disk, const Environment& environment, const Python& python) {
  std::vector<Distribution> all;
  for (const std::string& folder : python.module_folders) {
    for (const std::string& record : records_in(disk, folder)) {
      if (std::optional<Distribution> package = read_pip_record(disk, record, python))
        all.push_back(std::move(*package));
      check_size(environment, all);
    }
  }
  const std::multimap<std::string, std::string> twins = resolve_duplicates(disk, all);
  add_dangling_links(disk, python, all);
  PathMap<std::size_t> by_record;
  for (std::size_t i = 0; i < all.size(); ++i) by_record[all[i].record] = i;
  for (const auto& [kept, twin] : twins) {
    if (const auto found = by_record.find(kept); found != by_record.end()) by_record.emplace(twin, found->second);
  }
  for (const std::string& path : paths_matching(disk, join_path(environment.path, "conda-meta/*.json"))) {
    add_conda_record(disk, path, by_record, all);
    check_size(environment, all);
  }
  return all;
}

bool is_source_gone(Disk& disk, const Distribution& package) {
  return package.is_editable() &&
         std::ranges::all_of(package.source_folders, [&](const std::string& folder) { return is_gone(disk, folder); });
}

}  // namespace nvpe
