// A file of JSON lines that several processes share. Lines are only ever appended, or the whole file is replaced by
// a compacted one. Writers take turns through a lock file beside it, which also holds the size after the last
// compaction.
#pragma once

#include <functional>
#include <set>
#include <stdexcept>
#include <string>

#include "core/base/disk.h"
#include "core/patch/journal_record.h"

namespace nvpe {

// A smaller journal is never compacted.
constexpr std::uint64_t kSmallJournal = 64 << 10;

class JournalError : public std::runtime_error {
 public:
  enum class Kind { locked, unusable };
  enum class Stops { everybody, one_user };

  JournalError(Kind kind, const std::string& message, Stops stops = Stops::everybody)
      : std::runtime_error(message), kind_(kind), stops_(stops) {}
  Kind kind() const { return kind_; }
  Stops stops() const { return stops_; }

 private:
  Kind kind_;
  Stops stops_;
};

class Journal {
 public:
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  virtual ~Journal() = default;

  // Takes in what has been added since the last call. A missing file is an empty one. Throws JournalError if it is
  // locked.
  void refresh(Disk& disk);
  // Why the file cannot be trusted whole, or empty. Its sound records are read all the same.
  const std::string& problem() const { return problem_; }
  // Why the last read or append failed. It is cleared when one succeeds.
  const std::string& failure() const { return failure_; }
  void recheck(Disk& disk);
  const std::string& path() const { return path_; }
  // Whether a refresh would find nothing new. Throws IoError.
  bool is_current(Disk& disk) const;
  std::uint64_t bytes_read() const { return bytes_read_; }

  // True once it has doubled since the last compaction, or is nearly full.
  bool has_grown(Disk& disk) const;
  // Drops duplicates, and the records of files that `volumes` shows to be gone. Whatever fails, the old file
  // or the new one is there whole. Throws JournalError.
  void compact(Disk& disk, Disk& volumes);

 protected:
  Journal(std::string path, std::uint64_t max_size) : path_(std::move(path)), max_size_(max_size) {}

  enum class IfDamaged { refuse, add_anyway };
  // Throws JournalError if the file has a problem or cannot be written.
  void append(Disk& disk, const JournalRecord& record, IfDamaged if_damaged = IfDamaged::refuse);
  std::uint64_t size() const { return seen_.size; }
  std::uint64_t max_size() const { return max_size_; }

  // False for a record that makes no sense here.
  virtual bool take(const JournalRecord& record) = 0;
  virtual void forget() = 0;
  virtual std::vector<FileId> file_ids() const = 0;
  virtual void for_each_survivor(const Whereabouts& files,
                                 const std::function<void(const JournalRecord&)>& keep) const = 0;

 private:
  std::string lock_path() const { return path_ + ".lock"; }
  std::unique_ptr<File> take_turn(Disk& disk) const;
  void guard(const std::function<void()>& work);
  void start_over(const FileId& id);
  // Each file that a new record names is taken out of `gone`.
  void catch_up(File& file, std::set<FileId>* gone = nullptr);
  void read_to_end(File& file, const Stamp& stamp, std::set<FileId>* gone);
  void take_line(std::string_view line, std::set<FileId>* gone);
  void check_room_for(std::size_t bytes) const;

  std::string path_;
  std::uint64_t max_size_;
  FileId id_;
  Stamp seen_;
  std::uint64_t whole_lines_end_ = 0;
  std::string last_line_;  // of those
  std::size_t lines_ = 0;
  std::uint64_t bytes_read_ = 0;  // in all
  bool ends_in_torn_line_ = false;
  std::string problem_;
  std::string failure_;
};

}  // namespace nvpe
