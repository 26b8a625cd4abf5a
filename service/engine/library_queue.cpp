#include "service/engine/library_queue.h"

#include <algorithm>

namespace nvpe {

// Nothing announces that a handle was closed or a DLL unloaded. The longer it has taken, the less a moment matters.
std::optional<Clock::duration> retry_delay(const Outcome& outcome, const LibraryTask& task, Time now) {
  using namespace std::chrono_literals;
  const Clock::duration waited = now - task.first_try;
  const Clock::duration quiet = now - task.last_change;
  const auto growing = [](Clock::duration time, Clock::duration longest) {
    return std::clamp<Clock::duration>(time / 12, 8ms, longest);
  };
  switch (outcome.reason) {
    // Windows reports writes late, so silence does not mean that the writer has stopped.
    case Reason::being_written: return quiet < 10min ? std::clamp<Clock::duration>(waited / 16, 20ms, 500ms) : 15s;
    case Reason::busy: return growing(quiet, 15s);
    case Reason::cut_short: return quiet < 60s ? std::optional(growing(quiet, 1500ms)) : std::nullopt;
    // A full disk or a locked ledger may pass.
    case Reason::users_store:
    case Reason::no_record: return std::clamp<Clock::duration>(waited / 4, 2s, 5min);
    case Reason::io_error: return quiet < 1h ? std::optional(std::max<Clock::duration>(quiet, 2s)) : std::nullopt;
    default: return std::nullopt;
  }
}

bool LibraryQueue::add(LibraryTask task, const Audience& user, Time due) {
  PathKey key = task.path;
  const auto found = waiting_.find(key);
  if (found == waiting_.end()) {
    if (counts_[user] >= kMaxPendingPerUser) return false;
    counts_[user] += weight_of(key.text());
    const auto timer = timers_.emplace(due, key);
    waiting_.emplace(std::move(key), Waiting{std::move(task), user, timer});
    return true;
  }
  Waiting& waiting = found->second;
  waiting.task.first_try = std::min(waiting.task.first_try, task.first_try);
  waiting.task.last_change = std::max(waiting.task.last_change, task.last_change);
  if (waiting.task.skip_if_stamp_is != task.skip_if_stamp_is) waiting.task.skip_if_stamp_is.reset();
  waiting.task.place = nullptr;  // the path may lead elsewhere by now
  if (waiting.timer && due < (*waiting.timer)->first) {
    timers_.erase(*waiting.timer);
    waiting.timer = timers_.emplace(due, std::move(key));
  }
  return true;
}

bool LibraryQueue::note_change(std::string_view path, Time now) {
  const auto found = waiting_.find(path);
  if (found == waiting_.end()) return false;
  Waiting& waiting = found->second;
  waiting.task.last_change = now;
  return !waiting.timer || (*waiting.timer)->first <= now + std::chrono::seconds(1);
}

void LibraryQueue::add_listed(LibraryTask task) {
  const Lane lane(task.place->audience, task.path);
  listed_.push_back(lane, std::move(task));
}

std::optional<LibraryTask> LibraryQueue::take(Time now) {
  while (!timers_.empty() && timers_.begin()->first <= now) {
    auto timer = timers_.extract(timers_.begin());
    Waiting& waiting = waiting_.at(timer.mapped());
    waiting.timer.reset();
    due_.push_back({waiting.user, waiting.task.path}, std::move(timer.mapped()));
  }
  // A flood of changes must not stall the scan for good.
  constexpr std::size_t kTurnOfListed = 4;
  if (due_.size() == 0 || (++taken_ % kTurnOfListed == 0 && has_listed())) return listed_.pop();
  auto waiting = waiting_.extract(due_.pop().value());
  counts_[waiting.mapped().user] -= weight_of(waiting.key().text());
  return std::move(waiting.mapped().task);
}

std::optional<Time> LibraryQueue::next_due() const {
  if (timers_.empty()) return std::nullopt;
  return timers_.begin()->first;
}

bool LibraryQueue::is_backed_up(const Lane& lane) const {
  return listed_.size_of(lane) > kEntriesPerPage / 10 || listed_.size() > 4 * kEntriesPerPage;
}

}  // namespace nvpe
