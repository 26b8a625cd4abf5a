#include "repair/transaction/revert.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <set>

#include "core/base/path.h"
#include "repair/transaction/contents.h"
#include "repair/transaction/listings.h"
#include "repair/transaction/pip_leftovers.h"
#include "repair/transaction/record_paths.h"
#include "repair/transaction/review.h"
#include "repair/transaction/written_files.h"

namespace nvpe::backup {
namespace {

// What happens to the file that a path has now.
enum class Fate { stays, deleted, kept };

class FateJudge {
 public:
  FateJudge(Disk& disk, const std::string& environment, const Backup& backup)
      : disk_(disk), environment_(environment), backup_(backup) {
    Listings listings(disk, environment);
    installed_since_ = hashes_in_records(listings, records_added_since(listings, backup.journal));
  }

  Fate fate_of(const JournalFile& file) const {
    const std::string path = join_path(environment_, file.path);
    if (backup_.stage == Stage::preparing || !is_undone(backup_.journal, file)) return Fate::stays;
    if (disk_.kind_of(path) != EntryKind::file) return Fate::stays;
    const std::string saved = file.saved ? backup_.saved_path(file.saved->number) : "";
    if (file.saved && (!disk_.has_entry(saved) || is_same_file(disk_, saved, path))) return Fate::stays;
    if (is_bytecode(file.path)) return Fate::deleted;
    if (is_installed_since(file.path, path)) return Fate::stays;
    if (has_hash(disk_, path, file.new_sha256) || is_file_list(file.path)) return Fate::deleted;
    if (file.path == kCondaHistory) return Fate::stays;
    if (!file.saved) return Fate::kept;
    const bool is_old_release = file.saved->kept_at.empty() && has_hash(disk_, path, file.saved->sha256);
    return is_old_release || has_same_content(disk_, saved, path) ? Fate::deleted : Fate::kept;
  }

 private:
  bool is_installed_since(const std::string& relative, const std::string& path) const {
    const auto hashes = installed_since_.find(relative);
    return hashes != installed_since_.end() && std::ranges::any_of(hashes->second, [&](const std::string& hash) {
             return hash.empty() || has_hash(disk_, path, hash);
           });
  }

  Disk& disk_;
  const std::string& environment_;
  const Backup& backup_;
  RecordedHashes installed_since_;
};

class Reverter {
 public:
  Reverter(RepairFolder& folder, const Backup& backup, Keeper& keeper, const FileProgress& progress)
      : disk_(folder.disk()),
        environment_(folder.environment()),
        backup_(backup),
        keeper_(keeper),
        progress_(progress) {}

  // Deleting comes first, since it frees the space that new folders need.
  void run() {
    std::optional<FateJudge> judge;
    with_retries(disk_, [&] { judge.emplace(disk_, environment_, backup_); });
    std::vector<const JournalFile*> to_keep;
    for_each_file([&](const JournalFile& file) {
      const Fate fate = is_file_list(file.path) ? Fate::stays : judge->fate_of(file);
      if (fate == Fate::deleted) discard_file(disk_, backup_, at(file.path));
      if (fate == Fate::kept) to_keep.push_back(&file);
    });
    for (const JournalFile* file : to_keep) with_retries(disk_, [&] { keeper_.move_in(at(file->path), file->path); });
    // Until now, these were the proof of what the repair wrote.
    for (const JournalFile& file : backup_.journal.files) {
      with_retries(disk_, [&] {
        if (is_file_list(file.path) && judge->fate_of(file) == Fate::deleted)
          discard_file(disk_, backup_, at(file.path));
      });
    }
    if (backup_.stage != Stage::preparing) with_retries(disk_, [&] { delete_leftovers(); });
    for_each_file([&](const JournalFile& file) { restore(file); });
  }

 private:
  std::string at(std::string_view path) const { return join_path(environment_, path); }

  void for_each_file(const std::function<void(const JournalFile&)>& step) {
    for (const JournalFile& file : backup_.journal.files) {
      if (progress_) progress_(steps_done_++, 2 * backup_.journal.files.size());
      with_retries(disk_, [&] { step(file); });
    }
  }

  void delete_leftovers() {
    Listings listings(disk_, environment_);
    std::set<std::string, std::greater<>> folders;  // each before the one above it
    const PipLeftovers by_pip = find_pip_leftovers(listings, backup_);
    for (const std::string& path : by_pip.files) discard_file(disk_, backup_, at(path));
    folders.insert(by_pip.folders.begin(), by_pip.folders.end());
    for (const JournalFile& file : backup_.journal.files) {
      if (!is_undone(backup_.journal, file)) continue;
      const std::string cache = path_below(parent_of(file.path), "__pycache__");
      for (const std::string_view step : steps_to(cache)) {
        const std::optional<Listings::Found> found = listings.find(step);
        if (found && found->kind == EntryKind::folder) folders.insert(found->path);
      }
    }
    // One whose letter case has changed goes too, since Python would not import it.
    for (const std::string& folder : backup_.journal.folders_before) folders.erase(folder);
    for (const std::string& folder : folders) discard_folder_if_empty(disk_, backup_, at(folder));
  }

  void restore(const JournalFile& file) {
    if (!file.saved) return;
    const std::string saved = backup_.saved_path(file.saved->number);
    // A file that was only in the way comes back even if its package stays.
    const bool is_wanted = is_undone(backup_.journal, file) || (file.saved->is_foreign && !file.saved->is_untouched);
    if (is_wanted && disk_.kind_of(at(file.path)) != EntryKind::file && disk_.has_entry(saved)) {
      make_room_for(file.path);
      disk_.move_entry(saved, at(file.path));
    }
    if (!file.saved->kept_at.empty()) keeper_.release_or_report(file.path, file.saved->kept_at);
  }

  // A folder may stand where the file was, or a file where a folder above it was.
  void make_room_for(const std::string& path) {
    if (disk_.has_entry(at(path))) keeper_.move_in(at(path), path);
    for (const std::string_view step : steps_to(parent_of(path))) {
      if (ready_folders_.contains(step)) continue;
      if (disk_.kind_of(at(step)) == EntryKind::file) keeper_.move_in(at(step), step);
      disk_.create_folder(at(step));
      ready_folders_.emplace(step);
    }
  }

  MutableDisk& disk_;
  const std::string& environment_;
  const Backup& backup_;
  Keeper& keeper_;
  const FileProgress& progress_;
  std::size_t steps_done_ = 0;
  PathSet ready_folders_;
};

}  // namespace

std::vector<std::string> files_to_keep(Disk& disk, const std::string& environment, const Backup& backup,
                                       const FileProgress& progress) {
  const FateJudge judge(disk, environment, backup);
  std::vector<std::string> paths;
  std::size_t done = 0;
  for (const JournalFile& file : backup.journal.files) {
    if (progress) progress(done++, backup.journal.files.size());
    if (judge.fate_of(file) == Fate::kept) paths.push_back(file.path);
  }
  return paths;
}

void revert(RepairFolder& folder, Backup& backup, Keeper& keeper, const FileProgress& progress) {
  if (backup.stage != Stage::preparing) {
    try {
      write_journal(folder.disk(), backup);
    } catch (const IoError&) {  // NOLINT(bugprone-empty-catch): on a full disk, a second run reviews it again
    }
    enter_stage(folder.disk(), backup, Stage::undoing);
  }
  Reverter(folder, backup, keeper, progress).run();
  close_backup(folder, backup, keeper);
}

}  // namespace nvpe::backup
