// What Windows can say about the users who keep another's file unpatched, or a file of the service locked.
#pragma once

#include <set>

#include "core/machine/facts.h"

namespace nvpe::win {

// It can block on a domain controller. A user whose groups Windows cannot work out is left out.
GroupsByUser look_up_groups(const std::set<Sid>& users);

// Which other programs have open the service's files that users can lock, and who runs them.
std::vector<std::string> describe_locks(const std::string& settings_file, const std::string& data_folder,
                                        const MachineFacts& machine);

}  // namespace nvpe::win
