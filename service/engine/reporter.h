// Turns what happens to single files into few events: one per environment and kind, at a bounded rate.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "core/base/time.h"
#include "core/patch/outcome.h"
#include "protocol/events.h"

namespace nvpe {

constexpr std::size_t kMaxSummariesPerHour = 100;
constexpr std::size_t kMaxRecentEvents = 500;

struct RecentEvent {
  std::uint64_t number = 0;
  std::chrono::system_clock::time_point time;
  Event event;
};

using RecentEvents = std::deque<RecentEvent>;

struct FileEvent {
  EventId id = EventId::patched;
  std::string place;  // the environment or root
  Audience audience;
  std::string path;
  std::string detail;
  std::uint64_t bytes = 0;
  std::optional<Reason> reason{};
  std::string public_part{};  // of the path, if the audience is not everyone
};

// The message for when an audience has more files or folders than are kept.
std::string crowding_text(const Audience& audience);

class Reporter {
 public:
  explicit Reporter(EventSink& sink, RecentEvents before_restart = {})
      : sink_(sink), recent_(std::move(before_restart)), last_number_(recent_.empty() ? 0 : recent_.back().number) {}

  // At once. For what users cannot cause.
  void emit(Event event);
  // At once, within the hourly allowance.
  void emit_limited(Event event, Time now);
  // Gathered with its like until the place has been quiet for a moment.
  void add(const FileEvent& event, Time now);
  void flush(Time now, bool all = false);

  std::optional<Time> next_flush() const;
  const RecentEvents& recent() const { return recent_; }
  std::uint64_t last_number() const { return last_number_; }

 private:
  struct Summary {
    std::vector<std::string> examples;
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
    std::set<std::string> reasons;
    std::string public_place;
    Time first;
    Time due;
  };
  struct Allowance {
    Time since;
    std::size_t used = 0;
  };

  static std::string summary_text(EventId id, const std::string& place, const Summary& summary);
  bool may_emit(const Audience& audience, Time now);

  EventSink& sink_;
  std::map<std::tuple<EventId, std::string, Audience>, Summary> summaries_;  // by id, place and audience
  std::map<Audience, Allowance> allowances_;  // by audience, so that one user cannot silence the others
  RecentEvents recent_;
  std::uint64_t last_number_;
};

}  // namespace nvpe
