#include "notify/rules/ownership.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/base/path_key.h"
#include "core/base/text.h"
#include "python/installed/known_environments.h"

namespace nvpe::notify {
namespace {

constexpr std::uint32_t kRightToAddFolders = 0x4;

bool has_installed_in(const std::string& environment, const Sid& account, Disk& disk, const ReadSecurity& security_of) {
  for (const auto& [relative, ending] : {std::pair{"Lib/site-packages", ".dist-info"}, {"conda-meta", ".json"}}) {
    const std::string folder = join_path(environment, relative);
    for (const Entry& entry : peek_entries(disk, folder)) {
      const bool is_record = entry.kind != EntryKind::link && ends_with_folded(entry.name, ending);
      if (is_record && security_of(join_path(folder, entry.name)).owner == account) return true;
    }
  }
  return false;
}

}  // namespace

bool is_users_environment(const std::string& environment, const User& user, const std::vector<Profile>& profiles,
                          Disk& disk, const ReadSecurity& security_of) {
  const auto home =
      std::ranges::find_if(profiles, [&](const Profile& one) { return is_within(environment, one.path); });
  if (home != profiles.end() && home->sid != user.account) return false;
  try {
    const Security security = security_of(environment);
    if (!is_granted(security, {user.sids}, kRightToAddFolders)) return false;
    const bool is_anothers = home == profiles.end() && security.owner.is_account() && security.owner != user.account;
    return !is_anothers || has_installed_in(environment, user.account, disk, security_of);
  } catch (const IoError&) {
    return false;
  }
}

std::vector<std::string> users_environments(const std::vector<Environment>& known_to_service, const User& user,
                                            const MachineFacts& machine, Disk& disk, const ReadSecurity& security_of) {
  PathMap<std::string> found;
  for (const Environment& environment : known_to_service) {
    if (takes_packages(environment.kind)) found.emplace(environment.path, environment.path);
  }
  for (const std::string& path : known_environments(disk, machine)) {
    if (environment_kind(disk, path, peek_entries(disk, path))) found.emplace(path, path);
  }
  std::vector<std::string> own;
  for (const auto& [key, path] : found) {
    if (!machine.is_windows || is_users_environment(path, user, machine.profiles, disk, security_of))
      own.push_back(path);
  }
  return own;
}

}  // namespace nvpe::notify
