// A user can add files to many folders that are not theirs. A marker or a hard link that they put there must not get
// another user's library patched.
#pragma once

#include "access/place.h"
#include "core/patch/outcome.h"
#include "core/security/disk_provider.h"

namespace nvpe {

// Throws IoError.
std::optional<Objection> objection_to_planted_files(DiskProvider& disks, const Candidate& candidate,
                                                    const FileInfo& file);

}  // namespace nvpe
