// Shows the user's environment as it would be with a trial's files, so that doctor's checks can read it.
#pragma once

#include <string>

#include "core/base/disk.h"
#include "core/base/path_key.h"

namespace nvpe::repair {

constexpr std::string_view kSitePackages = "Lib/site-packages";

struct Overlay {
  std::string environment;
  std::string trial;
  // Absolute paths in the environment that only the trial has a say in: whole entries of site-packages, and elsewhere
  // single files.
  PathSet replaced{};
};

// It only reads.
class OverlayDisk final : public Disk {
 public:
  OverlayDisk(Disk& disk, const Overlay& overlay) : disk_(disk), overlay_(overlay) {}

  // Where the file or folder really lies.
  std::string physical(const std::string& path);

  std::unique_ptr<File> open(const std::string& path, Access access) override;
  void list(const std::string& folder, const std::function<void(const Entry&)>& visit) override;
  std::optional<EntryKind> probe(const std::string& path) override { return disk_.probe(physical(path)); }
  void rename_over(const std::string& from, const std::string& to) override;

 private:
  Disk& disk_;
  const Overlay& overlay_;
};

// The entry of site-packages that the path is or lies in, or else the path itself.
std::string unit_of(const std::string& environment, const std::string& path);

}  // namespace nvpe::repair
