#include "repair/transaction/survey.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "repair/transaction/contents.h"
#include "repair/transaction/listings.h"
#include "repair/transaction/record_paths.h"
#include "repair/transaction/written_files.h"

namespace nvpe::backup {
namespace {

struct AffectedFile {
  std::string path;
  std::optional<std::size_t> package{};
  std::vector<std::string> old_hashes{};  // one from each old record that lists it
  std::string new_sha256{};
  const OwnFile* own = nullptr;
  bool is_written = false;
};

class Surveyor {
 public:
  Surveyor(Disk& disk, const std::string& environment, const Survey& earlier)
      : listings_(disk, environment), earlier_(earlier) {
    for (const JournalFile& file : earlier.journal.files) {
      if (file.saved) known_[file.path] = &*file.saved;
    }
  }

  Survey run(const FileChanges& changes, const FileProgress& progress) {
    list_affected_files(changes);
    journal().records_before = listings_.package_records(journal().own_records());
    std::set<std::string> folders;
    for (const auto& [key, file] : affected_) {
      if (progress) progress(journal().files.size(), affected_.size());
      for (const std::string_view step : steps_to(parent_of(file.path))) {
        const std::optional<Listings::Found> found = listings_.find(step);
        if (found && found->kind == EntryKind::folder) folders.insert(found->path);
      }
      JournalFile entry{file.path, file.package, std::nullopt, file.new_sha256};
      if (listings_.has_file(file.path)) {
        entry.path = listings_.find(file.path)->path;
        entry.saved = examine(file, entry.path);
      }
      journal().files.push_back(std::move(entry));
    }
    journal().folders_before.assign(folders.begin(), folders.end());
    return std::move(survey_);
  }

 private:
  Journal& journal() { return survey_.journal; }

  // A file belongs to the first package that names it.
  AffectedFile& add(const std::string& path, std::optional<std::size_t> package) {
    require_inside(path, listings_.environment());
    return affected_.try_emplace(path, AffectedFile{path, package}).first->second;
  }

  void list_affected_files(const FileChanges& changes) {
    for (std::size_t index = 0; index < changes.packages.size(); ++index) {
      const PackageFiles& package = changes.packages[index];
      journal().packages.push_back({package.versions, records_in(package.old_record), records_in(package.new_record)});
      for (const PackageFile& file : package.old_record.files) add(file.path, index).old_hashes.push_back(file.sha256);
      add_unlisted_files(index, package.old_record);
    }
    for (std::size_t index = 0; index < changes.packages.size(); ++index) {
      for (const PackageFile& file : changes.packages[index].new_record.files) {
        AffectedFile& affected = add(file.path, index);
        affected.new_sha256 = file.sha256;
        affected.is_written = true;
      }
    }
    for (const OwnFile& own : changes.own_files) {
      AffectedFile& affected = add(own.path, std::nullopt);
      affected.new_sha256 = hash_of_text(own.text);
      affected.own = &own;
    }
    if (!changes.packages.empty() && listings_.has_file(kCondaHistory)) add(std::string(kCondaHistory), std::nullopt);
  }

  // What package managers delete though no record lists it: uv all of __pycache__, and pip a .pyc beside its source.
  void add_unlisted_files(std::size_t index, const PackageRecord& record) {
    std::set<std::string> places;
    for (const std::string& path : journal().packages[index].old_records) places.insert(path);
    for (const PackageFile& file : record.files) {
      places.insert(path_below(parent_of(file.path), "__pycache__"));
      if (file.path.ends_with(".py")) places.insert({file.path + 'c', file.path + 'o'});
    }
    for (const std::string& place : places) {
      require_inside(place, listings_.environment());
      for (const std::string& path : listings_.files_at(place)) {
        // The caches of site-packages and Scripts are shared with other packages.
        const bool is_others = is_bytecode(path) && !affected_.contains(source_of_bytecode(path));
        if (!is_others) add(path, index);
      }
    }
  }

  SavedFile examine(const AffectedFile& file, const std::string& path) {
    const std::string absolute = listings_.absolute(path);
    SavedFile saved{.number = saved_count_++,
                    .stamp = listings_.disk().open(absolute, Access::read)->stamp(),
                    .is_foreign = file.is_written && file.old_hashes.empty()};
    if (is_bytecode(path) || is_file_list(path) || path == kCondaHistory) return saved;
    if (const auto known = known_.find(path); known != known_.end() && known->second->stamp == saved.stamp) {
      saved.sha256 = known->second->sha256;
      if (earlier_.user_files.contains(path)) survey_.user_files[path] = earlier_.user_files.at(path);
      return saved;
    }
    saved.sha256 = replaceable_hash(file, absolute);
    if (!saved.sha256.empty()) return saved;
    saved.sha256 = hash_of_file(listings_.disk(), absolute);
    survey_.user_files[path] = {path, kind_of_user_file(file),
                                file.package ? journal().packages[*file.package].versions.name : ""};
    return saved;
  }

  // The file's hash if a package has this content, or nvpe's new file includes it. Otherwise empty.
  std::string replaceable_hash(const AffectedFile& file, const std::string& absolute) {
    const auto first_match = [&](const std::vector<std::string>& hashes) {
      const auto match = std::ranges::find_if(
          hashes, [&](const std::string& hash) { return has_hash(listings_.disk(), absolute, hash); });
      return match == hashes.end() ? std::string() : *match;
    };
    if (file.own != nullptr) {
      const std::string text = read_whole_file(listings_.disk(), absolute);
      if (contains(file.own->text, text)) return hash_of_text(text);
    }
    if (std::string hash = first_match(file.old_hashes); !hash.empty()) return hash;
    // Another package may have overwritten it, as opencv-python-headless does to opencv-python.
    std::vector<std::string> others = hashes_in_environment(file.path);
    others.push_back(file.new_sha256);
    std::erase_if(others, [&](const std::string& hash) { return std::ranges::count(file.old_hashes, hash) > 0; });
    return first_match(others);
  }

  const std::vector<std::string>& hashes_in_environment(const std::string& path) {
    if (!all_hashes_) all_hashes_ = hashes_in_records(listings_, journal().records_before);
    return (*all_hashes_)[path];
  }

  UserFile::Kind kind_of_user_file(const AffectedFile& file) {
    std::vector<std::string> hashes = hashes_in_environment(file.path);
    add_all(hashes, file.old_hashes);
    if (hashes.empty()) return UserFile::Kind::unrecorded;
    return std::ranges::count(hashes, "") == std::ssize(hashes) ? UserFile::Kind::unverified : UserFile::Kind::edited;
  }

  Listings listings_;
  const Survey& earlier_;
  PathMap<const SavedFile*> known_;
  PathMap<AffectedFile> affected_;
  std::optional<RecordedHashes> all_hashes_;
  std::size_t saved_count_ = 0;
  Survey survey_;
};

}  // namespace

Survey survey_changes(Disk& disk, const std::string& environment, const FileChanges& changes, const Survey& earlier,
                      const FileProgress& progress) {
  return Surveyor(disk, environment, earlier).run(changes, progress);
}

}  // namespace nvpe::backup
