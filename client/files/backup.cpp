#include "client/files/backup.h"

#include <algorithm>

#include "core/base/message.h"

namespace nvpe {
namespace {

constexpr std::size_t kPiece = 8 << 20;

bool have_same_bytes(File& first, File& second) {
  const std::uint64_t size = first.stamp().size;
  if (second.stamp().size != size) return false;
  for (std::uint64_t at = 0; at < size; at += kPiece) {
    if (read_text(first, at, kPiece) != read_text(second, at, kPiece)) return false;
  }
  return true;
}

// Through the same disk as the edit, which follows no link.
void copy_to_new_file(Disk& disk, const std::string& from, const std::string& to) {
  const auto source = disk.open(from, Access::read);
  auto copy = disk.open(to, Access::fresh);
  try {
    const std::uint64_t size = source->stamp().size;
    for (std::uint64_t at = 0; at < size; at += kPiece)
      write_text(*copy, at, read_text(*source, at, std::min<std::uint64_t>(kPiece, size - at)));
  } catch (const IoError&) {
    copy.reset();
    disk.remove_file(to);  // half a backup is worse than none
    throw;
  }
}

}  // namespace

void make_backup(Disk& disk, const std::string& path, bool is_original) {
  const std::string backup = path + "_bak";
  if (!disk.has_entry(backup)) return copy_to_new_file(disk, path, backup);
  if (!is_original) return;
  const auto file = disk.open(path, Access::read);
  const auto copy = disk.open(backup, Access::read);
  if (file->info().id == copy->info().id || !have_same_bytes(*file, *copy)) {
    throw IoError(Fault::other, "create", backup, tr("it already exists, and is not a copy of this file"));
  }
}

}  // namespace nvpe
