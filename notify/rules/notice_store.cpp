#include "notify/rules/notice_store.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/base/replacement.h"

namespace nvpe::notify {

NoticeRecord NoticeStore::read() const {
  if (!disk_.probe(record_path())) return {};
  const auto file = disk_.open(record_path(), Access::read);
  const std::uint64_t size = file->stamp().size;
  const std::size_t newest = std::min<std::uint64_t>(size, kLargestRecord);
  return NoticeRecord(read_text(*file, size - newest, newest));
}

void NoticeStore::update(const std::function<void(NoticeRecord&)>& change) const {
  create_folders(disk_, folder_);
  const auto lock = disk_.open(record_path() + ".lock", Access::journal);
  NoticeRecord record = read();
  const std::string before = record.text();
  change(record);
  if (const std::string after = record.text(); after != before) replace_file(disk_, record_path(), after);
}

bool NoticeStore::is_silenced() const { return disk_.probe(silence_path()).has_value(); }

void NoticeStore::set_silenced(bool wanted) const {
  if (wanted == is_silenced()) return;
  if (!wanted) return disk_.remove_file(silence_path());
  create_folders(disk_, folder_);
  replace_file(disk_, silence_path(), "");
}

std::string NoticeStore::record_path() const { return join_path(folder_, "notices.jsonl"); }

// A file of its own, so that damage to the record cannot turn the notices on again.
std::string NoticeStore::silence_path() const { return join_path(folder_, "notices.off"); }

}  // namespace nvpe::notify
