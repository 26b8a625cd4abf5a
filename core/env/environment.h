// Recognises Python environments, package caches and CUDA toolkits by what is on the disk.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/disk.h"
#include "core/base/enum_names.h"

namespace nvpe {

// `folder` is a root, a folder named on the command line, or the source folder of an editable install.
BOOST_DEFINE_ENUM_CLASS(EnvironmentKind, venv, uv, conda, mamba, pixi, python, portable, pyinstaller, user_site, store,
                        cache, toolkit, folder)
inline constexpr const auto& kEnvironmentKinds = kEnumNames<EnvironmentKind>;

// Whether users install packages into one of this kind.
constexpr bool takes_packages(EnvironmentKind kind) {
  return kind != EnvironmentKind::cache && kind != EnvironmentKind::toolkit && kind != EnvironmentKind::pyinstaller &&
         kind != EnvironmentKind::folder;
}

// A file whose arrival or removal can change what its folder is.
bool is_marker_name(std::string_view name);

// Whether the folder above `path` must be listed again now that `path` has come or gone.
bool changes_what_its_folder_is(std::string_view path, bool is_folder, bool is_in_environment);

// One reason to take a folder for the top of an environment.
struct EnvironmentSign {
  EnvironmentKind kind = EnvironmentKind::folder;
  std::vector<std::string> markers{};  // the entries that show it
  std::size_t folder_names = 0;        // how many names, from the folder's own upward, are part of the sign
};

// The name of a folder's entry that is of that kind and matches the pattern.
using FindEntry = std::function<std::optional<std::string>(std::string_view pattern, EntryKind kind)>;
// Of a listing, only the entries for which `is_part_of_a_sign` are needed.
FindEntry searching(std::span<const Entry> entries);
bool is_part_of_a_sign(std::string_view name);
// Without a listing, since the folder may hold a million entries.
FindEntry probing(Disk& disk, const std::string& folder);

// From names alone, the strongest first.
std::vector<EnvironmentSign> environment_signs(const std::string& folder, const FindEntry& find);
// Reads a marker to distinguish uv from venv, and mamba from conda.
EnvironmentKind exact_kind(Disk& disk, const std::string& folder, EnvironmentKind kind);

// Nothing unless `folder` is the top of an environment. Needs its subfolders and marker files.
std::optional<EnvironmentKind> environment_kind(Disk& disk, const std::string& folder, std::span<const Entry> entries);

struct Environment {
  std::string path;
  EnvironmentKind kind = EnvironmentKind::folder;
  bool operator==(const Environment&) const = default;
};

// The nearest one at or above `path`.
std::optional<Environment> enclosing_environment(Disk& disk, const std::string& path);

// The same without listing any folder, so uv is reported as venv, and mamba as conda.
std::optional<Environment> probed_environment(Disk& disk, std::string_view path);

// Each .nvpe-skip in a folder between `path` and `top`, the nearest first.
std::vector<std::string> opt_outs_above(Disk& disk, std::string_view path, std::string_view top);

struct TorchBuild {
  std::string version;  // "1.12.1+cu116"
  std::string cuda;     // "11.6"; empty on a CPU-only build
  bool operator==(const TorchBuild&) const = default;
};

// From the text of torch\version.py.
std::optional<TorchBuild> parse_torch_version(std::string_view text);

}  // namespace nvpe
