// The source folders of editable installs, which lie outside their environment. A .pth file is a user's text, so a
// folder that it names is covered only if the file's authors could change that folder themselves.
#pragma once

#include <span>

#include "access/place.h"
#include "core/security/disk_provider.h"

namespace nvpe {

constexpr std::size_t kMaxEditableMarkers = 200;  // in one site-packages, like the next
constexpr std::size_t kMaxSourceFolders = 100;

struct SourceFolder {
  std::string path;
  std::string refusal{};  // why it is not covered; empty if it is
  Audience audience{};    // who may see the refusal

  bool operator==(const SourceFolder&) const = default;
};

// `markers` are names in `site`, which `disk` can read. Folders that the service covers anyway are left out.
std::vector<SourceFolder> source_folders_of(const Scope& scope, DiskProvider& disks, Disk& disk, const Place& site,
                                            std::span<const std::string> markers);

}  // namespace nvpe
