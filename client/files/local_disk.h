// A disk for reading other users' files. A path in such a file must not make this machine log on to a server, as
// \\host\share would.
#pragma once

#include "core/base/disk.h"
#include "core/base/time.h"

namespace nvpe {

// The fixed volumes; on Linux, everything.
const std::vector<std::string>& local_tops();

// Whether there may be libraries behind the link that are not among those that `is_searched` accepts.
bool may_hide_libraries(const std::string& link, const std::function<bool(const std::string& target)>& is_searched);

// It only reads, and only below `tops`. Once the deadline has passed, every call throws std::runtime_error.
class LocalDisk final : public Disk {
 public:
  // Links are followed only as long as they stay below `tops`.
  LocalDisk(std::vector<std::string> tops, Links links, Time deadline = Time::max());

  std::unique_ptr<File> open(const std::string& path, Access access) override;
  void list(const std::string& folder, const std::function<void(const Entry&)>& visit) override;
  std::optional<EntryKind> probe(const std::string& path) override;
  void rename_over(const std::string& from, const std::string& to) override;

  // The path with its links resolved. Throws IoError if it is out of bounds.
  std::string reached(const std::string& path);
  // The first few paths that were refused, and listed links that would be refused.
  const std::set<std::string>& not_followed() const { return not_followed_; }

 private:
  std::string reached_for_reading(const std::string& path);
  void note_not_followed(const std::string& path);
  bool is_behind_unix_link(const std::string& path);
  Disk& disk_for(const std::string& reached_path);

  std::vector<std::string> tops_;
  Links links_;
  Time deadline_;
  std::unique_ptr<Disk> disk_;
  std::set<std::string> not_followed_;
  std::set<std::string, std::less<>> listed_;  // folders with no link in their paths
  std::vector<std::string> unix_links_;
  std::unique_ptr<Disk> following_;
};

}  // namespace nvpe
