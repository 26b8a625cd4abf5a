// Reads folders and files with the service's restricted rights: as the principal that the settings give, and where that
// one is denied and act_as is "auto", as a folder's owner. It belongs to one thread.
#pragma once

#include <functional>
#include <map>

#include "access/editable_installs.h"
#include "access/place.h"
#include "core/base/path_key.h"
#include "core/security/disk_provider.h"

namespace nvpe {

// A wider folder is listed again for each further page, so that memory stays bounded.
constexpr std::size_t kEntriesPerPage = 50'000;

struct Listing {
  SharedPlace place;
  std::optional<Outcome> failure{};
  // The subfolders and libraries that no rule leaves out, by folded name.
  std::vector<Entry> entries{};
  std::string last_name{};  // folded, and empty unless another page follows
  std::optional<TorchBuild> torch{};
  std::vector<std::string> excluded_links{};  // those that a pattern with wildcards matches
  std::vector<SourceFolder> sources{};        // of the editable installs in a site-packages

  // A failure that must be reported: not a folder that has gone, nor one that Windows keeps closed.
  bool leaves_gap() const;
};

struct FileVisit {
  Outcome outcome;
  Audience audience;
};

class FolderAccess {
 public:
  explicit FolderAccess(DiskProvider& disks, std::size_t entries_per_page = kEntriesPerPage)
      : disks_(disks), entries_per_page_(entries_per_page) {}

  // Goes down from the scan root, which is how a library finds its environment with no crawl. Null if a rule leaves
  // the folder out. Throws IoError if it is gone or lies behind a link.
  SharedPlace locate(const Scope& scope, const std::string& folder);
  // `parent` is null if it is not known. The page starts behind the folded name `after`. Nothing if a rule leaves the
  // folder out.
  std::optional<Listing> list(const Scope& scope, const std::string& folder, SharedPlace parent,
                              const std::string& after = "");
  FileVisit visit(const Place& place, const std::string& path, const std::function<Outcome(Disk&)>& work);
  // Empty if it is gone or a link.
  std::string long_path(const std::string& alias);

  // Each of these counts as an environment, unless it lies in one.
  void set_source_folders(std::shared_ptr<const PathSet> folders) { source_folders_ = std::move(folders); }
  // `locate` remembers its answers until this is called.
  void forget_places() {
    places_.clear();
    places_weight_ = 0;
  }
  // Closes its handles on volumes, which keep a disk from being ejected.
  void release_handles() { disk_.reset(); }

 private:
  Disk& disk_as(const Principal& principal);
  SharedPlace parent_place(const Scope& scope, const std::string& folder);
  void enter(Place& place, const std::function<void(Disk&)>& read);
  void explain_link(const Scope& scope, Listing& listing);
  void note_environment(const Scope& scope, Place& place, Disk& disk, const FindEntry& find) const;
  void note_creator(Place& place);
  void read_page(const Scope& scope, Disk& disk, const std::string& after, Place& place, Listing& listing);

  DiskProvider& disks_;
  std::size_t entries_per_page_;
  std::shared_ptr<const PathSet> source_folders_;
  Principal acting_as_;
  std::unique_ptr<Disk> disk_;
  std::size_t places_weight_ = 0;
  PathMap<SharedPlace> places_;
};

}  // namespace nvpe
