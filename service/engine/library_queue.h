// The libraries that wait to be checked: first those that have changed or are tried again, then those from listings.
#pragma once

#include <map>

#include "core/base/path_key.h"
#include "service/engine/fair_queue.h"
#include "service/engine/tasks.h"

namespace nvpe {

constexpr std::size_t kMaxPendingPerUser = 50'000;

// When to check a file again; nothing once it is left to the next change or scan.
std::optional<Clock::duration> retry_delay(const Outcome& outcome, const LibraryTask& task, Time now);

class LibraryQueue {
 public:
  // A path waits at most once, for the earlier time. False if its user has too many waiting.
  bool add(LibraryTask task, const Audience& user, Time due);
  // Notes a change to a file that waits already, without bringing its time forward. False if it does not wait.
  bool note_change(std::string_view path, Time now);
  void add_listed(LibraryTask task);

  std::optional<LibraryTask> take(Time now);
  std::optional<Time> next_due() const;
  bool has_listed() const { return listed_.size() > 0; }
  // Listing more there would only fill memory.
  bool is_backed_up(const Lane& lane) const;

 private:
  using Timers = std::multimap<Time, PathKey>;
  struct Waiting {
    LibraryTask task;
    Audience user;
    std::optional<Timers::iterator> timer;  // nothing once it is due
  };

  PathMap<Waiting> waiting_;
  std::map<Audience, std::size_t> counts_;
  Timers timers_;
  FairQueue<PathKey> due_;
  FairQueue<LibraryTask> listed_;
  std::size_t taken_ = 0;
};

}  // namespace nvpe
