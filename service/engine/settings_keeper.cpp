#include "service/engine/settings_keeper.h"

#include <algorithm>
#include <utility>

#include "config/settings_file.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

constexpr auto kRetryAfterLock = std::chrono::seconds(5);

std::vector<Assignment> parse_file(const SettingsSource& source, const std::optional<std::string>& bytes) {
  if (!bytes && source.file_must_exist) throw SettingsError(source.file_name + " does not exist");
  return parse_settings_file(bytes.value_or(""), source.file_name);
}

// With nothing remembered, a key that was written a moment ago may be about to get more values back.
std::optional<std::vector<Assignment>> policy_to_start_with(const SettingsSource& source, const SavedState& saved) {
  if (saved.settings()) return saved.settings()->policy;
  const std::string origin = "a policy refresh that may be under way";
  if (source.was_policy_just_written()) return std::vector{Assignment{"mode", {{"audit", origin}}, origin}};
  return std::nullopt;
}

}  // namespace

ResolvedSettings read_settings_once(const SettingsSource& source) {
  return resolve_settings(parse_file(source, source.read_file()), source.variables, source.read_policy());
}

SettingsKeeper::SettingsKeeper(SettingsSource source, SavedState& saved, Reporter& reporter)
    : source_(std::move(source)),
      saved_(saved),
      reporter_(reporter),
      state_(saved.settings().value_or(RememberedSettings{})),
      policy_(policy_to_start_with(source_, saved)) {
  // A file that existed before the restart must still exist, or the defaults would apply.
  source_.file_must_exist = source_.file_must_exist || !state_.file.empty();
}

void SettingsKeeper::refresh(const std::optional<std::string>& app_control, PolicyWait wait, Time now) {
  observe_app_control(app_control, wait, now);
  std::optional<std::string> cause;
  retry_at_.reset();
  const auto attempt = [&](const std::function<void()>& step) {
    try {
      step();
    } catch (const IoError& error) {
      cause = cause.value_or(error.what() +
                             std::string(error.fault() == Fault::busy ? ". Close the program that has it open" : ""));
      retry_at_ = now + kRetryAfterLock;  // nothing announces that a lock has gone
    } catch (const SettingsError& error) {
      cause = cause.value_or(error.what());
    }
  };
  attempt([&] {
    policy_.observe(source_.read_policy(), now);
    if (wait == PolicyWait::none) policy_.accept_as_observed();
    state_.policy = policy_.in_force();
  });
  attempt([&] { read_file(); });
  // Under a file that has gone bad, a new policy still counts.
  if (has_file_ && policy_.is_ready()) attempt([&] { apply(); });
  if (policy_.is_ready()) saved_.remember(state_);
  if (publishing_problem_ || saved_.problem()) retry_at_ = now + kRetryAfterLock;

  if (!cause) return problem_.reset();
  const std::string problem =
      formatted("{}. {}", *cause,
                settings_ ? "The last valid settings stay in effect." : "Nothing is covered until this is fixed.");
  if (problem != problem_) reporter_.emit(event_about_settings(EventId::bad_settings, problem));
  problem_ = problem;
}

std::optional<Time> SettingsKeeper::next_refresh() const {
  std::optional<Time> next;
  for (const std::optional<Time>& time : {policy_.next_check(), app_control_expiry_, retry_at_}) {
    if (time) next = std::min(next.value_or(*time), *time);
  }
  return next;
}

void SettingsKeeper::observe_app_control(const std::optional<std::string>& observed, PolicyWait wait, Time now) {
  const bool has_vanished = state_.app_control && !observed && wait == PolicyWait::until_settled;
  if (has_vanished && !app_control_expiry_) app_control_expiry_ = now + kPolicyLingerTime;
  if (has_vanished && now < app_control_expiry_) return;
  state_.app_control = observed;
  app_control_expiry_.reset();
}

void SettingsKeeper::read_file() {
  const std::optional<Stamp> stamp = source_.file_stamp();
  try {
    // The defaults patch everything, so a file that goes missing must not bring them back.
    const std::optional<std::string> bytes = source_.read_file();
    source_.file_must_exist = source_.file_must_exist || bytes.has_value();
    std::vector<Assignment> file = parse_file(source_, bytes);
    resolve_settings(file, source_.variables);
    state_.file = std::move(file);
    state_.file_stamp = stamp;
    publish(bytes.value_or(""));
  } catch (const IoError& error) {
    // Any user can lock the file. That changes nothing while it is the one that was read before.
    if (error.fault() != Fault::busy || !stamp || stamp != state_.file_stamp) throw;
  }
  has_file_ = true;
}

void SettingsKeeper::publish(const std::string& bytes) {
  try {
    source_.publish_file(bytes);
    publishing_problem_.reset();
  } catch (const IoError& error) {
    publishing_problem_ =
        formatted("The settings apply, but {}. For non-admins, nvpectl may use the previous settings.", error.what());
  }
}

void SettingsKeeper::apply() {
  const ResolvedSettings resolved = resolve_settings(state_.file, source_.variables, state_.policy);
  const Settings& settings = resolved.settings;
  if (std::exchange(warnings_, resolved.warnings) != resolved.warnings && !warnings_.empty())
    reporter_.emit(event_about_settings(EventId::settings_warning, some_of(warnings_).text()));
  if (settings == settings_) return;
  settings_ = settings;
  std::vector<std::string> special;
  for (const Root& root : settings.roots) {
    if (root.mode || root.patch_signed) special.push_back(root.text());
  }
  if (!special.empty())
    reporter_.emit(event_about_settings(EventId::settings_applied,
                                        formatted("Roots with their own settings: {}.", some_of(special, 10).text())));
  reporter_.emit({EventId::settings_applied,
                  formatted("Settings applied: {} mode, discovery {}, {}, {}.", kModes.name(settings.mode),
                            settings.discover ? "on" : "off", counted(settings.roots.size(), "root"),
                            counted(settings.exclude.size(), "exclusion"))});
}

}  // namespace nvpe
