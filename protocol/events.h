// Event ids never change. service/events.mc and docs/monitoring.md list the same ones.
#pragma once

#include <cstdint>
#include <string>

#include "core/base/enum_names.h"
#include "core/security/accounts.h"

namespace nvpe {

enum class EventId : std::uint16_t {
  started = 100,
  stopped = 101,
  heartbeat = 102,
  settings_applied = 103,
  paused = 104,
  resumed = 105,
  overflow = 106,
  selftest = 107,
  patched = 200,
  restored = 201,
  needs_patch = 202,
  skipped = 203,
  repaired = 204,
  problem_resolved = 205,
  invalid = 300,
  failed = 301,
  no_gpu_code = 302,
  root_unavailable = 303,
  audit_only = 304,
  limit_reached = 305,
  not_restored = 306,
  settings_warning = 307,
  machine_problem = 308,
  environment_problem = 309,
  bad_settings = 400,
  ledger_problem = 401,
  fatal = 402,
};

BOOST_DEFINE_ENUM_CLASS(Level, info, warning, error)
inline constexpr const auto& kLevels = kEnumNames<Level>;

// The hundreds of an id give its level, which is part of the promise.
constexpr Level level_of(EventId id) {
  const auto number = static_cast<int>(id);
  return number >= 400 ? Level::error : number >= 300 ? Level::warning : Level::info;
}

// For programs that read events. Each is empty where it does not apply.
struct EventFields {
  std::string environment{};
  std::optional<std::uint64_t> count{};  // of files
  std::optional<std::uint64_t> bytes{};  // of their GPU code
  std::string reason{};                  // the ids of kReasons, with commas between, or a health problem's id
};

struct Event {
  EventId id = EventId::started;
  std::string message;
  Audience audience{};
  EventFields fields{};
  // Every interactive user can read the Event Log. Unless the audience is everyone, it gets these in their place.
  std::string public_message = "The details are private. They are in nvpe's log file.";
  std::string public_environment{};
};

// For admins' eyes, but with nothing in it that users cannot learn from the settings.
inline Event event_about_settings(EventId id, const std::string& message) {
  return {id, message, Audience::admins(), {}, message};
}

class EventSink {
 public:
  virtual ~EventSink() = default;
  virtual void emit(const Event& event) = 0;
  // For the log file alone.
  virtual void trace(const std::string& line) = 0;
};

// The Event Log would expand "%1" or "%%5" in a file's name. A full-width sign is left as it is.
std::string event_log_text(const std::string& message);
// The message, then the fields in their order, as everybody may see them.
std::array<std::string, 5> event_log_strings(const Event& event);

}  // namespace nvpe
