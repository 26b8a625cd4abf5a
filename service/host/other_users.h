// What Windows can say about the users who keep another's file unpatched, or a file of the service locked.
#pragma once

#include <set>

#include "core/machine/facts.h"

namespace nvpe::win {

// It can block on a domain controller. A user whose groups Windows cannot work out is left out.
GroupsByUser look_up_groups(const std::set<Sid>& users);

// A sentence for each other program that has the file open, with its user.
std::vector<std::string> describe_locks_on(const std::string& path, const MachineFacts& machine);

}  // namespace nvpe::win
