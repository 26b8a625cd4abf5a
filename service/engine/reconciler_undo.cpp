// The end of restore mode: accounting for the files in the ledger.
#include <algorithm>

#include "core/base/text.h"
#include "service/engine/reconciler.h"

namespace nvpe {

SeenFiles Reconciler::seen_files() const {
  SeenFiles seen;
  for (const auto& [key, file] : inventory_.files()) seen.add(file.path, file.outcome);
  return seen;
}

void Reconciler::learn(UndoAccount account, Time now) {
  using namespace std::chrono_literals;
  const auto was_left_before = [&](const std::string& path) {
    return undo_ && std::ranges::any_of(undo_->files, [&](const auto& file) { return file.first == path; });
  };
  bool is_any_pending = false;
  for (const auto& [path, outcome] : account.files) {
    totals_.restored += outcome.edited ? 1 : 0;
    is_any_pending = is_any_pending || outcome.state == State::pending;
    if (!outcome.edited && was_left_before(path)) continue;
    const std::string* volume = scope_->volume_of(path);
    const std::string place = volume != nullptr ? *volume : path;
    reporter_.add({outcome.edited ? EventId::restored : EventId::not_restored, place, Audience::admins(), path,
                   outcome.edited ? "" : outcome.explanation, outcome.fatbin_bytes, outcome.reason},
                  now);
  }
  std::erase_if(account.files, [](const auto& file) { return file.second.edited; });
  if (const std::vector<std::string> gaps = account.gaps.lines();
      !gaps.empty() && (!undo_ || undo_->gaps.lines() != gaps))
    reporter_.emit({EventId::not_restored, formatted("Restoring cannot finish: {}.", some_of(gaps, 10).text())});
  // Nothing announces that a file is free or a ledger fixed. A volume that comes back is noticed.
  if (is_any_pending || !account.gaps.unread.empty()) scheduler_.account_for_records(now + 15s);
  undo_ = std::move(account);
}

}  // namespace nvpe
