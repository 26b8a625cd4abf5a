#include "platform/entries.h"

#include "core/base/disk.h"

namespace nvpe::platform {

bool has_real_acls() { return false; }

Security security_of(const std::string& path) {
  throw IoError(Fault::other, "read the ACL of", path, "only nvpectl for Windows can");
}

Security security_of_entry(const std::string& path) { return security_of(path); }

}  // namespace nvpe::platform
