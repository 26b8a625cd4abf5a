// Whether the service may act as somebody else for a file that its usual principal is denied. The answer comes from
// the owners of folders; a file's own ACL can only refuse. docs/attack-surface.md gives the reasons for each rule.
#pragma once

#include <variant>

#include "config/scope.h"
#include "core/patch/outcome.h"
#include "core/security/disk_provider.h"

namespace nvpe {

// Permission to work on one file, but not on another that replaces it.
class Permit {
 public:
  Permit(Principal principal, std::unique_ptr<PinnedFolder> folder, std::string path, const EntryFacts& file);

  const Principal& principal() const { return principal_; }
  // Then SYSTEM's restricted token opens the file for its owner.
  bool needs_owner_rights() const { return needs_owner_rights_; }
  std::unique_ptr<Disk> open_disk() const;

 private:
  Principal principal_;
  std::unique_ptr<PinnedFolder> folder_;
  std::string path_;
  FileId id_;
  bool needs_owner_rights_;
};

// Completes "nvpe does not act as its owner, since ...". It names no path, as that could be somebody's private one.
struct OwnerRefusal {
  std::string cause;
  std::optional<Blocker> blocker{};
};

// Nothing for an owner that is neither an account nor an admin.
std::optional<Principal> principal_of_owner(const Sid& owner);

// Whether an account that owns the object has these rights as its owner, and its restricted token does not.
bool needs_owner_rights(const Security& security, std::uint32_t rights);

// Throws IoError.
std::variant<Permit, OwnerRefusal> check_owner(DiskProvider& disks, const Coverage& coverage, const std::string& path);

}  // namespace nvpe
