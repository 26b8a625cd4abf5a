#include "repair/transaction/transaction.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/base/failure.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "repair/transaction/backup.h"
#include "repair/transaction/contents.h"
#include "repair/transaction/record_paths.h"
#include "repair/transaction/revert.h"
#include "repair/transaction/review.h"
#include "repair/transaction/staged_install.h"
#include "repair/transaction/survey.h"
#include "repair/transaction/written_files.h"

namespace nvpe::backup {

class OpenTransaction {
 public:
  OpenTransaction(RepairFolder& folder, FileChanges changes, FileProgress progress)
      : folder_(folder),
        disk_(folder.disk()),
        changes_(std::move(changes)),
        progress_(std::move(progress)),
        keeper_(folder) {
    update_survey();
  }

  const Survey& survey() const { return survey_; }

  void begin() {
    update_survey();  // the user may have edited a file while reading the plan
    close_old_backups(folder_, keeper_);
    const int number = next_backup_number();
    backup_ = {{join_path(folder_.path(), formatted("backup-{}", number)), number, Stage::preparing}, survey_.journal};
    backup_.journal.repair = folder_.repair_number();
    for (JournalFile& file : backup_.journal.files) {
      if (survey_.user_files.contains(file.path)) file.saved->kept_at = keeper_.name_for(file.path);
    }
    try {
      prepare();
    } catch (const std::exception&) {
      roll_back();
      throw;
    }
  }

  void install_staged(const std::string& staged, StagedFiles how) {
    install_staged_files(folder_, backup_, keeper_, changes_, staged, how, progress_);
  }

  Committed commit(const std::vector<std::string>& patched) {
    note_results();
    Backup finished = backup_;
    for (JournalFile& file : finished.journal.files) {
      if (file.saved) with_retries(disk_, [&] { settle(file); });
    }
    note_patches(finished.journal, patched);
    write_journal(disk_, finished);
    backup_ = std::move(finished);
    enter_stage(disk_, backup_, Stage::applied);
    delete_spare_copies();
    close_old_backups(folder_, keeper_, folder_.repair_number());
    return {backup_.path, size_of_tree(disk_, backup_.path), keeper_.files()};
  }

  KeptFiles roll_back() {
    if (!backup_.has_journal) close_old_backups(folder_, keeper_);
    if (!backup_.has_journal || backup_.stage == Stage::closed) return keeper_.files();
    if (backup_.stage == Stage::applying) note_results();
    with_retries(disk_, [&] { review_backup(disk_, folder_.environment(), backup_); });
    with_retries(disk_, [&] { require_saved_files(disk_, folder_.environment(), backup_); });
    revert(folder_, backup_, keeper_, progress_);
    return keeper_.files();
  }

 private:
  std::string at(std::string_view path) const { return join_path(folder_.environment(), path); }

  void update_survey() {
    if (std::ranges::any_of(find_backups(disk_, folder_.environment()), &BackupFolder::is_interrupted))
      throw Failure(Exit::needs_attention,
                    tr("an earlier repair of {path} was interrupted. Roll it back first with nvpectl repair --undo",
                       {{"path", folder_.environment()}}));
    with_retries(disk_, [&] { survey_ = survey_changes(disk_, folder_.environment(), changes_, survey_, progress_); });
  }

  int next_backup_number() const {
    int number = folder_.repair_number();
    for (const BackupFolder& other : find_backups(disk_, folder_.environment()))
      number = std::max(number, other.number + 1);
    return number;
  }

  void prepare() {
    disk_.create_folder(backup_.path);
    write_journal(disk_, backup_);
    std::size_t done = 0;
    for (const JournalFile& file : backup_.journal.files) {
      if (progress_) progress_(done++, backup_.journal.files.size());
      if (!file.saved) continue;
      // The copy under its own name comes first, since closing the backup relies on it.
      if (!file.saved->kept_at.empty())
        with_retries(disk_, [&] { keeper_.copy_in(at(file.path), file.saved->kept_at); });
      with_retries(disk_, [&] { save(file); });
    }
    enter_stage(disk_, backup_, Stage::applying);
    for (const OwnFile& own : changes_.own_files) with_retries(disk_, [&] { write_own_file(own); });
  }

  void save(const JournalFile& file) {
    const std::string path = at(file.path);
    const std::string saved = backup_.saved_path(file.saved->number);
    if (file.saved->number % 1000 == 0) disk_.create_folder(std::string(parent_of(saved)));
    // uv copies over a file that is in its way, which would change every hard link to it.
    if (file.saved->is_foreign || is_loaded_elsewhere(path)) return disk_.move_entry(path, saved);
    if (is_edited_in_place(file.path) || !disk_.try_to_link(path, saved)) copy_whole(disk_, backup_, path, saved);
  }

  // conda and uv share files between environments. While another has one loaded, no package manager can delete it.
  bool is_loaded_elsewhere(const std::string& path) const {
    if (!is_library_name(path) && !ends_with_folded(path, ".exe")) return false;
    try {
      if (disk_.open(path, Access::read)->glance().links > 1) disk_.open(path, Access::edit);
      return false;
    } catch (const IoError& error) {
      return error.fault() == Fault::busy;
    }
  }

  void write_own_file(const OwnFile& own) {
    const std::string scratch = scratch_path(disk_, backup_);
    write_text(*disk_.open(scratch, Access::fresh), 0, own.text);
    create_folders(disk_, std::string(parent_of(at(own.path))));
    disk_.rename_over(scratch, at(own.path));
  }

  void note_results() {
    with_retries(disk_, [&] {
      Listings listings(disk_, folder_.environment());
      note_written_files(listings, backup_.journal, Observed::at_once);
    });
  }

  // Notes whether the old file is still in its place, and whether the user edited it during the repair.
  void settle(JournalFile& file) {
    SavedFile& saved = *file.saved;
    const std::string path = at(file.path);
    const std::string saved_path = backup_.saved_path(saved.number);
    if (saved.is_foreign && !is_bytecode(file.path) && !disk_.has_entry(path)) {
      create_folders(disk_, std::string(parent_of(path)));
      copy_whole(disk_, backup_, saved_path, path);
    }
    const Stamp stamp = disk_.open(saved_path, Access::read)->stamp();
    const std::optional<FileInfo> in_place = info_of(disk_, path);
    saved.is_untouched = in_place && in_place->stamp == stamp && has_same_content(disk_, saved_path, path);
    if (saved.is_untouched || stamp == saved.stamp) return;
    if (!saved.sha256.empty() && !has_hash(disk_, saved_path, saved.sha256)) {
      saved.kept_at = keeper_.name_for(file.path);
      keeper_.copy_in(saved_path, saved.kept_at);
      saved.sha256 = hash_of_file(disk_, saved_path);
    }
    saved.stamp = stamp;
  }

  // A library that the repair installed is deleted by an undo, patch and all.
  void note_patches(Journal& journal, const std::vector<std::string>& patched) const {
    PathSet replaced_files;
    for (const JournalFile& file : journal.files) {
      if (is_undone(journal, file)) replaced_files.emplace(file.path);
    }
    for (const std::string& path : patched) {
      const std::string relative =
          replaced(std::string(relative_to(folder_.environment(), path).value_or("")), "\\", "/");
      if (stays_inside(relative) && !replaced_files.contains(relative)) journal.patched.push_back(relative);
    }
  }

  // The repair is in force, so nothing here may fail it.
  void delete_spare_copies() {
    for (const JournalFile& file : backup_.journal.files) {
      if (!file.saved) continue;
      try {
        const std::string saved = backup_.saved_path(file.saved->number);
        if (file.saved->is_untouched) disk_.try_to_delete_file(saved);
        if (!file.saved->kept_at.empty()) keeper_.release_or_report(file.path, file.saved->kept_at);
      } catch (const IoError&) {  // NOLINT(bugprone-empty-catch): a spare copy does no harm
      }
    }
  }

  RepairFolder& folder_;
  MutableDisk& disk_;
  FileChanges changes_;
  FileProgress progress_;
  Keeper keeper_;
  Survey survey_;
  Backup backup_;
};

}  // namespace nvpe::backup

namespace nvpe {

Transaction::Transaction(RepairFolder& folder, const FileChanges& changes, FileProgress progress)
    : open_(std::make_unique<backup::OpenTransaction>(folder, changes, std::move(progress))) {}

Transaction::~Transaction() = default;

std::vector<UserFile> Transaction::user_files() const {
  std::vector<UserFile> files;
  for (const auto& [path, file] : open_->survey().user_files) files.push_back(file);
  return files;
}

void Transaction::begin() { open_->begin(); }

void Transaction::install_staged(const std::string& staged, StagedFiles how) { open_->install_staged(staged, how); }

Committed Transaction::commit(const std::vector<std::string>& patched) { return open_->commit(patched); }

KeptFiles Transaction::roll_back() { return open_->roll_back(); }

}  // namespace nvpe
