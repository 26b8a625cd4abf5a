#include "python/installed/editable_installs.h"

#include <algorithm>
#include <array>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "python/installed/lookup.h"
#include "python/installed/modules.h"

namespace nvpe {
namespace {

constexpr std::size_t kMostModulesToImport = 10;
constexpr std::size_t kMostSourceFolders = 20'000;
constexpr std::size_t kMostEntriesInAFolder = 5000;
// Enough for a package's lib\x64\Release.
constexpr int kDeepestWithoutCode = 3;

// setuptools' strict mode builds a tree of links to the source files.
bool is_file_or_link(const Entry& entry) { return entry.kind == EntryKind::file || entry.kind == EntryKind::link; }

bool is_code_file(const Entry& entry) {
  return is_file_or_link(entry) && (entry.name.ends_with(".py") || ends_with_folded(entry.name, ".pyd"));
}

bool is_regular_package(Disk& disk, const std::string& folder) {
  return exists(disk, join_path(folder, "__init__.py"));
}

// Such a folder can have millions of files, or stale copies of the libraries.
bool is_named_like_data_or_output(std::string_view name) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"build", "dist", "data", "dataset", "datasets", "checkpoints", "logs", "output", "outputs", "results", "runs",
       "wandb", "include", "node_modules", "__pycache__", "site-packages"});
  return name.starts_with('.') || std::ranges::find(kNames, folded(name)) != kNames.end();
}

// The packages in a folder on sys.path, or else those in its namespaces. A single file counts only if it is named like
// the project or its .pth file, since the others are scripts that must not be run.
void add_modules_in(Disk& disk, const EditableSource& source, Distribution& package) {
  std::vector<std::string> found;
  std::vector<std::string> namespaces;
  for (const Entry& entry : peek_entries(disk, source.path)) {
    const std::string name = is_code_file(entry) ? entry.name.substr(0, entry.name.find('.')) : entry.name;
    if (!is_public_module(name) || contains(name, ".")) continue;
    if (is_code_file(entry)) {
      if (normal_name(name) == package.name || name + ".pth" == name_of(source.marker)) found.push_back(name);
    } else if (entry.kind != EntryKind::file && is_regular_package(disk, join_path(source.path, name))) {
      found.push_back(name);
      package.packages.insert(folded(name));
    } else if (entry.kind == EntryKind::folder && (package.name + '-').starts_with(normal_name(name) + '-')) {
      namespaces.push_back(name);
    }
  }
  if (const auto named = std::ranges::find(found, name_of(source.marker), [](auto& name) { return name + ".pth"; });
      named != found.end())
    found = {*named};
  for (const std::string& name : namespaces) {
    package.packages.insert(folded(name));
    if (normal_name(name) == package.name) found.push_back(name);
    for (const Entry& entry : peek_entries(disk, join_path(source.path, name))) {
      if (const std::string inner = name + '.' + entry.name; normal_name(inner) == package.name) found.push_back(inner);
    }
  }
  for (const std::string& name : found) {
    if (is_public_module(name)) add_once(package.modules, name);
  }
}

class LibrarySearch {
 public:
  explicit LibrarySearch(Disk& disk) : disk_(disk) {}

  // Of a folder on sys.path, only the files at its top and the folders that hold code can be imported.
  void search_import_folder(const std::string& folder, const std::set<std::string>& packages) {
    for (const Entry& entry : entries_of(folder)) {
      const std::string path = join_path(folder, entry.name);
      take_if_library(path, entry);
      if (entry.kind != EntryKind::folder || is_accessory_folder(entry.name)) continue;
      if (packages.contains(folded(entry.name)) || entry.name.ends_with(".libs")) {
        search_package(path, kDeepestWithoutCode);
      } else if (entry.name.find_first_of("-. ") == std::string::npos && may_hold_code(path)) {
        search_package(path, 0);
      }
    }
  }

  // `levels_left` counts the folders without code, from this one down, that are still searched.
  void search_package(const std::string& folder, int levels_left) {
    const std::vector<Entry> entries = entries_of(folder);
    if (environment_kind(disk_, folder, entries)) return;
    if (std::ranges::any_of(entries, is_code_file)) levels_left = kDeepestWithoutCode + 1;
    if (levels_left == 0) return;
    for (const Entry& entry : entries) {
      const std::string path = join_path(folder, entry.name);
      take_if_library(path, entry);
      if (entry.kind == EntryKind::folder && may_hold_code(path)) search_package(path, levels_left - 1);
    }
  }

  // A compiled module, and the DLLs beside it.
  void search_single_module(const std::string& module) {
    const std::vector<std::string> compiled = paths_matching(disk_, module + ".*pyd");
    add_all(found.paths, ends_with_folded(module, ".pyd") && exists(disk_, module) ? std::vector{module} : compiled);
    if (!found.paths.empty()) add_all(found.paths, paths_matching(disk_, join_path(parent_of(module), "*.dll")));
  }

  SourceLibraries found;

 private:
  struct TooManyEntries {};

  bool may_hold_code(const std::string& folder) const {
    return !is_named_like_data_or_output(name_of(folder)) || name_of(folder) == ".libs" ||
           is_regular_package(disk_, folder);
  }

  void take_if_library(const std::string& path, const Entry& entry) {
    if (is_file_or_link(entry) && is_library_name(entry.name)) found.paths.push_back(path);
  }

  // A folder with thousands of entries and no code is data, and is taken to be empty.
  std::vector<Entry> entries_of(const std::string& folder) {
    if (++folders_listed_ > kMostSourceFolders || depth_of(folder) > kMaxFolderDepth) {
      if (found.unlisted_folders.empty()) found.unlisted_folders.push_back(folder);
      return {};
    }
    std::vector<Entry> entries;
    try {
      disk_.list(folder, [&](const Entry& entry) {
        if (entries.size() == kMostEntriesInAFolder) throw TooManyEntries();
        entries.push_back(entry);
      });
    } catch (const TooManyEntries&) {
      if (!std::ranges::any_of(entries, is_code_file) && !is_regular_package(disk_, folder)) return {};
      found.unlisted_folders.push_back(folder);
    } catch (const IoError& error) {
      if (error.fault() != Fault::missing) found.unlisted_folders.push_back(folder);
    }
    std::ranges::sort(entries, {}, &Entry::name);
    return entries;
  }

  Disk& disk_;
  std::size_t folders_listed_ = 0;
};

}  // namespace

void add_editable_source(Disk& disk, const Python& python, const std::set<std::string>& recorded,
                         const std::vector<std::string>& declared, Distribution& package) {
  std::vector<const EditableSource*> sources;
  for (const EditableSource& source : python.editable_sources) {
    // `setup.py develop` leaves the record in the source folder.
    const bool is_its_own =
        (source.module.empty() && source.path == package.folder) ||
        (parent_of(source.marker) == package.folder && recorded.contains(std::string(name_of(source.marker))));
    if (is_its_own) sources.push_back(&source);
  }
  if (sources.empty()) return;
  package.is_from_an_index = false;
  package.tags.clear();  // its code may have been built again since, for any Python
  package.modules.clear();
  const bool has_hook = std::ranges::any_of(sources, [](const auto* source) { return !source->module.empty(); });
  for (const EditableSource* source : sources) {
    add_once(package.source_folders, source->folder());
    if (!source->module.empty()) {
      if (is_public_module(source->module)) add_once(package.modules, source->module);
      if (!source->is_single_file) package.packages.insert(folded(source->module.substr(0, source->module.find('.'))));
    } else if (declared.empty() && !has_hook) {
      add_modules_in(disk, *source, package);
    } else if (!has_hook) {
      for (const std::string& name : declared) {
        add_once(package.modules, name);
        if (exists(disk, join_path(source->path, name))) package.packages.insert(folded(name));
      }
    }
  }
  choose_modules(package, kMostModulesToImport);
}

SourceLibraries libraries_of_source(Disk& disk, const EditableSource& source, const std::set<std::string>& packages) {
  LibrarySearch search(disk);
  if (source.module.empty()) {
    search.search_import_folder(source.path, packages);
  } else if (source.is_single_file) {
    search.search_single_module(source.path);
  } else {
    search.search_package(source.path, kDeepestWithoutCode);
  }
  return std::move(search.found);
}

}  // namespace nvpe
