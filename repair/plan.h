// A plan is the whole difference from the user's environment, so no plan depends on another having been applied.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/message.h"
#include "diagnose/action.h"
#include "python/installed/variables.h"

namespace nvpe::repair {

// What vcvars64.bat sets for one toolset of Visual Studio.
struct Compiler {
  std::string script;
  std::string toolset;  // "14.29.30133"
  EnvironmentVariables variables{};
  bool operator==(const Compiler&) const = default;
};

// What to ask the package managers for, and why.
struct Goal {
  PackageRequest request{};
  std::vector<std::string> dll_folders{};
  std::map<std::string, Message> reasons{};  // by package
  EnvironmentVariables variables{};
  std::optional<Compiler> compiler{};

  bool has_settings() const { return !dll_folders.empty() || !variables.empty() || compiler; }
  bool is_empty() const { return request.is_empty() && !has_settings(); }
  bool operator==(const Goal& other) const {
    return request == other.request && dll_folders == other.dll_folders && variables == other.variables &&
           compiler == other.compiler;
  }
};

// `later` was found with `earlier` in effect, so it keeps the bounds of `earlier`.
Goal combined(Goal earlier, const Goal& later);

enum class Source { index, torch_index, conda };

// One of conda's builds.
struct CondaBuild {
  std::string channel{};  // its URL without the platform, or its name
  std::string build{};

  std::string text() const;  // "conda-forge::py312_0"
  bool operator==(const CondaBuild&) const = default;
};

struct PackageChange {
  std::string name;  // as its package manager names it
  std::string from;  // empty for a package that is new
  std::string to;    // empty for one that is removed
  Source source = Source::index;
  CondaBuild from_build{};
  CondaBuild to_build{};
  std::string url{};
  std::optional<std::uint64_t> bytes{};  // the size of the download, where the index tells
  Message reason{};                      // empty if only other changes require it
  std::string overridden_pin{};          // the project's requirement that `to` does not meet, if any

  bool is_downgrade() const;
  std::string_view action() const;  // install, upgrade, downgrade, reinstall or remove
  // The same for every change that ends with the same files.
  std::string result() const;
};

using PackageChanges = std::vector<PackageChange>;

struct Plan {
  Goal goal;
  PackageChanges changes{};
  std::vector<std::vector<std::string>> conda_requests{};  // the arguments that led conda to its changes
  std::string torch_backend{};                             // for the changes from Source::torch_index

  const std::vector<std::string>& dll_folders() const { return goal.dll_folders; }
  bool is_empty() const { return changes.empty() && !goal.has_settings(); }
  bool overrides_a_pin() const;
  const PackageChange* change_of(std::string_view name) const;
  std::vector<std::string> results() const;
};

// What nvpe does itself, as `doctor --fix` would.
struct OwnFixes {
  std::vector<std::string> libraries;
  std::vector<std::string> locks;

  bool is_empty() const { return libraries.empty() && locks.empty(); }
};

}  // namespace nvpe::repair
