// Changing files and reading their ACLs, with the caller's own rights. The service links none of this.
#pragma once

#include <memory>
#include <string>

#include "core/base/mutable_disk.h"
#include "core/security/security.h"

namespace nvpe::platform {

// It follows links.
std::unique_ptr<MutableDisk> open_mutable_disk();

bool has_real_acls();
// Of what the path leads to.
Security security_of(const std::string& path);
// If it is a link, of the link itself.
Security security_of_entry(const std::string& path);

}  // namespace nvpe::platform
