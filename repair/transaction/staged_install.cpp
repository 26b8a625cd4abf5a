#include "repair/transaction/staged_install.h"

#include <algorithm>
#include <functional>
#include <set>
#include <vector>

#include "core/base/failure.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "repair/transaction/contents.h"
#include "repair/transaction/listings.h"
#include "repair/transaction/record_paths.h"

namespace nvpe::backup {
namespace {

bool is_condas(const PackageFiles& package) {
  return is_conda_record(package.old_record.path) || is_conda_record(package.new_record.path);
}

// Each list of files comes last, so that a package counts as installed only when it is whole.
std::vector<std::string> paths_to_write(const FileChanges& changes) {
  std::vector<std::string> paths;
  PathSet seen;
  for (const PackageFiles& package : changes.packages) {
    if (is_condas(package)) continue;
    for (const PackageFile& file : package.new_record.files) {
      if (seen.emplace(file.path).second) paths.push_back(file.path);
    }
  }
  std::ranges::stable_partition(paths, [](const std::string& path) { return !is_file_list(path); });
  return paths;
}

// Of the packages that stay and those that conda has just installed. Each of NVIDIA's wheels lists nvidia/__init__.py.
RecordedHashes files_of_other_packages(Disk& disk, const std::string& environment, const Journal& journal) {
  const std::vector<std::string> own = journal.own_records();
  const PathSet changing(own.begin(), own.end());
  Listings listings(disk, environment);
  std::vector<std::string> others = listings.package_records(own);
  std::erase_if(others,
                [&](const std::string& record) { return changing.contains(record) && !is_conda_record(record); });
  return hashes_in_records(listings, others);
}

class StagedInstall {
 public:
  StagedInstall(RepairFolder& folder, const Backup& backup, Keeper& keeper)
      : disk_(folder.disk()), environment_(folder.environment()), backup_(backup), keeper_(keeper) {}

  void remove(const JournalFile& file) {
    const std::string path = at(file.path);
    for (const std::string_view step : steps_to(parent_of(file.path))) {
      if (!parent_of(step).empty() && !equal_folded(name_of(step), "site-packages")) emptied_.emplace(step);
    }
    const std::optional<FileInfo> info = info_of(disk_, path);
    if (!info) return;
    const bool is_as_saved = info->links > 1 && info->stamp == file.saved->stamp;
    if (is_as_saved || is_bytecode(file.path) ||
        has_same_content(disk_, backup_.saved_path(file.saved->number), path)) {
      discard_file(disk_, backup_, path);
    } else {
      keeper_.move_in(path, file.path);
    }
  }

  void delete_emptied_folders() {
    for (const std::string& folder : emptied_) discard_folder_if_empty(disk_, backup_, at(folder));
  }

  void place(const std::string& path, const std::string& source, StagedFiles how) {
    if (is_bytecode(path) && !disk_.has_entry(source)) return;
    for (const std::string_view step : steps_to(parent_of(path))) {
      if (ready_folders_.contains(step)) continue;
      if (disk_.kind_of(at(step)) == EntryKind::file) refuse_obstacle(step);
      disk_.create_folder(at(step));
      ready_folders_.emplace(step);
    }
    const std::optional<EntryKind> kind = disk_.kind_of(at(path));
    if (kind == EntryKind::folder) refuse_obstacle(path);
    if (kind) keeper_.move_in(at(path), path);  // it was saved since the backup
    if (how == StagedFiles::move) return disk_.move_entry(source, at(path));
    copy_whole(disk_, backup_, source, at(path));
  }

 private:
  std::string at(std::string_view path) const { return join_path(environment_, path); }

  [[noreturn]] void refuse_obstacle(std::string_view path) const {
    throw Failure(
        Exit::needs_attention,
        tr("{path} is in the way of a package's files. Move it elsewhere, and try again", {{"path", at(path)}}));
  }

  MutableDisk& disk_;
  const std::string& environment_;
  const Backup& backup_;
  Keeper& keeper_;
  std::set<std::string, std::greater<>> emptied_;  // each before the one above it
  PathSet ready_folders_;
};

}  // namespace

void install_staged_files(RepairFolder& folder, const Backup& backup, Keeper& keeper, const FileChanges& changes,
                          const std::string& staged, StagedFiles how, const FileProgress& progress) {
  MutableDisk& disk = folder.disk();
  const std::vector<std::string> paths = paths_to_write(changes);
  const PathSet written(paths.begin(), paths.end());
  RecordedHashes shared;
  with_retries(disk, [&] { shared = files_of_other_packages(disk, folder.environment(), backup.journal); });
  std::size_t done = 0;
  const auto step = [&](const std::function<void()>& work) {
    if (progress) progress(done++, backup.journal.files.size() + paths.size());
    with_retries(disk, work);
  };
  StagedInstall install(folder, backup, keeper);
  for (const JournalFile& file : backup.journal.files) {
    const bool is_staged = file.package && !is_condas(changes.packages[*file.package]);
    const bool is_shared = shared.contains(file.path) || name_of(file.path) == "easy-install.pth";
    step([&] {
      if (file.saved && is_staged && (written.contains(file.path) || !is_shared)) install.remove(file);
    });
  }
  with_retries(disk, [&] { install.delete_emptied_folders(); });
  for (const std::string& path : paths) step([&] { install.place(path, join_path(staged, path), how); });
}

}  // namespace nvpe::backup
