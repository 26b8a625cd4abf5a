#include "repair/transaction/legacy_leftovers.h"

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/base/path.h"
#include "repair/transaction/contents.h"
#include "repair/transaction/legacy_lists.h"
#include "repair/transaction/listings.h"
#include "repair/transaction/record_paths.h"

namespace nvpe::backup {
namespace {

// Displaced files have numbers for names, but moving them kept the sizes and times that after.tsv lists.
class DisplacedFiles {
 public:
  DisplacedFiles(MutableDisk& disk, const Backup& backup) : disk_(disk), listings_(disk, backup.path) {
    const std::string after =
        listings_.has_file("after.tsv") ? read_whole_file(disk, listings_.absolute("after.tsv")) : "";
    for (const auto& [path, entry] : parse_legacy_tree(after).value_or(LegacyTree{}))
      names_[{entry.stamp.size, entry.stamp.modified}].push_back(path);
    for (const JournalFile& file : backup.journal.files) recorded_.insert(file.new_sha256);
  }

  void clear(Keeper& keeper) {
    std::vector<std::string> lists;
    std::vector<std::string> others;
    for (const std::string& file : listings_.files_at("displaced"))
      (read_as_record(file) ? lists : others).push_back(file);
    for (const std::string& file : others) {
      const std::string path = listings_.absolute(file);
      const std::string name = name_before_move(file);
      if (is_bytecode(name) || recorded_.contains(hash_of_file(disk_, path))) {
        disk_.try_to_delete_file(path);
      } else {
        keeper.move_in(path, name);
      }
    }
    for (const std::string& file : lists) disk_.try_to_delete_file(listings_.absolute(file));
    for (const Listings::Found& group : listings_.entries_in("displaced"))
      disk_.try_to_delete_empty_folder(listings_.absolute(group.path));
  }

 private:
  std::string name_before_move(const std::string& file) {
    const Stamp stamp = disk_.open(listings_.absolute(file), Access::read)->stamp();
    const std::vector<std::string>& names = names_[{stamp.size, stamp.modified}];
    return names.size() == 1 ? names.front() : file;
  }

  bool read_as_record(const std::string& file) {
    const std::string name = name_before_move(file);
    if (!is_file_list(name)) return false;
    const std::string text = read_whole_file(disk_, listings_.absolute(file));
    for (const PackageFile& listed : parse_record(std::string(record_of(name)), text).files)
      recorded_.insert(listed.sha256);
    return true;
  }

  MutableDisk& disk_;
  Listings listings_;
  std::map<std::pair<std::uint64_t, std::int64_t>, std::vector<std::string>> names_;
  std::set<std::string> recorded_;
};

}  // namespace

void clear_legacy_leftovers(MutableDisk& disk, const Backup& backup, Keeper& keeper) {
  DisplacedFiles(disk, backup).clear(keeper);
  for (const std::string_view name : {"undoing", "after.tsv", "before.tsv", "repair.json"})
    disk.try_to_delete_file(join_path(backup.path, name));
  // An interruption at the very start or end left further names of files that did not change.
  Listings listings(disk, backup.path);
  for (const std::string& file : listings.files_at("")) {
    const std::string path = listings.absolute(file);
    if (disk.open(path, Access::read)->info().links > 1) disk.try_to_delete_file(path);
  }
}

}  // namespace nvpe::backup
