#include "core/patch/ledger.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe {

using FileOnVolume = std::pair<FileId, VolumeTag>;

Ledger::Ledger(const std::string& folder, std::uint64_t max_size) : Journal(join_path(folder, kLedgerName), max_size) {}

void Ledger::add(Disk& disk, const LedgerRecord& record, std::uint32_t modified, std::uint32_t owner) {
  if (has(record, modified)) return;
  if (owner != 0 && is_half_full() && records_by_owner_[owner] >= kRecordsPerUser) {
    throw JournalError(JournalError::Kind::unusable,
                       formatted("its owner already has {} records in the machine's ledger, and the remaining space is "
                                 "reserved for other users. Run nvpectl patch, which uses the user's own ledger",
                                 kRecordsPerUser),
                       JournalError::Stops::one_user);
  }
  append(disk,
         {.file = record.file, .before = record.before, .after = record.after, .modified = modified, .owner = owner});
}

std::vector<LedgerRecord> Ledger::with_headers_of(const Identity& file) const {
  std::vector<LedgerRecord> records;
  const auto build = builds_.find({file.fingerprint, file.size});
  if (build == builds_.end()) return records;
  for (const Patch& patch : build->second) {
    const bool is_own = std::ranges::find(patch.files, file.id, &PatchedFile::id) != patch.files.end();
    records.push_back(
        {{file.fingerprint, file.size, is_own ? file.id : patch.files.front().id}, patch.before, patch.after});
  }
  return records;
}

std::vector<Identity> Ledger::recorded_files() const {
  std::vector<Identity> files;
  for (const auto& [build, patches] : builds_) {
    std::set<FileOnVolume> of_build;
    for (const Patch& patch : patches) {
      for (const PatchedFile& file : patch.files) of_build.emplace(file.id, file.volume_tag);
    }
    for (const auto& [id, tag] : of_build) files.push_back({build.first, build.second, id, tag});
  }
  return files;
}

bool Ledger::take(const JournalRecord& record) {
  if (!record.before || !record.after || !record.before->writable || record.after->writable) return false;
  std::vector<Patch>& patches = builds_[{record.file.fingerprint, record.file.size}];
  auto patch = std::ranges::find_if(
      patches, [&](const Patch& known) { return known.before == record.before && known.after == record.after; });
  if (patch == patches.end()) patch = patches.insert(patch, {*record.before, *record.after, {}});
  patch->files.push_back({record.file.id, record.file.volume_tag, record.modified, record.owner, records_++});
  ++records_by_owner_[record.owner];
  return true;
}

void Ledger::forget() {
  builds_.clear();
  records_by_owner_.clear();
  records_ = 0;
}

std::vector<FileId> Ledger::file_ids() const {
  std::vector<FileId> ids;
  for (const auto& [build, patches] : builds_) {
    for (const Patch& patch : patches) std::ranges::transform(patch.files, std::back_inserter(ids), &PatchedFile::id);
  }
  return ids;
}

// Chooses the records that a compaction keeps.
class Ledger::Survivors {
 public:
  struct Record {
    const Build* build;
    const Patch* patch;
    const PatchedFile* file;
  };

  Survivors(const std::map<Build, std::vector<Patch>>& builds, const Whereabouts& files) : files_(files) {
    for (const auto& [build, patches] : builds) {
      for (const Patch& patch : patches) note_latest(build, patch);
    }
    for (const auto& [build, patches] : builds) {
      for (const Patch& patch : patches) choose_from(build, patch);
    }
    for (auto& [owner, records] : of_gone_builds_) {
      std::ranges::sort(records, std::greater{}, number_of);
      records.resize(std::min(records.size(), kGoneBuildsPerUser));
      add_all(kept_, std::move(records));
    }
    std::ranges::sort(kept_, {}, number_of);
  }

  const std::vector<Record>& in_order() const { return kept_; }

 private:
  static std::uint32_t number_of(const Record& record) { return record.file->number; }

  void note_latest(const Build& build, const Patch& patch) {
    for (const PatchedFile& file : patch.files) {
      if (!file.may_expire()) continue;
      const Record record{&build, &patch, &file};
      Record& latest = latest_.try_emplace({file.id, file.volume_tag}, record).first->second;
      if (file.number > number_of(latest)) latest = record;
    }
  }

  // A file that has been overwritten with another build keeps its id.
  bool is_gone(const Build& build, const PatchedFile& file) const {
    return files_.proves_gone(file.id, file.volume_tag) ||
           (file.may_expire() && latest_.at({file.id, file.volume_tag}).build != &build);
  }

  // A build outlives its files, since a copy of one may turn up from anywhere.
  void choose_from(const Build& build, const Patch& patch) {
    std::map<FileOnVolume, const PatchedFile*> present;
    std::map<std::uint32_t, const PatchedFile*> last_by_owner;
    const PatchedFile* lasting = nullptr;
    for (const PatchedFile& file : patch.files) {
      if (!is_gone(build, file)) present[{file.id, file.volume_tag}] = &file;
      (file.may_expire() ? last_by_owner[file.owner] : lasting) = &file;
    }
    bool is_kept_for_good = false;
    for (const auto& [id, file] : present) {
      kept_.push_back({&build, &patch, file});
      last_by_owner.erase(file->owner);
      is_kept_for_good = is_kept_for_good || !file->may_expire();
    }
    if (is_kept_for_good) return;
    if (lasting != nullptr) return kept_.push_back({&build, &patch, lasting});
    for (const auto& [owner, file] : last_by_owner) of_gone_builds_[owner].push_back({&build, &patch, file});
  }

  const Whereabouts& files_;
  std::map<FileOnVolume, Record> latest_;
  std::map<std::uint32_t, std::vector<Record>> of_gone_builds_;  // by owner
  std::vector<Record> kept_;
};

void Ledger::for_each_survivor(const Whereabouts& files, const std::function<void(const JournalRecord&)>& keep) const {
  const Survivors survivors(builds_, files);
  for (const auto& [build, patch, file] : survivors.in_order()) {
    keep({{build->first, build->second, file->id, file->volume_tag},
          patch->before,
          patch->after,
          std::nullopt,
          file->modified,
          file->owner});
  }
}

// A new file can get the id of one that is gone, whose record may be about to be dropped. Its time differs.
bool Ledger::has(const LedgerRecord& record, std::uint32_t modified) const {
  const auto build = builds_.find({record.file.fingerprint, record.file.size});
  const auto is_this_file = [&](const PatchedFile& file) {
    return file.id == record.file.id && file.volume_tag == record.file.volume_tag && file.modified == modified;
  };
  return build != builds_.end() && std::ranges::any_of(build->second, [&](const Patch& patch) {
           return patch.before == record.before && patch.after == record.after &&
                  std::ranges::any_of(patch.files, is_this_file);
         });
}

}  // namespace nvpe
