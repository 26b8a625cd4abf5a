#include "access/hold_rules.h"

#include <algorithm>

#include "access/authorship.h"
#include "core/base/message.h"
#include "core/base/path.h"

namespace nvpe {
namespace {

// The answer can only delay an edit, so the file's own owner can be trusted here.
bool owns_file(DiskProvider& disks, const Sid& user, const std::string& path) {
  return examine_entry(disks, path).security.owner == user;
}

}  // namespace

HoldRules::HoldRules(DiskProvider& disks, Disk& own_disk, const std::vector<std::string>& own_folders)
    : disks_(disks), own_disk_(own_disk) {
  for (const std::string& folder : own_folders) own_holds_.emplace_back(folder);
}

std::optional<Objection> HoldRules::objection(const Candidate& candidate, const Identity& file, Time now) {
  const auto has_it = [&](Holds& holds) {
    holds.refresh(own_disk_);
    if (!holds.problem().empty()) throw JournalError(JournalError::Kind::unusable, holds.problem());
    return holds.has(file);
  };
  const auto holds_it = [&](const Profile& profile) { return is_held_by(profile, candidate, file, now); };
  const std::vector<Profile>& profiles = candidate.scope.machine().profiles;
  Objection held{Reason::held, tr("it was restored, and is held unpatched until you run nvpectl patch on it")};
  if (std::ranges::any_of(own_holds_, has_it)) return held;
  const auto holder = std::ranges::find_if(profiles, holds_it);
  if (holder == profiles.end()) return std::nullopt;
  held.blocker = Authorship(disks_, candidate.path, candidate.scope.machine())
                     .blocker("a hold in " + user_holds_.at(holder->path).holds.path(), {holder->sid});
  return held;
}

void HoldRules::hold(const Identity& file) { own_holds_.front().set(own_disk_, file, true); }

void HoldRules::release(const Identity& file) {
  for (Holds& holds : own_holds_) holds.set(own_disk_, file, false);
}

// Every user's holds are checked for each file, so a large list that keeps changing is read at a limited rate.
void HoldRules::UsersHolds::refresh(Disk& disk, Time now) {
  constexpr auto kRestForEachKilobyte = std::chrono::milliseconds(4);
  if (now < rests_until) {
    if (!disk.has_entry(holds.path()) || holds.is_current(disk)) return holds.refresh(disk);
    throw JournalError(JournalError::Kind::locked, tr("{path} is large and keeps changing", {{"path", holds.path()}}));
  }
  const std::uint64_t before = holds.bytes_read();
  holds.refresh(disk);
  const std::uint64_t read = holds.bytes_read() - before;
  if (read > kSmallJournal) rests_until = now + static_cast<int>(read >> 10) * kRestForEachKilobyte;
}

// A user's holds are untrusted: read as that user, and honoured only for files that the user could edit anyway.
bool HoldRules::is_held_by(const Profile& profile, const Candidate& candidate, const Identity& file, Time now) {
  // Holds that cannot be read stop the work in their own profile. A lock, which passes, also delays that user's
  // files elsewhere.
  const Coverage& coverage = candidate.coverage;
  const bool is_owner = coverage.audience == Audience::account(profile.sid);
  UsersHolds& users = user_holds_.try_emplace(profile.path, join_path(profile.path, kUserDataFolder)).first->second;
  const Holds& holds = users.holds;
  std::unique_ptr<Disk> disk;
  try {
    disk = disks_.open_as(Principal::account(profile.sid));
    users.refresh(*disk, now);
  } catch (const JournalError& error) {
    // For anybody else's file, what was read before stands.
    const bool must_wait = error.kind() == JournalError::Kind::locked && owns_file(disks_, profile.sid, candidate.path);
    if (is_owner || must_wait) throw JournalError(error.kind(), error.what(), JournalError::Stops::one_user);
  } catch (const IoError& error) {
    if (is_owner) throw JournalError(JournalError::Kind::unusable, error.what(), JournalError::Stops::one_user);
    return false;
  }
  if (is_owner && !holds.problem().empty()) {
    throw JournalError(JournalError::Kind::unusable,
                       tr("{problem}. Fix or delete that file", {{"problem", holds.problem()}}),
                       JournalError::Stops::one_user);
  }
  if (!holds.has(file)) return false;
  // The restricted token lacks the user's groups, so opening the file would not show access through the act_as group.
  if (!coverage.is_automatic && !coverage.profile && coverage.principal.kind == Principal::Kind::account &&
      candidate.scope.machine().may_include(coverage.principal.sid, profile.sid))
    return true;
  try {
    disk->open(candidate.path, Access::edit);
    return true;
  } catch (const IoError& error) {
    return error.fault() != Fault::denied;  // Windows checks access before sharing
  }
}

}  // namespace nvpe
