#include "core/patch/journal.h"

#include <algorithm>

#include "core/base/message.h"
#include "core/base/replacement.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

// Closes a line whose write was interrupted, so that it is not mistaken for damage.
constexpr std::string_view kTornMark = " #torn";
constexpr std::size_t kPiece = 256 << 10;

// A record begins with a brace, and a crash can leave zeros where it was to go.
bool is_torn(std::string_view line) {
  if (line.empty()) return true;
  if (line.size() > kMaxJournalLine || (line.front() != '{' && line.front() != '\0')) return false;
  const auto parsed = parse_journal_line(line);
  return std::holds_alternative<LineFault>(parsed) && std::get<LineFault>(parsed) == LineFault::not_json;
}

Translatable message_for(LineFault fault) {
  if (fault == LineFault::newer_format) return tr_later("line {line} of {path} was written by a newer nvpe");
  return fault == LineFault::bad_field ? tr_later("line {line} of {path} is damaged: a field is missing or wrong")
                                       : tr_later("line {line} of {path} is damaged");
}

void note_size_in(File& lock, std::uint64_t size) { write_text(lock, 0, formatted("{:<20}", size)); }

}  // namespace

void Journal::refresh(Disk& disk) {
  guard([&] {
    try {
      catch_up(*disk.open(path_, Access::read));
    } catch (const IoError& error) {
      if (error.fault() == Fault::busy) throw;
      start_over({});
      if (error.fault() != Fault::missing) problem_ = error.what();
    }
  });
}

void Journal::recheck(Disk& disk) {
  try {
    refresh(disk);
    if (failure_.empty()) return;
    guard([&] {
      const auto turn = take_turn(disk);
      catch_up(*disk.open(path_, Access::journal));
      check_room_for(kMaxJournalLine);
    });
    failure_.clear();
  } catch (const JournalError&) {
    return;  // it is in failure_
  }
}

void Journal::append(Disk& disk, const JournalRecord& record, IfDamaged if_damaged) {
  guard([&] {
    const auto turn = take_turn(disk);
    const auto file = disk.open(path_, Access::journal);
    catch_up(*file);
    const bool is_read_whole = size() == file->stamp().size;
    if (!problem_.empty() && (if_damaged == IfDamaged::refuse || !is_read_whole))
      throw JournalError(JournalError::Kind::unusable, problem_);
    std::string text = journal_line(record);
    if (size() > whole_lines_end_) text = formatted("{}\n{}", ends_in_torn_line_ ? kTornMark : "", text);
    check_room_for(text.size());
    write_text(*file, size(), text);
    read_to_end(*file, file->stamp(), nullptr);
  });
  failure_.clear();
}

bool Journal::is_current(Disk& disk) const { return disk.open(path_, Access::read)->stamp() == seen_; }

bool Journal::has_grown(Disk& disk) const {
  try {
    const std::uint64_t now = disk.open(path_, Access::read)->stamp().size;
    if (now < kSmallJournal) return false;
    const auto compacted = static_cast<std::uint64_t>(leading_number(peek_text(disk, lock_path(), 20)).value_or(0));
    return now >= 2 * compacted || now + kSmallJournal > max_size_;
  } catch (const IoError&) {
    return false;
  }
}

void Journal::compact(Disk& disk, Disk& volumes) {
  refresh(disk);
  if (size() < kSmallJournal || !problem_.empty()) return;
  guard([&] {
    // The lookup is slow, so it runs before the lock is taken.
    Whereabouts files = volumes.whereabouts_of(file_ids());
    const auto turn = take_turn(disk);
    catch_up(*disk.open(path_, Access::read), &files.gone);
    if (!problem_.empty()) return;
    std::size_t survivors = 0;
    for_each_survivor(files, [&](const JournalRecord&) { ++survivors; });
    if (survivors == lines_ && size() == whole_lines_end_) return note_size_in(*turn, size());
    Replacement replacement(disk, path_);
    for_each_survivor(files, [&](const JournalRecord& record) { replacement.add(journal_line(record)); });
    const std::uint64_t new_size = replacement.finish();
    start_over({});
    note_size_in(*turn, new_size);
  });
}

std::unique_ptr<File> Journal::take_turn(Disk& disk) const {
  auto lock = disk.open(lock_path(), Access::journal);
  if (lock->stamp().size == 0) note_size_in(*lock, 0);
  return lock;
}

void Journal::guard(const std::function<void()>& work) {
  try {
    work();
  } catch (const IoError& error) {
    const bool is_locked = error.fault() == Fault::busy;
    failure_ = is_locked
                   ? tr("another program keeps {path} or its lock open. Close that program", {{"path", path_}}).text()
                   : error.what();
    throw JournalError(is_locked ? JournalError::Kind::locked : JournalError::Kind::unusable, failure_);
  } catch (const JournalError& error) {
    if (problem_.empty()) failure_ = error.what();
    throw;
  }
}

void Journal::check_room_for(std::size_t bytes) const {
  if (size() + bytes <= max_size_) return;
  throw JournalError(JournalError::Kind::unusable,
                     tr("{path} has reached its limit of {size}. Delete unused environments to make room",
                        {{"path", path_}, {"size", human_size(max_size_)}}));
}

void Journal::start_over(const FileId& id) {
  forget();
  id_ = id;
  seen_ = {};
  whole_lines_end_ = 0;
  last_line_.clear();
  lines_ = 0;
  problem_.clear();
}

void Journal::catch_up(File& file, std::set<FileId>* gone) {
  if (id_ != FileId{} && file.stamp() == seen_) return;
  const FileInfo info = file.info();
  const std::uint64_t end = info.stamp.size;
  // Anything but growth means that somebody has edited or replaced the file. A new file can get an old one's id.
  const bool has_only_grown = info.id == id_ && end > seen_.size && problem_.empty() &&
                              read_text(file, whole_lines_end_ - last_line_.size(), last_line_.size()) == last_line_;
  if (!has_only_grown) start_over(info.id);
  if (end > max_size_) {
    problem_ = tr("{path} is larger than the limit of {size}", {{"path", path_}, {"size", human_size(max_size_)}});
    return;
  }
  read_to_end(file, info.stamp, gone);
}

void Journal::read_to_end(File& file, const Stamp& stamp, std::set<FileId>* gone) {
  const std::uint64_t end = stamp.size;
  bytes_read_ += end - std::min(end, whole_lines_end_);
  std::string text;
  for (std::uint64_t at = whole_lines_end_; at < end; at += kPiece) {
    text += read_text(file, at, std::min<std::uint64_t>(kPiece, end - at));
    std::string_view rest = text;
    std::string_view line;
    for (std::size_t length = rest.find('\n'); length != std::string_view::npos; length = rest.find('\n')) {
      line = rest.substr(0, length + 1);
      take_line(line, gone);
      ++lines_;
      whole_lines_end_ += line.size();
      rest.remove_prefix(line.size());
    }
    if (!line.empty()) last_line_ = line.substr(line.size() - std::min(line.size(), kMaxJournalLine));
    text.erase(0, text.size() - rest.size());
  }
  ends_in_torn_line_ = is_torn(text);
  if (!ends_in_torn_line_) take_line(text, gone);  // whole but for its line break; taking it twice does no harm
  seen_ = stamp;
}

void Journal::take_line(std::string_view line, std::set<FileId>* gone) {
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  line = trimmed(line);
  if (line.empty() || line.ends_with(trimmed(kTornMark))) return;
  const auto parsed = parse_journal_line(line);
  const JournalRecord* record = std::get_if<JournalRecord>(&parsed);
  if (record != nullptr && take(*record)) {
    if (gone != nullptr) gone->erase(record->file.id);
  } else if (problem_.empty()) {
    const LineFault fault = record != nullptr ? LineFault::bad_field : std::get<LineFault>(parsed);
    problem_ = tr(message_for(fault), {{"line", lines_ + 1}, {"path", path_}});
  }
}

}  // namespace nvpe
