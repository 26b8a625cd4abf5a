#include "python/examined_environment.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "python/catalog/module_names.h"
#include "python/installed/editable_installs.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

bool is_script_leftover(std::string_view name) {
  return (name.ends_with("_bak") || name.ends_with("_mod")) && is_library_name(name.substr(0, name.size() - 4));
}

std::uint64_t size_below(Disk& disk, const std::string& folder) {
  std::uint64_t bytes = 0;
  const auto add = [&](const std::string&, const Entry& entry) {
    if (entry.kind == EntryKind::file) bytes += entry.stamp.size;
    return true;
  };
  walk(disk, folder, add, [](const std::string&, const IoError&) {});
  return bytes;
}

// A base environment also holds other environments and the package cache.
bool may_hold_libraries(std::string_view top, std::string_view parent, std::string_view name) {
  if (parent == top && (equal_folded(name, "envs") || equal_folded(name, "pkgs"))) return false;
  return !is_scratch_name(parent, name) && name != "__pycache__" && name != "include" && !name.ends_with(".dist-info");
}

}  // namespace

Environment environment_at(Disk& disk, const std::string& folder) {
  const auto kind = environment_kind(disk, folder, peek_entries(disk, folder));
  const bool stands_alone = kind || find_below(disk, folder, "Lib/site-packages");
  const Environment itself{folder, kind.value_or(EnvironmentKind::folder)};
  return stands_alone ? itself : enclosing_environment(disk, folder).value_or(itself);
}

Message Library::why_unread() const {
  return tr("The GPU code in {path} could not be read: {cause}.", {{"path", path}, {"cause", outcome.explanation}});
}

ExaminedEnvironment::ExaminedEnvironment(Disk& disk, const JudgeLibrary& judge, const MachineFacts& machine,
                                         const std::string& folder)
    : environment(environment_at(disk, folder)),
      python(find_python(disk, machine, environment)),
      manager(disk, environment, python),
      distributions(read_distributions(disk, environment, python)),
      frameworks(find_frameworks(disk, python, distributions)),
      files(std::make_unique<LibraryFiles>(disk, std::string(parent_of(machine.system_folder)))),
      machine_(machine) {
  for (const Framework& framework : frameworks) {
    const std::vector<const Distribution*> owners = owners_of(framework, distributions);
    by_framework_[&framework] = owners.empty() ? nullptr : owners.front();
  }
  for (const Distribution& distribution : distributions) {
    by_name_.try_emplace(distribution.name, &distribution);
    for (const std::string& record : distribution.stale_records)
      leftovers.push_back({record, size_below(disk, record)});
  }
  read_files(disk, judge, environment.path);
  for (const Framework& framework : frameworks) {
    if (!is_within(framework.folder, environment.path)) read_files(disk, judge, framework.folder);
  }
  // After the walk, whose listings say which of these are there.
  for (const Distribution& distribution : distributions) {
    for (const std::string& library : distribution.libraries) {
      const bool is_new = owners_.try_emplace(library, &distribution).second;
      if (is_new && !files->has(library) && is_gone(disk, library))
        gone_libraries.emplace(folded(name_of(library)), library);
    }
  }
  read_editable_sources(disk, judge);
  start_frameworks(disk);
  add_what_is_loaded(disk, judge);
}

const Distribution* ExaminedEnvironment::distribution(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

const Distribution* ExaminedEnvironment::distribution_of(const Framework& framework) const {
  return by_framework_.at(&framework);
}

const Distribution* ExaminedEnvironment::distribution_with_module(std::string_view module) const {
  const auto has_it = [&, name = folded(module)](const Distribution& candidate) {
    return candidate.packages.contains(name) || std::ranges::find(candidate.modules, module) != candidate.modules.end();
  };
  const auto found = std::ranges::find_if(distributions, has_it);
  return found != distributions.end() ? &*found : distribution(usual_owner_of_namespace(module));
}

std::vector<const Distribution*> ExaminedEnvironment::unrequired() const {
  std::set<std::string_view> reached;
  const auto reach_below = [&](const Distribution& top) {
    for (std::vector waiting{&top}; !waiting.empty();) {
      const Distribution* next = waiting.back();
      waiting.pop_back();
      for (const Requirement& requirement : next->requirements) {
        const Distribution* required = requirement.is_conditional ? nullptr : distribution(requirement.name);
        if (required != nullptr && required != &top && reached.insert(required->name).second)
          waiting.push_back(required);
      }
    }
  };
  // Of packages that require each other, the first represents them all.
  std::vector<const Distribution*> tops;
  for (const Distribution& package : distributions) {
    if (package.folder.empty() || distribution(package.name) != &package || reached.contains(package.name)) continue;
    tops.push_back(&package);
    reach_below(package);
  }
  std::erase_if(tops, [&](const Distribution* top) { return reached.contains(top->name); });
  return tops;
}

const Framework* ExaminedEnvironment::framework_in(const Distribution& package) const {
  const auto found = std::ranges::find(by_framework_, &package, [](const auto& entry) { return entry.second; });
  return found == by_framework_.end() ? nullptr : found->first;
}

bool ExaminedEnvironment::is_gpu_build(const Distribution& package) const {
  const Framework* framework = framework_in(package);
  return contains(package.version, "+cu") ||
         (framework != nullptr && framework->profile->id != FrameworkId::xgboost &&
          (!framework->cuda.empty() || !framework->other_gpu.empty()) && !framework->profile->imports_torch);
}

const Distribution* ExaminedEnvironment::owner_of(const std::string& library) const {
  const auto found = owners_.find(library);
  return found == owners_.end() ? nullptr : found->second;
}

const Framework* ExaminedEnvironment::framework_of(const std::string& library) const {
  const Distribution* owner = owner_of(library);
  for (const Framework& framework : frameworks) {
    if (is_within(library, framework.folder) || (owner != nullptr && owner == distribution_of(framework)))
      return &framework;
  }
  // conda-forge's torch keeps its DLLs in Library\bin, in a package of their own.
  return glob_matches("**/Library/bin/torch*.dll", library) ? torch() : nullptr;
}

Process ExaminedEnvironment::new_process() const {
  Process process(*files, machine_, python);
  // Where the user's shell is unknown, a conda environment is assumed to be activated.
  if (manager.is_conda() && (!machine_.is_windows || !machine_.is_users_shell)) {
    for (const std::string& folder : conda_dll_folders(environment.path)) process.put_on_path(folder);
  }
  return process;
}

std::vector<std::string> ExaminedEnvironment::unreadable() const {
  std::vector<std::string> paths = unlisted_folders_;
  add_all(paths, files->unreadable());
  return paths;
}

void ExaminedEnvironment::read_editable_sources(Disk& disk, const JudgeLibrary& judge) {
  PathSet searched;
  for (const EditableSource& source : python.editable_sources) {
    if (!searched.insert(source.path).second) continue;
    const auto owner = std::ranges::find_if(distributions, [&](const Distribution& package) {
      return std::ranges::find(package.source_folders, source.folder()) != package.source_folders.end();
    });
    SourceLibraries found =
        libraries_of_source(disk, source, owner == distributions.end() ? std::set<std::string>() : owner->packages);
    // A project that several environments share has modules for each of their Pythons.
    const auto is_foreign = [&](const std::string& path) { return is_for_another_python(path, python); };
    const auto is_native = [&](const std::string& path) { return ends_with_folded(path, ".pyd") && !is_foreign(path); };
    if (std::ranges::any_of(found.paths, is_native)) std::erase_if(found.paths, is_foreign);
    for (const std::string& path : found.paths) {
      add_library(disk, judge, path);
      if (owner != distributions.end() && owners_.try_emplace(path, &*owner).second) owner->libraries.push_back(path);
    }
    add_all(unlisted_folders_, std::move(found.unlisted_folders));
  }
}

void ExaminedEnvironment::start_frameworks(Disk& disk) {
  const StartupSetting setting{disk, machine_, environment, python,
                               [this](const std::string& path) { return owner_of(path) != nullptr; }};
  for (const Framework& framework : frameworks) {
    const bool follows_torch = framework.profile->imports_torch && torch() != nullptr;
    startups.push_back(start_framework(setting, framework, follows_torch ? startups.front().process : new_process()));
  }
}

void ExaminedEnvironment::read_files(Disk& disk, const JudgeLibrary& judge, const std::string& top) {
  const auto visit = [&](const std::string& path, const Entry& entry) {
    files->note_listed(path, entry);
    if (entry.kind == EntryKind::folder) {
      if (is_pip_leftover(parent_of(path), entry.name)) leftovers.push_back({path, size_below(disk, path)});
      return may_hold_libraries(top, parent_of(path), entry.name);
    }
    if (entry.kind == EntryKind::file && is_script_leftover(entry.name)) leftovers.push_back({path, entry.stamp.size});
    if (entry.kind == EntryKind::file && is_library_name(entry.name)) add_library(disk, judge, path);
    return false;
  };
  walk(disk, top, visit, [&](const std::string& folder, const IoError&) { unlisted_folders_.push_back(folder); });
}

void ExaminedEnvironment::add_library(Disk& disk, const JudgeLibrary& judge, const std::string& path) {
  if (!added_libraries_.insert(path).second) return;
  const LibraryImage& image = files->image(path);
  Outcome outcome{.state = State::no_fatbin, .explanation = {}, .file = {}, .code = {}};
  if (image.has_gpu_code) outcome = judge(path);
  // NVIDIA's libraries have most of the containers, so only a sample is read unless it looks wrong.
  add_gpu_code(disk, path, outcome, is_nvidia_library(name_of(path)) ? 16 : SIZE_MAX);
  libraries.push_back({path, std::move(outcome)});
}

void ExaminedEnvironment::add_what_is_loaded(Disk& disk, const JudgeLibrary& judge) {
  PathMap<std::string> loaded;
  for (const Startup& startup : startups) {
    for (const std::string& path : startup.loaded) loaded.emplace(path, path);
  }
  for (Library& library : libraries) {
    if (loaded.erase(library.path) > 0) continue;
    const auto is_alternative = [&](const Framework& framework) {
      return !framework.profile->alternatives.empty() && glob_matches(framework.profile->alternatives, library.path);
    };
    const bool is_optional =
        !frameworks.empty() && is_nvidia_library(name_of(library.path)) && framework_of(library.path) == nullptr;
    library.is_in_use = !is_optional && std::ranges::none_of(frameworks, is_alternative);
  }
  for (const auto& [key, path] : loaded) {
    if (files->is_part_of_windows(path)) continue;
    add_library(disk, judge, path);
    libraries.back().is_outside = true;
  }
}

std::vector<Framework> frameworks_in(Disk& disk, const MachineFacts& machine, const Environment& environment) {
  const Python python = find_python(disk, machine, environment);
  return find_frameworks(disk, python, list_distributions(disk, python));
}

}  // namespace nvpe
