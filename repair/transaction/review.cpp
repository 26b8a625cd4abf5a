#include "repair/transaction/review.h"

#include <algorithm>
#include <set>

#include "core/base/failure.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "python/installed/requirements.h"
#include "repair/transaction/contents.h"
#include "repair/transaction/listings.h"
#include "repair/transaction/record_paths.h"
#include "repair/transaction/written_files.h"

namespace nvpe::backup {
namespace {

bool has_another_record(const JournalPackage& package, const std::vector<std::string>& added) {
  std::set<std::string> names{normal_name(package.versions.name)};
  for (const std::string& record : package.old_records) names.insert(package_name_of(record));
  for (const std::string& record : package.new_records) names.insert(package_name_of(record));
  return std::ranges::any_of(added, [&](const std::string& record) { return names.contains(package_name_of(record)); });
}

// Whether this file shows that a package manager has been at its package since. Halfway through a repair, none can.
bool shows_later_install(Listings& listings, const Backup& backup, const JournalFile& file) {
  if (!is_file_list(file.path) || !is_undone(backup.journal, file)) return false;
  const JournalPackage& package = backup.journal.packages[*file.package];
  const auto is_new = [&](const std::string& record) { return equal_folded(record, record_of(file.path)); };
  const bool is_written = std::ranges::any_of(package.new_records, is_new);
  const bool exists = listings.has_file(file.path);
  if (backup.stage == Stage::preparing) return file.saved ? !exists && !file.saved->is_foreign : exists;
  if (backup.stage == Stage::applied) {
    if (exists != is_written) return !exists || package.new_records.empty();
    // conda rewrites its records for other reasons too.
    return exists && !file.new_sha256.empty() && !is_conda_record(file.path) &&
           !has_hash(listings.disk(), listings.absolute(file.path), file.new_sha256);
  }
  // An undo deletes the new record before it restores any file.
  const auto is_restored = [&](const JournalFile& other) {
    return other.package == file.package && other.saved && is_undone(backup.journal, other) &&
           !is_bytecode(other.path) && !listings.disk().has_entry(backup.saved_path(other.saved->number));
  };
  return backup.stage == Stage::undoing && is_written && exists && !file.saved &&
         std::ranges::any_of(backup.journal.files, is_restored);
}

// Until the commit, a saved file can still be the user's live one.
bool is_intact(Disk& disk, const Backup& backup, const JournalFile& file) {
  const std::string path = backup.saved_path(file.saved->number);
  const std::optional<FileInfo> info = info_of(disk, path);
  if (!info) return false;
  return backup.stage != Stage::applied || !file.saved->stamp || file.saved->stamp == info->stamp ||
         (file.saved->sha256.empty() ? file.saved->stamp->size == info->stamp.size
                                     : has_hash(disk, path, file.saved->sha256) || !file.saved->kept_at.empty());
}

}  // namespace

void review_backup(Disk& disk, const std::string& environment, Backup& backup) {
  Listings listings(disk, environment);
  Journal& journal = backup.journal;
  if (backup.stage == Stage::applying || backup.stage == Stage::undoing)
    note_written_files(listings, journal, Observed::later);
  const std::vector<std::string> added = records_added_since(listings, journal);
  for (JournalPackage& package : journal.packages)
    package.is_changed_since = package.is_changed_since || has_another_record(package, added);
  for (const JournalFile& file : journal.files) {
    if (file.package && shows_later_install(listings, backup, file))
      journal.packages[*file.package].is_changed_since = true;
  }
  if (backup.stage != Stage::preparing) note_unlisted_files(listings, journal);
  for (const JournalFile& file : journal.files) {
    if (is_undone(journal, file) || (file.saved && file.saved->is_foreign)) listings.find(file.path);  // refuses a link
  }
  for (const std::string& path : journal.patched) listings.find(path);
}

bool is_undone(const Journal& journal, const JournalFile& file) {
  return !(file.saved && file.saved->is_untouched) &&
         !(file.package && journal.packages[*file.package].is_changed_since);
}

void require_saved_files(Disk& disk, const std::string& environment, const Backup& backup) {
  if (backup.stage != Stage::applying && backup.stage != Stage::applied) return;
  for (const JournalFile& file : backup.journal.files) {
    if (!file.saved || !is_undone(backup.journal, file) || is_bytecode(file.path) || is_intact(disk, backup, file))
      continue;
    std::vector<std::string> releases;
    for (const JournalPackage& package : backup.journal.packages) {
      if (!package.versions.from.empty()) releases.push_back(package.versions.name + "==" + package.versions.from);
    }
    throw Failure(Exit::needs_attention,
                  tr("the backup of {path} is missing or has changed, so nothing was undone. To go back, install these "
                     "versions yourself: {versions|none}. Then move {backup} out of the environment",
                     {{"path", join_path(environment, file.path)},
                      {"versions", joined(releases, " ")},
                      {"backup", backup.path}}));
  }
}

}  // namespace nvpe::backup
