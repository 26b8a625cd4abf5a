#include "core/env/environment.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"

namespace nvpe {
namespace {

bool is_embedded_python_marker(std::string_view name) {
  return ends_with_folded(name, "._pth") && starts_with_folded(name, "python");
}

// The value of `name = 'value'` or `name: type = 'value'`.
std::optional<std::string> assigned_value(std::string_view text, std::string_view name) {
  for (const std::string_view line : split(text, "\r\n")) {
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos || trimmed(line.substr(0, line.find_first_of(":="))) != name) continue;
    const std::vector<std::string_view> words = split(line.substr(equals + 1), " \t'\"");
    if (!words.empty()) return std::string(words.front().substr(0, 64));
  }
  return std::nullopt;
}

EnvironmentKind conda_flavour(Disk& disk, const std::string& folder) {
  if (glob_matches("**/.pixi/envs/*", folder)) return EnvironmentKind::pixi;
  const std::string history = peek_text(disk, join_path(folder, "conda-meta/history"), 1024);
  for (const std::string_view line : split(history, "\r\n")) {
    if (!line.starts_with("# cmd:")) continue;
    const std::string program = folded(line.substr(0, std::min(line.find(" create"), line.find(" install"))));
    return contains(name_of(program), "mamba") ? EnvironmentKind::mamba : EnvironmentKind::conda;
  }
  return EnvironmentKind::conda;
}

std::optional<EnvironmentSign> sign_by_place(const std::string& folder) {
  const std::string_view name = name_of(folder);
  const std::string_view parent = name_of(parent_of(folder));
  if (equal_folded(parent, "python") && glob_matches("**/Roaming/Python/Python3*", folder))
    return {{EnvironmentKind::user_site, {}, 3}};
  if (equal_folded(parent, "localcache") && equal_folded(name, "local-packages"))
    return {{EnvironmentKind::store, {}, 2}};
  if (equal_folded(parent, "cuda") && glob_matches("**/NVIDIA GPU Computing Toolkit/CUDA/v*", folder))
    return {{EnvironmentKind::toolkit, {}, 3}};
  if (equal_folded(parent, "cache") && glob_matches("**/rattler/cache/pkgs", folder))
    return {{EnvironmentKind::cache, {}, 3}};
  if (equal_folded(name, "archive-v0")) return {{EnvironmentKind::cache, {}, 1}};
  return std::nullopt;
}

std::optional<EntryKind> kind_if_visible(Disk& disk, const std::string& path) {
  try {
    return disk.kind_of(path);
  } catch (const IoError& error) {
    if (error.fault() != Fault::denied) throw;
    return std::nullopt;
  }
}

}  // namespace

bool is_marker_name(std::string_view name) {
  static constexpr std::array<std::string_view, 7> kMarkers{"pyvenv.cfg", "python.exe", "base_library.zip", "urls.txt",
                                                            "urls",       "version.py", kOptOutName};
  return is_embedded_python_marker(name) ||
         std::ranges::any_of(kMarkers, [&](std::string_view marker) { return equal_folded(name, marker); });
}

bool changes_what_its_folder_is(std::string_view path, bool is_folder, bool is_in_environment) {
  if (depth_of(path) <= 2 && !equal_folded(name_of(path), kOptOutName)) return false;  // a volume is no environment
  const std::string name = folded(name_of(path));
  if (is_folder) return name == "conda-meta" || (!is_in_environment && (name == "lib" || name == "nvvm"));
  return name == "version.py" ? equal_folded(name_of(parent_of(path)), "torch") : is_marker_name(name);
}

std::optional<Environment> probed_environment(Disk& disk, std::string_view path) {
  for (std::string folder(path); !folder.empty(); folder = std::string(parent_of(folder))) {
    const std::vector<EnvironmentSign> signs = environment_signs(folder, probing(disk, folder));
    if (!signs.empty()) return Environment{folder, signs.front().kind};
  }
  return std::nullopt;
}

std::vector<std::string> opt_outs_above(Disk& disk, std::string_view path, std::string_view top) {
  std::vector<std::string> markers;
  for (std::string_view folder = parent_of(path); !folder.empty() && depth_of(folder) >= depth_of(top);
       folder = parent_of(folder)) {
    // Above what the principal may see, a marker is not its own.
    if (std::string marker = join_path(folder, kOptOutName); kind_if_visible(disk, marker))
      markers.push_back(std::move(marker));
  }
  return markers;
}

FindEntry searching(std::span<const Entry> entries) {
  return [entries](std::string_view pattern, EntryKind kind) -> std::optional<std::string> {
    for (const Entry& entry : entries) {
      if (entry.kind != kind) continue;
      if (has_wildcard(pattern) ? glob_matches(pattern, entry.name) : equal_folded(pattern, entry.name))
        return entry.name;
    }
    return std::nullopt;
  };
}

bool is_part_of_a_sign(std::string_view name) {
  static constexpr std::array<std::string_view, 5> kFolders{"conda-meta", "lib", "nvvm", "bin", "include"};
  return is_marker_name(name) ||
         std::ranges::any_of(kFolders, [&](std::string_view folder) { return equal_folded(name, folder); });
}

FindEntry probing(Disk& disk, const std::string& folder) {
  return [&disk, folder](std::string_view pattern, EntryKind kind) -> std::optional<std::string> {
    if (!has_wildcard(pattern)) {
      return kind_if_visible(disk, join_path(folder, pattern)) == kind ? std::optional(std::string(pattern))
                                                                       : std::nullopt;
    }
    // The one marker whose name varies lies beside python.exe.
    if (!kind_if_visible(disk, join_path(folder, "python.exe"))) return std::nullopt;
    std::optional<std::string> found;
    disk.list(folder, [&](const Entry& entry) {
      if (entry.kind == kind && glob_matches(pattern, entry.name)) found = entry.name;
    });
    return found;
  };
}

std::vector<EnvironmentSign> environment_signs(const std::string& folder, const FindEntry& find) {
  using Marker = std::pair<std::string_view, EntryKind>;
  constexpr auto kFile = EntryKind::file;
  constexpr auto kFolder = EntryKind::folder;
  std::vector<EnvironmentSign> signs;
  const auto look_for = [&](EnvironmentKind kind, std::initializer_list<Marker> markers) {
    EnvironmentSign sign{kind};
    for (const auto& [pattern, entry_kind] : markers) {
      std::optional<std::string> name = find(pattern, entry_kind);
      if (!name) return;
      sign.markers.push_back(std::move(*name));
    }
    signs.push_back(std::move(sign));
  };

  // Any user can add a marker to these two, which would put every program below them in scope.
  const std::string_view parent = parent_of(folder);
  const std::string name = folded(name_of(folder));
  if (parent.empty() || (parent_of(parent).empty() && name == "programdata")) return signs;

  look_for(EnvironmentKind::conda, {{"conda-meta", kFolder}});
  look_for(EnvironmentKind::venv, {{"pyvenv.cfg", kFile}});
  look_for(EnvironmentKind::portable, {{"python*._pth", kFile}});
  look_for(EnvironmentKind::pyinstaller, {{"base_library.zip", kFile}});
  look_for(EnvironmentKind::python, {{"python.exe", kFile}, {"Lib", kFolder}});
  if (name != "library")
    look_for(EnvironmentKind::toolkit, {{"nvvm", kFolder}, {"bin", kFolder}, {"include", kFolder}});
  if (contains(name, "pkgs")) {
    look_for(EnvironmentKind::cache, {{"urls.txt", kFile}});
    look_for(EnvironmentKind::cache, {{"urls", kFile}});
  }
  if (std::optional<EnvironmentSign> sign = sign_by_place(folder)) signs.push_back(std::move(*sign));
  return signs;
}

EnvironmentKind exact_kind(Disk& disk, const std::string& folder, EnvironmentKind kind) {
  if (kind == EnvironmentKind::conda) return conda_flavour(disk, folder);
  const bool is_uv =
      kind == EnvironmentKind::venv && assigned_value(peek_text(disk, join_path(folder, "pyvenv.cfg"), 4096), "uv");
  return is_uv ? EnvironmentKind::uv : kind;
}

std::optional<EnvironmentKind> environment_kind(Disk& disk, const std::string& folder, std::span<const Entry> entries) {
  const std::vector<EnvironmentSign> signs = environment_signs(folder, searching(entries));
  if (signs.empty()) return std::nullopt;
  return exact_kind(disk, folder, signs.front().kind);
}

std::optional<Environment> enclosing_environment(Disk& disk, const std::string& path) {
  for (std::string folder = path; !folder.empty(); folder = std::string(parent_of(folder))) {
    if (auto kind = environment_kind(disk, folder, peek_entries(disk, folder))) return Environment{folder, *kind};
  }
  return std::nullopt;
}

std::optional<TorchBuild> parse_torch_version(std::string_view text) {
  const auto version = assigned_value(text, "__version__");
  if (!version) return std::nullopt;
  const std::string cuda = assigned_value(text, "cuda").value_or("None");
  return TorchBuild{*version, cuda == "None" ? "" : cuda};
}

}  // namespace nvpe
