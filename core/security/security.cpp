#include "core/security/security.h"

#include <algorithm>

namespace nvpe {
namespace {

constexpr std::uint32_t kWriteOrAddFile = 0x2;
constexpr std::uint32_t kAppendOrAddFolder = 0x4;
constexpr std::uint32_t kDeleteChild = 0x40;
constexpr std::uint32_t kDelete = 0x1'0000;
constexpr std::uint32_t kReadControl = 0x2'0000;
constexpr std::uint32_t kWriteAcl = 0x4'0000;
constexpr std::uint32_t kWriteOwner = 0x8'0000;
constexpr std::uint32_t kGenericAll = 0x1000'0000;
constexpr std::uint32_t kGenericWrite = 0x4000'0000;

std::uint32_t rights_for(Threat threat) {
  constexpr std::uint32_t kTakeOver = kWriteAcl | kWriteOwner | kGenericAll;
  switch (threat) {
    case Threat::change_file: return kTakeOver | kDelete | kGenericWrite | kWriteOrAddFile | kAppendOrAddFolder;
    case Threat::rename: return kTakeOver | kDelete;
    case Threat::add_files: return kTakeOver | kGenericWrite | kWriteOrAddFile;
    case Threat::add_folders: return kTakeOver | kGenericWrite | kAppendOrAddFolder;
    case Threat::replace_entries: return kTakeOver | kDeleteChild;
  }
  return ~0U;
}

bool has(const std::vector<Sid>& sids, const Sid& sid) { return std::ranges::find(sids, sid) != sids.end(); }

bool is_granted_to(const Security& security, const std::vector<Sid>& sids, bool is_owner, std::uint32_t wanted) {
  const auto is_for_owner = [](const AccessEntry& entry) { return entry.sid == Sid::owner_rights(); };
  if (is_owner && std::ranges::none_of(security.entries, is_for_owner)) wanted &= ~(kReadControl | kWriteAcl);
  for (const AccessEntry& entry : security.entries) {
    if (!has(sids, entry.sid) && !(is_owner && is_for_owner(entry))) continue;
    if (entry.denies && (entry.rights & wanted) != 0) return false;
    if (!entry.denies) wanted &= ~entry.rights;
  }
  return wanted == 0;
}

}  // namespace

Token service_token_for(const Principal& principal) {
  return {{Sid::system(), Sid::administrators(), Sid::everyone(), Sid::authenticated_users()},
          principal.restricting_sids()};
}

// A restricted token counts as the owner only if both of its lists hold the owner.
bool is_granted(const Security& security, const Token& token, std::uint32_t rights) {
  const bool is_restricted = !token.restricting_sids.empty();
  const bool is_owner =
      has(token.sids, security.owner) && (!is_restricted || has(token.restricting_sids, security.owner));
  return is_granted_to(security, token.sids, is_owner, rights) &&
         (!is_restricted || is_granted_to(security, token.restricting_sids, is_owner, rights));
}

std::vector<Sid> outsiders_who_can(Threat threat, const Security& security) {
  std::vector<Sid> outsiders;
  if (!security.owner.is_admin()) outsiders.push_back(security.owner);
  for (const AccessEntry& entry : security.entries) {
    const bool stands_for_owner = entry.sid == Sid::creator_owner() || entry.sid == Sid::owner_rights();
    if (!entry.denies && (entry.rights & rights_for(threat)) != 0 && !stands_for_owner && !entry.sid.is_admin())
      outsiders.push_back(entry.sid);
  }
  return outsiders;
}

std::optional<Sid> outsider_who_can(Threat threat, const Security& security, const Sid& trusted) {
  for (const Sid& outsider : outsiders_who_can(threat, security)) {
    if (outsider != trusted) return outsider;
  }
  return std::nullopt;
}

// Python never adds a deny entry, so an ACL with one was set on purpose.
bool is_granted_by_owner_rights(const Security& security, std::uint32_t rights) {
  return std::ranges::none_of(security.entries, &AccessEntry::denies) && is_granted_to(security, {}, true, rights);
}

}  // namespace nvpe
