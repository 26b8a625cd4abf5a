#include "repair/transaction/legacy_backup.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "python/installed/dll_folders.h"
#include "repair/transaction/contents.h"
#include "repair/transaction/legacy_lists.h"
#include "repair/transaction/record_paths.h"
#include "repair/transaction/written_files.h"

namespace nvpe::backup {
namespace {

class LegacyReader {
 public:
  LegacyReader(Disk& disk, const std::string& environment, const BackupFolder& folder, LegacyLists lists)
      : disk_(disk), listings_(disk, environment), folder_(folder), lists_(std::move(lists)) {
    journal_.repair = folder.number;
    journal_.patched = lists_.patched;
    for (const auto& [path, entry] : lists_.before) {
      if (record_of(path) == path) journal_.records_before.push_back(path);
      if (entry.is_folder) journal_.folders_before.push_back(path);
      if (!entry.is_folder && (!lists_.after || lists_.changed.contains(path)))
        file_at(path).saved = SavedFile{.number = entry.number, .is_untouched = true};
    }
  }

  std::optional<Journal> run() {
    const std::vector<std::string> new_records = find_new_records();
    for (const std::string& record : journal_.records_before) add_old_record(record, new_records);
    for (const std::string& record : new_records) add_new_record(record);
    add_files_without_record();
    if (!std::ranges::all_of(files_, [&](const auto& entry) { return is_intact(entry.second); })) return std::nullopt;
    for (auto& [key, file] : files_) journal_.files.push_back(std::move(file));
    return std::move(journal_);
  }

 private:
  JournalFile& file_at(const std::string& path) { return files_.try_emplace(path, JournalFile{path}).first->second; }

  static std::string list_of(const std::string& record) {
    return ends_with_folded(record, ".dist-info") ? path_below(record, "RECORD") : record;
  }

  std::string saved_copy_of(const std::string& path) const {
    const auto file = files_.find(path);
    return file != files_.end() && file->second.saved ? folder_.saved_path(file->second.saved->number) : "";
  }

  // conda's records come first, since each can include a .dist-info.
  static void put_conda_first(std::vector<std::string>& records) {
    std::ranges::stable_partition(records, is_conda_record);
  }

  // An interrupted repair left no plan. A package that is new may be the user's own, so only replacements count,
  // and only those of the hours after it started.
  std::vector<std::string> find_new_records() {
    constexpr std::int64_t kLongestRepair = 6LL * 3600 * 10'000'000;
    std::vector<std::string> records;
    put_conda_first(journal_.records_before);
    for (const auto& [path, entry] : lists_.after.value_or(LegacyTree{})) {
      if (record_of(path) == path && lists_.changed.contains(list_of(path))) records.push_back(path);
    }
    for (const std::string& record : lists_.after ? std::vector<std::string>() : listings_.package_records({})) {
      const auto has_same_name = [&](const std::string& old) {
        return package_name_of(old) == package_name_of(record);
      };
      const std::string list = listings_.absolute(list_of(record));
      const std::string saved = saved_copy_of(list_of(record));
      const bool is_old = lists_.before.contains(record) && (saved.empty() || has_same_content(disk_, saved, list));
      if (is_old || std::ranges::none_of(journal_.records_before, has_same_name)) continue;
      if (info_of(disk_, list).value_or(FileInfo{}).stamp.modified > lists_.started + kLongestRepair) {
        installed_later_.insert(package_name_of(record));
      } else {
        records.push_back(record);
      }
    }
    put_conda_first(records);
    return records;
  }

  std::size_t package_for(const std::string& record) {
    const auto [known, is_new] = packages_.try_emplace(package_name_of(record), journal_.packages.size());
    if (is_new) journal_.packages.push_back({{known->first}, {}, {}, installed_later_.contains(known->first)});
    return known->second;
  }

  // The names that a conda package has for pip lead to the same package.
  void note_records(std::size_t index, const PackageRecord& record, std::vector<std::string>& into) {
    for (const std::string& path : records_in(record)) {
      add_once(into, path);
      packages_.try_emplace(package_name_of(path), index);
    }
  }

  void take(JournalFile& file, std::size_t index) {
    if (!file.package) file.package = index;
    package_folders_.emplace(parent_of(file.path));
    if (file.saved) file.saved->is_untouched = false;
  }

  void add_old_record(const std::string& name, const std::vector<std::string>& new_records) {
    const std::string saved = saved_copy_of(list_of(name));
    if (saved.empty() || !is_file_list(list_of(name))) return;
    const PackageRecord record = parse_record(name, read_whole_file(disk_, saved));
    std::vector<JournalFile*> files;
    for (const PackageFile& file : record.files) {
      if (saved_copy_of(file.path).empty()) continue;
      files.push_back(&file_at(file.path));
      if (files.back()->saved->sha256.empty()) files.back()->saved->sha256 = file.sha256;
    }
    const auto is_successor = [&](const std::string& other) { return package_name_of(other) == package_name_of(name); };
    const auto is_gone = [&](const JournalFile* file) {
      return !is_bytecode(file->path) && !disk_.has_entry(listings_.absolute(file->path));
    };
    if (!lists_.after && std::ranges::none_of(new_records, is_successor) && std::ranges::none_of(files, is_gone))
      return;
    const std::size_t index = package_for(name);
    JournalPackage& package = journal_.packages[index];
    package.versions.from = package_version_of(name);
    note_records(index, record, package.old_records);
    for (JournalFile* file : files) take(*file, index);
  }

  void add_new_record(const std::string& name) {
    const PackageRecord record = read_record(listings_, name);
    const std::size_t index = package_for(name);
    JournalPackage& package = journal_.packages[index];
    package.versions.to = package_version_of(name);
    note_records(index, record, package.new_records);
    if (is_file_list(list_of(name))) take(file_at(list_of(name)), index);
    for (const PackageFile& listed : record.files) {
      if (!stays_inside(listed.path) || (lists_.after && !lists_.changed.contains(listed.path))) continue;
      JournalFile& file = file_at(listed.path);
      if (file.saved && !file.package) file.saved->is_foreign = true;
      take(file, index);
      file.new_sha256 = listed.sha256;
    }
  }

  // 2.0.0 took whatever changed during a repair for its own, even a file that the user saved meanwhile.
  void add_files_without_record() {
    for (const std::string& path : lists_.changed) {
      const auto written = lists_.after->find(path);
      if (written == lists_.after->end() || written->second.is_folder) continue;
      if (name_of(path) == kDllFoldersFile || path == kCondaHistory) {
        JournalFile& file = file_at(path);
        if (file.saved) file.saved->is_untouched = false;
        if (info_of(disk_, listings_.absolute(path)).value_or(FileInfo{}).stamp == written->second.stamp)
          file.new_sha256 = hash_of_file(disk_, listings_.absolute(path));
      } else if (folder_.stage == Stage::undoing && !files_.contains(path) && is_in_changed_folder(path)) {
        file_at(path);  // the interrupted undo may have moved its record away, so it is kept
      }
    }
    for (auto& [key, file] : files_) {
      if (!file.saved || file.package) continue;
      const auto source = is_bytecode(file.path) ? files_.find(source_of_bytecode(file.path)) : files_.end();
      if (source != files_.end() && source->second.package) {
        take(file, *source->second.package);
      } else if (lists_.after && !lists_.after->contains(file.path)) {
        file.saved->is_untouched = false;  // as the files of an egg
      }
    }
  }

  bool is_in_changed_folder(const std::string& path) const {
    const std::string folder(parent_of(path));
    return !lists_.before.contains(folder) || package_folders_.contains(folder);
  }

  // The user may have edited a file before the repair, and the service may have patched it since.
  bool is_intact(const JournalFile& file) const {
    if (folder_.stage != Stage::applied || !file.saved || is_bytecode(file.path)) return true;
    const auto listed = lists_.before.find(file.path);
    return info_of(disk_, folder_.saved_path(file.saved->number))->stamp.size == listed->second.stamp.size;
  }

  Disk& disk_;
  Listings listings_;
  const BackupFolder& folder_;
  LegacyLists lists_;
  Journal journal_;
  PathMap<JournalFile> files_;
  std::map<std::string, std::size_t> packages_;
  std::set<std::string> package_folders_;
  std::set<std::string> installed_later_;
};

}  // namespace

std::optional<int> legacy_number_of(std::string_view name) {
  if (name == "last") return -1;
  return name == "current" ? std::optional(0) : std::nullopt;
}

Stage legacy_stage_of(Listings& listings, const std::string& folder) {
  const auto has = [&](std::string_view name) { return listings.has_file(path_below(folder, name)); };
  if (has("undoing")) return Stage::undoing;
  if (has("after.tsv")) return Stage::applied;
  // Without its lists it was being made or deleted.
  if (!has("before.tsv")) return Stage::closed;
  return name_of(folder) == "current" ? Stage::applying : Stage::applied;
}

std::optional<Journal> read_legacy_backup(Disk& disk, const std::string& environment, const BackupFolder& folder) {
  std::optional<LegacyLists> lists = read_legacy_lists(disk, folder);
  return lists ? LegacyReader(disk, environment, folder, std::move(*lists)).run() : std::nullopt;
}

}  // namespace nvpe::backup
