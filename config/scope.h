// Which paths the settings cover, and as whom. Fixed once made, so that threads can share it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "core/machine/facts.h"

namespace nvpe {

struct Coverage {
  std::string scan_root;            // the root, profile or volume that the path is crawled from
  bool in_configured_root = false;  // which is covered whole; elsewhere only environments are
  bool is_automatic = true;         // act_as is "auto"
  Principal principal{};
  Audience audience{};
  std::optional<Profile> profile{};  // that the path lies in
  bool is_restoring = false;         // so each library counts, since a patched file may have been moved anywhere
  bool operator==(const Coverage&) const = default;
};

struct Exclusion {
  std::string pattern;  // as it was set
  std::string glob;     // for one profile, and with all below it
};

class Scope {
 public:
  Scope(Settings settings, MachineFacts machine);

  // Nothing for a path that a rule leaves out.
  std::optional<Coverage> coverage(std::string_view path) const;
  // For a recorded file, wherever on a fixed volume it has been moved.
  std::optional<Coverage> coverage_by_any_means(std::string_view path) const;
  // That rule in words, as "it is excluded by ...".
  std::optional<std::string> rule_against(std::string_view path) const;
  // Whether a path with 8.3 names may turn out to be covered once it is spelled out.
  bool may_cover_alias(std::string_view path) const;
  // Only what a path's last name adds, for a crawl that has already checked the folder.
  bool admits(const Coverage& folder_coverage, std::string_view folder, std::string_view name) const;
  // The pattern that excludes the path, in whatever mode; null if none does.
  const std::string* exclusion_of(std::string_view path) const;
  const std::vector<Exclusion>& exclusions() const { return exclusions_; }
  // Why an edit there would leave the machine without its record: "it is in the synced folder ...". This goes by
  // folder names and volumes. Nothing if a root names that folder or volume.
  std::optional<std::string> why_it_leaves_the_machine(std::string_view path) const;
  // The registered sync roots around the path, with the same exception.
  std::vector<SyncRoot> sync_roots_around(std::string_view path) const;

  bool is_scan_root(std::string_view path) const;
  bool leads_to_scan_root(std::string_view folder) const;
  const std::vector<std::string>& scan_roots() const { return scan_roots_; }
  const std::vector<Root>& roots() const { return roots_; }
  std::vector<std::string> volumes_to_watch() const;
  // Null unless it is a fixed one.
  const std::string* volume_of(std::string_view path) const;

  // The mode in force: for the machine, where it is audit only if nothing can be written, and for one path.
  Mode mode() const { return audit_reason() ? Mode::audit : wanted_mode_; }
  Mode mode_at(std::string_view path) const;
  // The innermost one; null if the machine's setting holds there.
  const Root* root_that_sets_signed(std::string_view path) const;
  bool allows_signed(std::string_view path) const;
  // Why it only audits, where the settings ask for more.
  std::optional<std::string> audit_reason() const;
  // Why no file may be patched unless it is named: application control, or a misspelled policy.
  std::optional<std::string> objection_to_patching() const;

  const Settings& settings() const { return settings_; }
  const MachineFacts& machine() const { return machine_; }

 private:
  std::vector<std::string> in_each_profile(const std::string& path) const;
  Mode wanted_mode_at(std::string_view path) const;
  bool is_named_by_root(std::string_view path, std::string_view folder) const;
  bool is_excluded(std::string_view path) const;
  std::optional<Coverage> coverage_from(const std::string& scan_root, std::string_view path) const;
  bool is_passed_over(bool in_configured_root, std::string_view folder, std::string_view name) const;
  std::string_view step_passed_over(std::string_view scan_root, std::string_view path) const;
  std::optional<Principal> principal_for(const ActAs& act_as, const Profile* profile) const;

  Settings settings_;
  MachineFacts machine_;
  std::vector<Root> roots_;  // with profiles filled in
  std::vector<Exclusion> exclusions_;
  std::vector<std::string> scan_roots_;
  Mode wanted_mode_ = Mode::audit;
};

}  // namespace nvpe
