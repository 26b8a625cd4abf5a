#include "access/recorded_files.h"

#include <algorithm>
#include <ranges>

#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

std::set<std::uint64_t> volumes_given_up(const Scope& scope, const StoredLedger& stored, UndoGaps& gaps) {
  std::set<std::uint64_t> serials;
  try {
    serials = given_up_volumes(stored.disk, std::string(parent_of(stored.ledger.path())));
  } catch (const IoError& error) {
    gaps.unread.emplace_back(error.what());
  }
  for (const std::string& text : scope.settings().give_up_volumes) serials.insert(parse_serial(text).value());
  return serials;
}

// A file can be overwritten with something else, and keep its id.
Outcome restore_if_its_size_is(std::uint64_t size, Disk& disk, const std::string& path, const RestoreSteps& steps) {
  try {
    if (disk.open(path, Access::read)->stamp().size != size) return without_gpu_code();
  } catch (const IoError& error) {
    return outcome_of(error);
  }
  return steps.restore(disk, path);
}

Identity identity_of(const Outcome& outcome) { return {outcome.fingerprint, outcome.file.stamp.size, outcome.file.id}; }

// True if that is the recorded file, or has been reported as one that may be.
bool restore_at(const std::string& path, const Identity& file, const Scope& scope, FolderAccess& access,
                const RestoreSteps& steps) {
  Outcome outcome = outcome_of(IoError(Fault::other, "restore", path, scope.rule_against(path).value_or("")));
  if (const std::optional<Coverage> coverage = scope.coverage_by_any_means(path)) {
    const Place place{std::string(parent_of(path)), *coverage, coverage->principal, Audience::admins(), std::nullopt};
    const auto restore = [&](Disk& disk) { return restore_if_its_size_is(file.size, disk, path, steps); };
    outcome = access.visit(place, path, restore).outcome;
  }
  if (outcome.edited || may_be_patched(outcome)) steps.report(path, outcome);
  if (may_be_patched(outcome) && !outcome.unrecorded) steps.on_recorded_file_left();
  return may_be_patched(outcome) || identity_of(outcome) == file;
}

}  // namespace

void SeenFiles::add(const std::string& path, const Outcome& outcome) {
  if (outcome.fatbin_bytes == 0) return;
  files.insert(identity_of(outcome));
  paths.insert(path);
}

std::vector<std::string> UndoGaps::lines() const {
  std::vector<std::string> all = unread;
  for (const AbsentVolume& volume : absent_volumes) all.push_back(volume.advice());
  return all;
}

UndoGaps restore_recorded_files(const Scope& scope, DiskProvider& disks, const StoredLedger& stored,
                                const SeenFiles& seen, const RestoreSteps& steps) {
  UndoGaps gaps;
  try {
    stored.ledger.refresh(stored.disk);
  } catch (const JournalError& error) {
    gaps.unread.emplace_back(error.what());
  }
  if (!stored.ledger.problem().empty()) gaps.unread.push_back(stored.ledger.problem());

  std::vector<Identity> recorded = stored.ledger.recorded_files();
  std::erase_if(recorded, [&](const Identity& file) { return seen.files.contains(file); });
  std::vector<FileId> ids;
  std::ranges::transform(recorded, std::back_inserter(ids), &Identity::id);
  const Whereabouts found = ids.empty() ? Whereabouts{} : disks.open_as(Principal::system())->whereabouts_of(ids);

  FolderAccess access(disks);
  std::map<std::uint64_t, std::set<FileId>> unaccounted;  // by serial number
  for (const Identity& file : recorded) {
    const auto [first, last] = found.paths.equal_range(file.id);
    // On its own volume, another file under its id shows that it was overwritten. On a clone that shows nothing.
    bool is_accounted_for =
        (first != last || found.gone.contains(file.id)) && found.is_mounted(file.id.volume, file.volume_tag);
    for (const auto& [id, path] : std::ranges::subrange(first, last)) {
      if (!seen.paths.contains(path) && restore_at(path, file, scope, access, steps)) is_accounted_for = true;
    }
    if (!is_accounted_for) unaccounted[file.id.volume].insert(file.id);
  }
  const std::set<std::uint64_t> given_up = volumes_given_up(scope, stored, gaps);
  for (const auto& [serial, files] : unaccounted) {
    if (!given_up.contains(serial)) gaps.absent_volumes.push_back({serial_text(serial), files.size()});
  }
  return gaps;
}

}  // namespace nvpe
