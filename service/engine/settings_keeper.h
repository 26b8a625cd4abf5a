// The settings in force. Bad ones are reported once, and leave the last good ones in place.
#pragma once

#include <functional>
#include <optional>

#include "config/settings.h"
#include "service/engine/policy_grace.h"
#include "service/engine/reporter.h"
#include "service/engine/saved_state.h"

namespace nvpe {

// The functions may throw SettingsError or IoError.
struct SettingsSource {
  std::string file_name;
  bool file_must_exist = false;
  std::function<std::optional<std::string>()> read_file;  // nothing if there is none
  std::function<std::optional<Stamp>()> file_stamp;       // which no lock hides
  std::function<std::vector<Assignment>()> read_policy;
  std::function<bool()> was_policy_just_written;
  Variables variables;
  // Given a file that is good. Users read its copy, since whoever can read the file itself can lock it.
  std::function<void(const std::string& bytes)> publish_file = [](const std::string&) {};
};

// The file with the policy over it, as they are at this moment. Throws like the source.
ResolvedSettings read_settings_once(const SettingsSource& source);

enum class PolicyWait { until_settled, none };

class SettingsKeeper {
 public:
  SettingsKeeper(SettingsSource source, SavedState& saved, Reporter& reporter);

  // `app_control` is as the machine shows it now. Its rules vanish during a policy refresh too.
  void refresh(const std::optional<std::string>& app_control, PolicyWait wait, Time now);
  // When to refresh even without a notification.
  std::optional<Time> next_refresh() const;

  // Nothing until there have been good ones.
  const std::optional<Settings>& settings() const { return settings_; }
  const std::optional<std::string>& app_control() const { return state_.app_control; }
  const std::optional<std::string>& problem() const { return problem_; }
  const std::optional<std::string>& publishing_problem() const { return publishing_problem_; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  bool is_waiting_for_policy() const { return !problem_ && !policy_.is_ready(); }

 private:
  void observe_app_control(const std::optional<std::string>& observed, PolicyWait wait, Time now);
  void read_file();
  void publish(const std::string& bytes);
  void apply();

  SettingsSource source_;
  SavedState& saved_;
  Reporter& reporter_;
  RememberedSettings state_;
  PolicyGrace policy_;
  bool has_file_ = false;  // whether `state_.file` holds for this run
  std::optional<Time> app_control_expiry_;
  std::optional<Time> retry_at_;
  std::optional<Settings> settings_;
  std::optional<std::string> problem_;
  std::optional<std::string> publishing_problem_;
  std::vector<std::string> warnings_;
};

}  // namespace nvpe
