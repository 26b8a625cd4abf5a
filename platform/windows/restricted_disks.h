#pragma once

#include "platform/windows/api.h"

#include <map>

#include "core/security/disk_provider.h"

namespace nvpe::win {

// The disk under one restricted token for each principal. It belongs to one thread.
class RestrictedDisks : public DiskProvider {
 public:
  std::unique_ptr<Disk> open_as(const Principal& principal) override;
  std::unique_ptr<PinnedFolder> pin(const std::string& folder) override;
  void run_as(const Principal& principal, const std::function<void()>& work) override;

  // Null for our own. It lives as long as this object.
  virtual HANDLE token_for(const Principal& principal);

 private:
  std::map<Principal, Handle> tokens_;
};

// Nothing if the token for Users can open `readable` and is denied writing `closed`, a file that only admins may write.
// Otherwise, what happened instead. Neither open asks for anything that somebody's lock could deny.
std::optional<std::string> token_check_failure(const std::string& readable, const std::string& closed);
std::optional<std::string> token_check_failure_in(const std::string& data_folder);

}  // namespace nvpe::win
