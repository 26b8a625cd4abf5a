#include "core/base/mutable_disk.h"

#include "core/base/path.h"

namespace nvpe {

void create_folders(MutableDisk& disk, const std::string& path) {
  if (disk.has_entry(path)) return;
  if (const std::string parent(parent_of(path)); !parent.empty()) create_folders(disk, parent);
  disk.create_folder(path);
}

// Windows also says "access denied" for a name whose deletion is pending, and for a folder with an open file in it.
void with_retries(MutableDisk& disk, const std::function<void()>& step) {
  constexpr std::chrono::milliseconds kLongestPause{2560};
  for (std::chrono::milliseconds pause{10};; pause *= 2) {
    try {
      return step();
    } catch (const IoError& error) {
      if ((error.fault() != Fault::busy && error.fault() != Fault::denied) || pause > kLongestPause) throw;
    }
    disk.pause(pause);
  }
}

void move_with_retries(MutableDisk& disk, const std::string& from, const std::string& to) {
  with_retries(disk, [&] { disk.move_entry(from, to); });
}

bool try_to_delete_tree(MutableDisk& disk, const std::string& folder) {
  for (const Entry& entry : peek_entries(disk, folder)) {
    const std::string path = join_path(folder, entry.name);
    if (entry.kind == EntryKind::folder) try_to_delete_tree(disk, path);
    if (entry.kind == EntryKind::file) disk.try_to_delete_file(path);
    if (entry.kind == EntryKind::link && !disk.try_to_delete_file(path)) disk.try_to_delete_empty_folder(path);
  }
  return disk.try_to_delete_empty_folder(folder);
}

}  // namespace nvpe
