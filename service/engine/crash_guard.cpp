#include "service/engine/crash_guard.h"

#include <atomic>

#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/replacement.h"
#include "core/patch/data_folder.h"
#include "core/patch/patcher.h"

namespace nvpe {
namespace {

constexpr int kCrashesAllowed = 2;
constexpr std::size_t kMostSuspects = 1000;

class CurrentFileNote {
 public:
  CurrentFileNote(std::uint64_t& note, EntryDigest name) : note_(note) { note_.store(name); }
  CurrentFileNote(const CurrentFileNote&) = delete;
  CurrentFileNote& operator=(const CurrentFileNote&) = delete;
  ~CurrentFileNote() { note_.store(0); }

 private:
  std::atomic_ref<std::uint64_t> note_;
};

}  // namespace

CrashGuard::CrashGuard(Disk& own_disk, const std::string& data_folder, std::uint64_t& note)
    : own_disk_(own_disk), path_(join_path(join_path(data_folder, kStateFolderName), "suspects.json")), note_(note) {
  load();
  if (note_ == 0) return;
  if (suspects_.size() >= kMostSuspects && !suspects_.contains(note_)) suspects_.erase(suspects_.begin());
  ++suspects_[note_].crashes;
  save();
  note_ = 0;
}

Outcome CrashGuard::unless_blocked(Disk& disk, const std::string& path, const std::function<Outcome()>& work) {
  const EntryDigest name = digest_of_entry(path, {});
  Outcome outcome;
  try {
    if (is_blocked(disk, path, name)) {
      outcome.reason = Reason::set_aside;
      outcome.explanation = "the service crashed twice while reading this file, and skips it until it changes";
      return outcome;
    }
  } catch (const IoError& error) {
    return outcome_of(error);
  }
  {
    const CurrentFileNote current(note_, name);
    outcome = work();
  }
  const bool was_read = outcome.state != State::pending && outcome.state != State::failed;
  if (was_read && suspects_.erase(name) > 0) save();
  return outcome;
}

bool CrashGuard::is_blocked(Disk& disk, const std::string& path, EntryDigest name) {
  const auto found = suspects_.find(name);
  if (found == suspects_.end()) return false;
  Suspect& suspect = found->second;
  const EntryDigest entry = digest_of_entry(path, disk.open(path, Access::read)->stamp());
  if (suspect.entry != entry) {
    suspect = {suspect.entry == 0 ? suspect.crashes : 0, entry};
    save();
  }
  return suspect.crashes >= kCrashesAllowed;
}

void CrashGuard::load() {
  try {
    const Json json = parse_json(peek_text(own_disk_, path_, 1 << 20));
    for (const Json& suspect : json.at("suspects"))
      suspects_[suspect.at("name")] = {suspect.at("crashes"), suspect.at("entry")};
  } catch (const Json::exception&) {
    suspects_.clear();  // there is no list, or it is damaged
  }
}

void CrashGuard::save() {
  Json list = Json::array();
  for (const auto& [name, suspect] : suspects_)
    list.push_back({{"name", name}, {"crashes", suspect.crashes}, {"entry", suspect.entry}});
  try {
    replace_file(own_disk_, path_, json_text({{"format", 1}, {"suspects", list}}) + '\n');
  } catch (const IoError&) {
    return;  // the service's other state cannot be saved then either, which status shows
  }
}

}  // namespace nvpe
