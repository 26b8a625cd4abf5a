#pragma once

#include <memory>
#include <optional>
#include <string>

#include "config/scope.h"
#include "core/env/environment.h"

namespace nvpe {

struct FoundEnvironment : Environment {
  Audience audience;
  std::string owner;  // the name of a profile, or empty
  Sid creator{};      // who owns the top folder of an environment outside the profiles, once it has been listed
};

// What holds for a folder, from the settings and from the folders above it.
struct Place {
  std::string folder;
  Coverage coverage;
  Principal lister;   // the coverage's principal, or the owner of a folder that is closed to it
  Audience audience;  // who may learn of what is in the folder
  std::optional<FoundEnvironment> environment;

  std::string private_top{};  // where a folder above has made the audience less than everyone

  bool covers_libraries() const { return coverage.in_configured_root || environment; }
  bool has_libraries_to_open() const { return covers_libraries() || coverage.is_restoring; }
  bool is_environment_top() const { return environment && environment->path == folder; }
  // How much of a private path in this folder everybody may learn.
  const std::string& public_part() const {
    if (coverage.profile) return coverage.profile->path;
    return private_top.empty() ? folder : private_top;
  }
};

using SharedPlace = std::shared_ptr<const Place>;

// A file that may be about to be patched.
struct Candidate {
  Disk& disk;
  const std::string& path;
  const Scope& scope;
  const Coverage& coverage;
  std::optional<Environment> environment;  // the nearest one
};

// After an attempt to restore it. An unreadable library outside any environment is assumed to be unpatched.
inline bool is_left_patched(const Outcome& outcome, const Place& place) {
  return may_be_patched(outcome) && (outcome.fatbin_bytes > 0 || place.covers_libraries());
}

}  // namespace nvpe
