#include "service/engine/restore_once.h"

#include <algorithm>

#include "access/restore_everywhere.h"
#include "core/base/lists.h"
#include "core/base/text.h"

namespace nvpe {

RestoreResult restore_once(Settings settings, const MachineFacts& machine, DiskProvider& disks, Ledgers& ledgers,
                           HistoryWriter& history, Reporter& reporter, Disk& own_disk, CrashGuard& guard) {
  settings.mode = Mode::restore;
  const Scope scope(settings, machine);
  const std::optional<std::string> audit_reason = scope.audit_reason();
  RestoreResult result;
  const auto restore = [&](Disk& disk, const std::string& path) {
    return guard.unless_blocked(disk, path, [&] {
      return audit_reason ? patch_file(disk, ledgers, path, {.dry_run = true}) : restore_file(disk, ledgers, path, {});
    });
  };
  const auto note_unfinished = [&] { add_once(result.unfinished, result.left.back()); };
  const auto report = [&](const std::string& path, const Outcome& outcome) {
    if (outcome.edited) {
      ++result.restored;
      history.add(edit_of(EditAction::restored, path, outcome, kByTheService));
      history.save();
      const std::string place = scope.coverage_by_any_means(path).value().scan_root;
      reporter.add({EventId::restored, place, Audience::admins(), path, "", outcome.fatbin_bytes}, Time());
    } else {
      const bool is_only_audited = audit_reason && outcome.state == State::patched;
      result.left.push_back(formatted("{}: {}", path, is_only_audited ? *audit_reason : outcome.explanation));
      if (outcome.fatbin_bytes > 0 && !outcome.unrecorded) note_unfinished();
    }
  };
  const UndoGaps found =
      restore_everywhere(settings, machine, disks, {own_disk, ledgers.own()},
                         {.restore = restore, .report = report, .on_recorded_file_left = note_unfinished});
  add_all(result.unfinished, found.unread);
  const std::vector<std::string> gaps = found.lines();
  const std::string in_public = formatted(
      "Not restored: {}{}{} that nvpe's log file names.", some_of(gaps, 10).text(), gaps.empty() ? "" : "; and ",
      result.left.size() == 1 ? "1 file or folder" : formatted("{} files or folders", result.left.size()));
  add_all(result.left, gaps);

  reporter.flush(Time(), true);
  if (!history.problem().empty()) reporter.emit({EventId::ledger_problem, history.problem() + '.'});
  if (!result.left.empty()) {
    reporter.emit({EventId::not_restored,
                   formatted("Not restored: {}.", some_of(result.left, 20).text()),
                   Audience::admins(),
                   {},
                   in_public});
  }
  return result;
}

}  // namespace nvpe
