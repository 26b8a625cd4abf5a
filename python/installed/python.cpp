#include "python/installed/python.h"

#include <algorithm>

#include "core/base/encoding.h"
#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/path_key.h"
#include "core/base/text.h"
#include "core/env/editable.h"
#include "core/image/linkage.h"
#include "python/installed/dll_folders.h"
#include "python/installed/lookup.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

constexpr std::size_t kMostModuleFolders = 256;
constexpr std::size_t kMostEditableSources = 1000;
constexpr std::size_t kLargestMarker = 1 << 20;

std::string venv_setting(std::string_view settings, std::string_view name) {
  for (const std::string_view line : split(settings, "\r\n")) {
    const std::size_t equals = line.find('=');
    if (equals != std::string_view::npos && equal_folded(trimmed(line.substr(0, equals)), name))
      return std::string(trimmed(line.substr(equals + 1)));
  }
  return {};
}

// python39.dll gives both the version and the processor.
void read_interpreter(Disk& disk, Python& python) {
  for (const std::string& path : paths_matching(disk, join_path(python.home, "python3?*.dll"))) {
    const std::optional<int> minor = leading_number(name_of(path).substr(std::string_view("python3").size()));
    if (!minor) continue;
    python.version = formatted("3.{}", *minor);
    if (const auto headers = peek_headers(disk, path)) python.processor = processor_of(*headers);
  }
}

class ModuleFolders {
 public:
  ModuleFolders(Disk& disk, Python& python) : disk_(disk), python_(python) {}

  void add(const std::string& folder) {
    if (!seen_.insert(folder).second) return;
    python_.named_folders.push_back(folder);
    if (python_.module_folders.size() < kMostModuleFolders && exists(disk_, folder))
      python_.module_folders.push_back(folder);
  }

  void add_listed_in(const std::string& file) {
    for (const std::string& folder : editable_folders(file, peek_text(disk_, file))) add(folder);
  }

  void add_site(const std::string& prefix, std::string_view relative) {
    const std::optional<std::string> site = find_below(disk_, prefix, relative);
    if (!site || !sites_.insert(*site).second) return;
    add(*site);
    for (const Entry& entry : peek_entries(disk_, *site)) {
      if (!is_editable_marker(entry.name)) continue;
      const std::string marker = join_path(*site, entry.name);
      for (const EditablePath& listed : editable_paths(marker, peek_text(disk_, marker, kLargestMarker))) {
        if (listed.module.empty()) add(listed.path);
        if (is_source(listed.path, *site, prefix)) add_source({marker, listed.module, listed.path});
      }
      if (is_mesons_hook(entry.name)) add_mesons_sources(marker);
    }
  }

 private:
  // A .pth file can also name a part of site-packages, as pywin32's does, or another environment's packages.
  static bool is_source(const std::string& path, const std::string& site, const std::string& prefix) {
    const bool is_above_site = is_within(site, path) && is_within(path, prefix);
    return !is_within(path, site) && !is_above_site && !equal_folded(name_of(path), "site-packages") &&
           !ends_with_folded(path, ".egg") && !ends_with_folded(path, ".zip");
  }

  // The hook names only the build folder, where meson has noted the source folder.
  void add_mesons_sources(const std::string& marker) {
    if (python_.editable_sources.empty() || python_.editable_sources.back().marker != marker) return;
    const std::string build = python_.editable_sources.back().path;
    const Json info = parse_json(peek_text(disk_, join_path(build, "meson-info/meson-info.json")));
    const Json::json_pointer source("/directories/source");
    if (!info.contains(source) || !info.at(source).is_string()) return;
    python_.named_folders.push_back(resolved_path(build, info.at(source).get<std::string>()));
    add_source({marker, "", python_.named_folders.back()});
  }

  void add_source(EditableSource source) {
    if (!source.module.empty()) python_.named_folders.push_back(source.path);
    if (python_.editable_sources.size() == kMostEditableSources) return;
    source.is_single_file =
        !source.module.empty() && (source.path.ends_with(".py") || ends_with_folded(source.path, ".pyd") ||
                                   (!exists(disk_, source.path) && !paths_matching(disk_, source.path + ".*").empty()));
    if (source.is_single_file) python_.named_folders.back() = source.folder();
    add_once(python_.editable_folders, source.folder());
    python_.editable_sources.push_back(std::move(source));
  }

  Disk& disk_;
  Python& python_;
  PathSet seen_;
  PathSet sites_;
};

bool has_module_in(Disk& disk, const std::string& folder, std::string_view module) {
  const std::string path = join_path(folder, replaced(std::string(module), ".", "/"));
  return exists(disk, path) || exists(disk, path + ".py") || !paths_matching(disk, path + ".*pyd").empty();
}

std::string user_site_of(const MachineFacts& machine, const Python& python) {
  const std::string roaming = machine.variable("APPDATA");
  if (roaming.empty() || python.version.empty() || !machine.variable("PYTHONNOUSERSITE").empty()) return {};
  const bool is_32_bit = python.processor == Processor::x86 && is_in_range(python.version, ">=3.10");
  return join_path(
      roaming, formatted("Python/Python{}{}/site-packages", replaced(python.version, ".", ""), is_32_bit ? "-32" : ""));
}

}  // namespace

std::string EditableSource::folder() const { return is_single_file ? std::string(parent_of(path)) : path; }

std::string Python::tag() const { return version.empty() ? "" : "cp" + replaced(version, ".", ""); }

bool Python::searches_safely() const { return is_in_range(version, ">=3.8"); }

Python find_python(Disk& disk, const MachineFacts& machine, const Environment& environment) {
  const std::string& top = environment.path;
  const std::string settings = decoded_text(peek_text(disk, join_path(top, "pyvenv.cfg")));
  const std::string base = venv_setting(settings, "home");
  Python python;
  python.program = find_in(disk, {join_path(top, "Scripts"), top}, "python.exe").value_or("");
  python.home = base.empty() ? top : resolved_path(top, base);
  python.is_conda = exists(disk, join_path(python.home, "conda-meta"));
  python.version = series_of(venv_setting(settings, "version"));
  if (python.version.empty()) python.version = series_of(venv_setting(settings, "version_info"));  // as uv writes it
  read_interpreter(disk, python);

  // A ._pth file makes Python ignore environment variables and the user's packages.
  const std::vector<std::string> fixed_paths = paths_matching(disk, join_path(top, "python*._pth"));
  const bool is_isolated = !fixed_paths.empty() || environment.kind == EnvironmentKind::pyinstaller;
  const bool is_venv = exists(disk, join_path(top, "pyvenv.cfg"));
  const bool sees_base = is_venv && equal_folded(venv_setting(settings, "include-system-site-packages"), "true");
  if (!is_isolated && (!is_venv || sees_base)) python.user_site = user_site_of(machine, python);

  python.is_embedded = !fixed_paths.empty();
  python.dll_folders =
      dll_folders_added_by(top, peek_text(disk, join_path(join_path(top, "Lib/site-packages"), kDllFoldersFile)));

  ModuleFolders folders(disk, python);
  for (const std::string& file : fixed_paths) folders.add_listed_in(file);
  if (!is_isolated && machine.is_windows) {
    for (const std::string& folder : search_path(machine, "PYTHONPATH"))
      folders.add(resolved_path(machine.working_folder, folder));
  }
  // The user's packages come after a venv's, and before a plain Python's own.
  if (is_venv) folders.add_site(top, "Lib/site-packages");
  if (!python.user_site.empty()) folders.add_site(std::string(parent_of(python.user_site)), "site-packages");
  if (sees_base) folders.add_site(python.home, "Lib/site-packages");
  for (const std::string_view relative : {"Lib/site-packages", "site-packages", "_internal", ""})
    folders.add_site(top, relative);
  return python;
}

std::optional<std::string> redirected_package(const Python& python, std::string_view module) {
  const auto found = std::ranges::find(python.editable_sources, module, &EditableSource::module);
  return found == python.editable_sources.end() || module.empty() ? std::nullopt : std::optional(found->path);
}

bool has_module(Disk& disk, const Python& python, std::string_view module) {
  const auto is_redirected = [&](const EditableSource& source) {
    if (source.module.empty()) return false;
    if ((source.module + '.').starts_with(formatted("{}.", module))) return exists(disk, source.folder());
    return module.starts_with(source.module + '.') &&
           has_module_in(disk, source.path, module.substr(source.module.size() + 1));
  };
  return std::ranges::any_of(python.editable_sources, is_redirected) ||
         std::ranges::any_of(python.module_folders,
                             [&](const std::string& folder) { return has_module_in(disk, folder, module); });
}

bool is_for_another_python(std::string_view path, const Python& python) {
  const std::string name = folded(name_of(path));
  if (!glob_matches("*.cp3*-win*.pyd", name)) return false;
  const std::string_view platform = platform_tag(python.assumed_processor());
  return !glob_matches(formatted("*.{}-{}.pyd", python.version.empty() ? "*" : python.tag(), platform), name);
}

std::string_view platform_tag(Processor processor) {
  if (processor == Processor::x86) return "win32";
  return processor == Processor::arm64 ? "win_arm64" : "win_amd64";
}

std::vector<std::string> conda_dll_folders(const std::string& environment) {
  std::vector<std::string> folders{environment};
  for (const std::string_view relative : {"Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin"})
    folders.push_back(join_path(environment, relative));
  return folders;
}

}  // namespace nvpe
