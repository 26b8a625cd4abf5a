#include "repair/transaction/pip_leftovers.h"

#include <functional>
#include <map>
#include <string_view>

#include "core/base/path.h"
#include "core/env/names.h"
#include "repair/transaction/contents.h"
#include "repair/transaction/review.h"

namespace nvpe::backup {

PipLeftovers find_pip_leftovers(Listings& listings, const Backup& backup) {
  PipLeftovers leftovers;
  std::multimap<std::string, std::string, std::less<>> by_path_below;  // below the renamed folder
  const std::function<void(const std::string&, std::size_t)> add_folder = [&](const std::string& folder,
                                                                              std::size_t top) {
    leftovers.folders.push_back(folder);
    for (const Listings::Found& entry : listings.entries_in(folder)) {
      if (entry.kind == EntryKind::folder) add_folder(entry.path, top);
      if (entry.kind == EntryKind::file) by_path_below.emplace(entry.path.substr(top), entry.path);
    }
  };
  std::set<std::string> sites;
  for (const std::string& record : backup.journal.own_records()) sites.emplace(parent_of(record));
  for (const std::string& site : sites) {
    for (const Listings::Found& entry : listings.entries_in(site)) {
      if (entry.kind == EntryKind::folder && is_pip_leftover(site, name_of(entry.path)))
        add_folder(entry.path, entry.path.size());
    }
  }
  for (const JournalFile& file : backup.journal.files) {
    if (!file.saved || !is_undone(backup.journal, file)) continue;
    for (const std::string_view folder : steps_to(parent_of(file.path))) {
      for (auto [found, end] = by_path_below.equal_range(file.path.substr(folder.size())); found != end; ++found) {
        if (has_same_content(listings.disk(), listings.absolute(found->second), backup.saved_path(file.saved->number)))
          leftovers.files.insert(found->second);
      }
    }
  }
  return leftovers;
}

}  // namespace nvpe::backup
