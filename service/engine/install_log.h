// Where packages were lately installed or removed, from the notifications that the service gets anyway.
#pragma once

#include "config/scope.h"
#include "core/base/path_key.h"
#include "core/base/time.h"
#include "service/engine/inventory.h"

namespace nvpe {

constexpr std::size_t kMaxInstallFolders = 256;  // for each user in each profile, root or volume
constexpr auto kInstallsAreKeptFor = std::chrono::hours(1);
// So that a program that keeps writing among the packages cannot put off their check for ever.
constexpr auto kLongestUnpacking = std::chrono::minutes(15);

// It goes by folders, because a new environment can get its packages before it is known to be one.
struct InstallFolder {
  std::string path;
  std::string scan_root;
  Time last_record{};  // when a .dist-info folder or conda-meta changed
  Time last_change{};
};

class InstallLog {
 public:
  void on_change(std::string_view path, const Scope& scope, const Inventory& inventory, Time now);
  // What was lost may have been part of an install.
  void on_overflow(std::string_view volume, Time now);
  void clear() { folders_.clear(); }

  const PathMap<InstallFolder>& folders() const { return folders_; }

 private:
  void note_record(std::string_view folder, const Scope& scope, const Inventory& inventory, Time now);
  void make_room_for(const InstallFolder& added, const Inventory& inventory, Time now);
  void prolong(InstallFolder& folder, Time now);

  PathMap<InstallFolder> folders_;
  Time all_quiet_at_ = Time::min();
};

}  // namespace nvpe
