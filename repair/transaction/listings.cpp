#include "repair/transaction/listings.h"

#include "core/base/failure.h"
#include "core/base/lists.h"
#include "core/base/message.h"
#include "repair/transaction/record_paths.h"

namespace nvpe::backup {

std::optional<Listings::Found> Listings::find(std::string_view path) {
  if (path.empty()) return Found{"", EntryKind::folder};
  const PathMap<Found>& siblings = listing_of(parent_of(path));
  const auto found = siblings.find(name_of(path));
  if (found == siblings.end()) return std::nullopt;
  if (found->second.kind == EntryKind::link)
    throw Failure(Exit::needs_attention,
                  tr("{path} is a link or a cloud file, and nvpe changes nothing through one. Replace it with a copy "
                     "of what it points to, and try again",
                     {{"path", absolute(found->second.path)}}));
  return found->second;
}

bool Listings::has_file(std::string_view path) {
  const std::optional<Found> found = find(path);
  return found && found->kind == EntryKind::file;
}

std::vector<Listings::Found> Listings::entries_in(std::string_view folder) {
  std::vector<Found> entries;
  for (const auto& [name, entry] : listing_of(folder)) entries.push_back(entry);
  return entries;
}

std::vector<std::string> Listings::files_at(std::string_view path) {
  if (has_file(path)) return {find(path)->path};
  std::vector<std::string> files;
  for (const Found& entry : entries_in(path)) add_all(files, files_at(entry.path));
  return files;
}

std::vector<std::string> Listings::package_records(const std::vector<std::string>& known) {
  PathSet folders{"conda-meta", "Lib/site-packages"};
  for (const std::string& record : known) folders.emplace(parent_of(record));
  std::vector<std::string> records;
  for (const PathKey& folder : folders) {
    for (const Found& entry : entries_in(folder.text())) {
      if (entry.kind != EntryKind::link && record_of(entry.path) == entry.path) records.push_back(entry.path);
    }
  }
  return records;
}

const PathMap<Listings::Found>& Listings::listing_of(std::string_view folder) {
  if (const auto known = folders_.find(folder); known != folders_.end()) return known->second;
  PathMap<Found> entries;
  if (const std::optional<Found> found = find(folder); found && found->kind == EntryKind::folder) {
    disk_.list(folder.empty() ? environment_ : absolute(found->path),
               [&](const Entry& entry) { entries[entry.name] = {path_below(found->path, entry.name), entry.kind}; });
  }
  return folders_[folder] = std::move(entries);
}

}  // namespace nvpe::backup
