// Who can change a folder, which decides from which prompt an environment in it can be repaired.
#pragma once

#include "core/base/enum_names.h"
#include "core/security/disk_provider.h"

namespace nvpe {

// In a `mixed` folder, such as one in ProgramData, users can plant files but cannot change an admin's.
BOOST_DEFINE_ENUM_CLASS(Writers, admins, users, mixed)

// By the folder's own ACL and those above it. `trusted` counts as an admin. Nothing if an ACL cannot be read.
std::optional<Writers> writers_of(DiskProvider& disks, const std::string& folder, const Sid& trusted = {});

}  // namespace nvpe
