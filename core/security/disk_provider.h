// The disk as each principal may use it. All calls throw IoError.
#pragma once

#include <functional>
#include <memory>

#include "core/base/disk.h"
#include "core/security/security.h"

namespace nvpe {

class PinnedFolder;

class DiskProvider {
 public:
  virtual ~DiskProvider() = default;
  virtual std::unique_ptr<Disk> open_as(const Principal& principal) = 0;
  virtual std::unique_ptr<PinnedFolder> pin(const std::string& folder) = 0;
  // Runs `work`, in which this principal's disks need not switch tokens for each call. Other disks still switch.
  virtual void run_as(const Principal& /*principal*/, const std::function<void()>& work) { work(); }
};

struct EntryFacts {
  FileId id;
  std::uint32_t links = 1;
  Security security;
};

// A folder that is held open, with no right to any content. A path at or below it leads into this very folder,
// whatever has been renamed since, so what was checked is what gets used. It must outlive its disks, but not its pins.
class PinnedFolder : public DiskProvider {
 public:
  virtual const Security& security() const = 0;
  virtual EntryFacts examine(const std::string& path) = 0;
  // Every path that the file at `path` has. Throws unless that file is `id`.
  virtual std::vector<std::string> names_of(const std::string& path, const FileId& id) = 0;
};

}  // namespace nvpe
