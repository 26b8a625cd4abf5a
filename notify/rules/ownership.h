// Which environments count as a user's own, for notices and the menu.
#pragma once

#include <functional>

#include "core/base/disk.h"
#include "core/env/environment.h"
#include "core/machine/facts.h"
#include "core/security/security.h"

namespace nvpe::notify {

struct User {
  Sid account;
  std::vector<Sid> sids;  // with the enabled groups'
};

using ReadSecurity = std::function<Security(const std::string& path)>;  // throws IoError

// One that the user can change, and that is not somebody else's. On a data volume everybody can often change
// everything, so one that another account owns counts only if this user has installed a package there.
bool is_users_environment(const std::string& environment, const User& user, const std::vector<Profile>& profiles,
                          Disk& disk, const ReadSecurity& security_of);

// Those of the environments that the service and the user's tools know, sorted by path.
std::vector<std::string> users_environments(const std::vector<Environment>& known_to_service, const User& user,
                                            const MachineFacts& machine, Disk& disk, const ReadSecurity& security_of);

}  // namespace nvpe::notify
