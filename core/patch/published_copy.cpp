#include "core/patch/published_copy.h"

#include <algorithm>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/replacement.h"
#include "core/base/text.h"
#include "core/patch/data_folder.h"
#include "core/patch/ledger.h"

namespace nvpe {
namespace {

constexpr std::size_t kCopiedAtOnce = 1 << 20;

// An owner's digest can be guessed from a SID. This goes by the text, so that torn and damaged lines lose theirs too.
std::string without_owners(std::string_view lines) {
  constexpr std::string_view kKey = R"("owner")";
  std::string text;
  for (std::size_t key = lines.find(kKey); key != std::string_view::npos; key = lines.find(kKey)) {
    const std::size_t start = std::min(lines.find_first_not_of(": \t", key + kKey.size()), lines.size());
    const std::size_t end = std::min(lines.find_first_not_of("0123456789", start), lines.size());
    text.append(lines.substr(0, start)).append(end > start ? "0" : "");
    lines.remove_prefix(end);
  }
  return text.append(lines);
}

std::string bytes_before(File& file, std::uint64_t end) {
  const std::size_t size = std::min<std::uint64_t>(end, kMaxJournalLine);
  return read_text(file, end - size, size);
}

}  // namespace

PublishedCopy::PublishedCopy(const std::string& data_folder, std::string_view name)
    : original_path_(join_path(data_folder, name)),
      path_(join_path(join_path(data_folder, kPublishedFolderName), name)) {}

void PublishedCopy::update(Disk& disk) {
  try {
    const Stamp stamp = disk.open(original_path_, Access::read)->stamp();
    if (copied_ && copied_->original.stamp == stamp) return;
  } catch (const IoError&) {
    return;  // there is nothing to copy, or the original has a problem of its own
  }
  try {
    const auto turn = disk.open(original_path_ + ".publishing", Access::journal);
    const auto original = disk.open(original_path_, Access::read);
    const FileInfo info = original->info();
    if (info.stamp.size > kMaxLedgerSize) return;
    if (!append_from(*original, info, disk)) replace_from(*original, info, disk);
    problem_.clear();
  } catch (const IoError& error) {
    problem_ =
        tr("{problem}. Patching continues, but users do not see the latest patches and holds. Close the program that "
           "has the file open",
           {{"problem", error.what()}});
  }
}

bool PublishedCopy::append_from(File& original, const FileInfo& info, Disk& disk) {
  if (!copied_ || copied_->original.id != info.id) return false;
  const std::uint64_t had = copied_->original.stamp.size;
  const bool has_gained_lines = had < info.stamp.size && info.stamp.size - had < kCopiedAtOnce &&
                                (had == 0 || copied_->last_bytes.ends_with('\n')) &&
                                bytes_before(original, had) == copied_->last_bytes;
  if (!has_gained_lines) return false;
  const auto copy = disk.open(path_, Access::own_copy);
  const FileInfo found = copy->info();
  if (found.id != copied_->copy.id || found.stamp.size != copied_->copy.stamp.size) return false;
  write_text(*copy, found.stamp.size, without_owners(read_text(original, had, info.stamp.size - had)));
  note_copied(original, info, {found.id, copy->stamp()});
  return true;
}

void PublishedCopy::replace_from(File& original, const FileInfo& info, Disk& disk) {
  Replacement replacement(disk, path_);
  for (std::uint64_t at = 0; at < info.stamp.size;) {
    std::string lines = read_text(original, at, std::min<std::uint64_t>(kCopiedAtOnce, info.stamp.size - at));
    if (lines.empty()) break;
    if (lines.size() == kCopiedAtOnce && contains(lines, "\n")) lines.resize(lines.rfind('\n') + 1);
    replacement.add(without_owners(lines));
    at += lines.size();
  }
  replacement.finish();
  note_copied(original, info, disk.open(path_, Access::read)->info());
}

void PublishedCopy::note_copied(File& original, const FileInfo& info, const FileInfo& copy) {
  copied_ = {info, bytes_before(original, info.stamp.size), copy};
}

}  // namespace nvpe
