#include "access/restore_everywhere.h"

#include "access/folder_access.h"
#include "core/base/path.h"

namespace nvpe {
namespace {

class Search {
 public:
  Search(const Scope& scope, DiskProvider& disks, const RestoreSteps& steps)
      : scope_(scope), access_(disks), steps_(steps) {}

  void search(const std::string& folder, const SharedPlace& parent) {
    steps_.on_folder();
    std::string after;
    do {
      const std::optional<Listing> listing = access_.list(scope_, folder, parent, after);
      if (!listing) return;
      if (listing->leaves_gap()) steps_.report(folder, listing->failure.value());
      for (const Entry& entry : listing->entries) take(entry, listing->place);
      after = listing->last_name;
    } while (!after.empty());
  }

  const SeenFiles& seen() const { return seen_; }
  void release_handles() { access_.release_handles(); }

 private:
  void take(const Entry& entry, const SharedPlace& place) {
    const std::string path = join_path(place->folder, entry.name);
    if (entry.kind == EntryKind::misnamed) {
      steps_.report(path, outcome_of(misnamed_error(path)));
    } else if (entry.kind == EntryKind::folder) {
      if (!scope_.is_scan_root(path)) search(path, place);
    } else {
      const Outcome outcome =
          access_.visit(*place, path, [&](Disk& disk) { return steps_.restore(disk, path); }).outcome;
      seen_.add(path, outcome);
      if (outcome.edited || is_left_patched(outcome, *place)) steps_.report(path, outcome);
    }
  }

  const Scope& scope_;
  FolderAccess access_;
  const RestoreSteps& steps_;
  SeenFiles seen_;
};

}  // namespace

UndoGaps restore_everywhere(Settings settings, MachineFacts machine, DiskProvider& disks, const StoredLedger& stored,
                            const RestoreSteps& steps) {
  settings.mode = Mode::restore;
  const Scope scope(std::move(settings), std::move(machine));
  Search search(scope, disks, steps);
  for (const std::string& root : scope.scan_roots()) {
    if (const std::optional<std::string> rule = scope.rule_against(root)) {
      steps.report(root, outcome_of(IoError(Fault::other, "search", root, *rule)));
    } else if (scope.volume_of(root) == nullptr) {
      steps.report(
          root, outcome_of(IoError(Fault::other, "search", root, "its volume is not mounted, or is not a fixed disk")));
    } else {
      search.search(root, nullptr);
    }
  }
  search.release_handles();
  return restore_recorded_files(scope, disks, stored, search.seen(), steps);
}

}  // namespace nvpe
