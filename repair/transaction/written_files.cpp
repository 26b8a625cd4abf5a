#include "repair/transaction/written_files.h"

#include <algorithm>
#include <optional>
#include <set>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "python/installed/requirements.h"
#include "repair/transaction/contents.h"
#include "repair/transaction/record_paths.h"

namespace nvpe::backup {
namespace {

PathMap<std::size_t> positions_of_files(const Journal& journal) {
  PathMap<std::size_t> positions;
  for (std::size_t index = 0; index < journal.files.size(); ++index) positions[journal.files[index].path] = index;
  return positions;
}

// Without a trial, the caller may not know what the new record will be called.
void adopt_new_records(Listings& listings, Journal& journal, Observed when) {
  for (const std::string& record : records_added_since(listings, journal)) {
    for (JournalPackage& package : journal.packages) {
      const bool is_awaited = when == Observed::at_once ||
                              (package.new_records.empty() && package_version_of(record) == package.versions.to);
      if (is_awaited && package_name_of(record) == normal_name(package.versions.name))
        package.new_records.push_back(record);
    }
  }
}

// No record has a hash for a list of files, or for conda's launchers.
bool is_generated(const std::string& path) {
  return is_file_list(path) || equal_folded(parent_of(path), "Scripts") || path == kCondaHistory;
}

}  // namespace

std::vector<std::string> records_in(const PackageRecord& record) {
  std::vector<std::string> records;
  if (!record.path.empty()) records.push_back(record.path);
  for (const PackageFile& file : record.files) {
    if (const std::string_view found = record_of(file.path); !found.empty()) add_once(records, std::string(found));
  }
  return records;
}

std::vector<std::string> records_added_since(Listings& listings, const Journal& journal) {
  const std::vector<std::string> own = journal.own_records();
  PathSet known(own.begin(), own.end());
  known.insert(journal.records_before.begin(), journal.records_before.end());
  std::vector<std::string> records = listings.package_records(own);
  std::erase_if(records, [&](const std::string& record) { return known.contains(record); });
  return records;
}

void note_written_files(Listings& listings, Journal& journal, Observed when) {
  adopt_new_records(listings, journal, when);
  PathMap<std::size_t> positions = positions_of_files(journal);
  std::optional<RecordedHashes> owned_before;
  // An unforeseen file that an older package lists too has no backup, so an undo must leave it.
  const auto is_shared = [&](const std::string& path) {
    if (!owned_before) owned_before = hashes_in_records(listings, journal.records_before);
    return owned_before->contains(path);
  };
  const auto hash_if_generated = [&](const std::string& path) {
    const bool is_trusted = when == Observed::at_once && is_generated(path) && listings.has_file(path);
    return is_trusted ? hash_of_file(listings.disk(), listings.absolute(path)) : "";
  };
  for (std::size_t index = 0; index < journal.packages.size(); ++index) {
    JournalPackage& package = journal.packages[index];
    for (const std::string& name : std::vector(package.new_records)) {
      const PackageRecord record = read_record(listings, name);
      const bool is_reinstalled = std::ranges::count(package.old_records, name) > 0;
      for (const std::string& other : records_in(record)) add_once(package.new_records, other);
      for (const PackageFile& file : record.files) {
        if (!positions.contains(file.path)) {
          if (!stays_inside(file.path) || (!is_reinstalled && is_shared(file.path))) continue;
          positions[file.path] = journal.files.size();
          journal.files.push_back({file.path, index});
        }
        const std::string hash = file.sha256.empty() ? hash_if_generated(file.path) : file.sha256;
        std::string& noted = journal.files[positions[file.path]].new_sha256;
        // Two packages may write one file, and the record of a package that is reinstalled may still be the old one.
        const bool is_as_noted = !noted.empty() && noted != hash && listings.has_file(file.path) &&
                                 has_hash(listings.disk(), listings.absolute(file.path), noted);
        if (!hash.empty() && !is_as_noted) noted = hash;
      }
    }
    if (when == Observed::at_once)
      std::erase_if(package.new_records, [&](const std::string& record) { return !listings.find(record); });
  }
  if (const auto history = positions.find(kCondaHistory); history != positions.end() && when == Observed::at_once)
    journal.files[history->second].new_sha256 = hash_if_generated(std::string(kCondaHistory));
}

void note_unlisted_files(Listings& listings, Journal& journal) {
  PathMap<std::size_t> positions = positions_of_files(journal);
  const auto add = [&](const std::string& path, std::optional<std::size_t> package) {
    if (positions.try_emplace(path, journal.files.size()).second) journal.files.push_back({path, package});
  };
  std::set<std::string> caches;
  for (const JournalFile& file : journal.files) {
    if (file.path.ends_with(".py")) caches.insert(path_below(parent_of(file.path), "__pycache__"));
  }
  for (const std::string& cache : caches) {
    for (const Listings::Found& entry : listings.entries_in(cache)) {
      const auto source = positions.find(source_of_bytecode(entry.path));
      if (entry.kind != EntryKind::file || !is_bytecode(entry.path) || source == positions.end()) continue;
      const JournalFile& module = journal.files[source->second];
      if (!module.saved || !module.saved->is_untouched) add(entry.path, module.package);
    }
  }
  // A folder that stayed would pass for an installed package.
  for (std::size_t index = 0; index < journal.packages.size(); ++index) {
    for (const std::string& record : journal.packages[index].new_records) {
      if (std::ranges::count(journal.records_before, record) > 0) continue;
      for (const std::string& path : listings.files_at(record)) add(path, index);
    }
  }
}

}  // namespace nvpe::backup
