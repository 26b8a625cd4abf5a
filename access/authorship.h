// What somebody has put on the disk counts for a file only if they could have edited that file themselves.
#pragma once

#include "core/machine/facts.h"
#include "core/patch/outcome.h"
#include "core/security/disk_provider.h"

namespace nvpe {

class Authorship {
 public:
  // The file's ACL is read when it is first needed. Where none can be read, as on Linux, everything counts.
  Authorship(DiskProvider& disks, std::string file, const MachineFacts& machine)
      : disks_(disks), file_(std::move(file)), machine_(machine) {}

  // For something that these users and groups could have made. With none, only an admin could have.
  bool counts_from_any_of(const std::vector<Sid>& outsiders);
  // For a file such as .nvpe-skip.
  bool counts(const std::string& path);
  // Whether the file belongs to an account other than `user`.
  bool belongs_to_another_than(const Sid& user);
  // Nothing unless one of the users who could have made `path` is not the file's owner.
  std::optional<Blocker> blocker(const std::string& path, const std::vector<Sid>& makers);
  // The same for a file, by its owner.
  std::optional<Blocker> blocker(const std::string& path);

 private:
  // Null if it cannot be read.
  const Security* security();
  bool could_edit(const Sid& outsider, const Security& file) const;

  DiskProvider& disks_;
  std::string file_;
  const MachineFacts& machine_;
  std::optional<Security> security_;
};

// Who could have made or changed something. A non-admin owner controls the ACL, so only that owner is returned.
std::vector<Sid> possible_makers(Threat threat, const Security& security);

// Through a pin of its folder. Throws IoError.
EntryFacts examine_entry(DiskProvider& disks, const std::string& path);

}  // namespace nvpe
