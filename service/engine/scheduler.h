// Decides what is checked, and when. Libraries and listings go to two workers, so neither waits for the other.
#pragma once

#include <set>

#include "service/engine/folder_queue.h"
#include "service/engine/library_queue.h"
#include "service/engine/overflow_backoff.h"
#include "service/engine/reporter.h"

namespace nvpe {

constexpr auto kRescanInterval = std::chrono::hours(6);

class Scheduler {
 public:
  explicit Scheduler(Reporter& reporter);

  void set_scope(std::shared_ptr<const Scope> scope);
  // Has each folder that joins or leaves the set listed again.
  void set_source_folders(PathMap<std::string> folders, Time now);
  // Makes the workers drop their cached places.
  void invalidate_places() { ++places_version_; }

  // These three drop what a rule leaves out.
  void check(LibraryTask task, Time due, Time now);
  void crawl(FolderTask task, Time due, Time now);
  void spell_out(const Change& change, Time now);
  // Checks a library as if it had just changed.
  void recheck(std::string path, Time now, Clock::duration delay = {}) {
    check({.path = std::move(path), .first_try = now, .last_change = now}, now + delay, now);
  }
  // The folder, and the scan roots below it.
  void crawl_with_roots(FolderTask task, Time due, Time now);
  // Everything, beginning with `environments`.
  void scan(const std::vector<std::string>& environments, Time now);
  void on_overflow(const std::string& volume, Time now);
  void check_store(Time due) { next_store_check_ = std::min(next_store_check_, due); }
  void account_for_records(Time due) { next_account_ = std::min(next_account_, due); }

  bool note_change(std::string_view path, Time now) { return libraries_.note_change(path, now); }
  void add_listed(LibraryTask task) { libraries_.add_listed(std::move(task)); }
  void add_next(FolderTask task);

  // One batch of each kind runs at a time, until the matching call below.
  std::optional<LibraryBatch> next_libraries(Time now);
  std::optional<FolderBatch> next_folders(Time now);
  void finish_library_batch() { are_libraries_out_ = false; }
  void finish_folder_batch() { are_folders_out_ = false; }

  // True once for each scan, when every folder has been listed and each library found has been checked.
  bool take_end_of_scan();
  // For libraries that are added as listed once more.
  void prolong_scan() { is_scanning_ = true; }
  bool is_scanning() const { return is_scanning_; }
  Time next_scan() const { return next_scan_; }
  Time next_wake() const;

 private:
  BatchContext context(Time now);
  void on_lost_work(const Coverage& coverage, std::string_view what, Time now);

  Reporter& reporter_;
  std::shared_ptr<const Scope> scope_;
  PathMap<std::string> source_paths_;
  std::shared_ptr<const PathSet> source_folders_;  // the same, for the workers
  LibraryQueue libraries_;
  FolderQueue folders_;
  std::map<std::string, bool> aliases_;              // whether each is a folder
  std::map<std::string, OverflowBackoff> backoffs_;  // by volume or scan root
  PathSet listed_first_;                             // the scan passes over each once
  std::uint64_t places_version_ = 0;
  Time places_expire_;
  Time next_store_check_ = Time::max();
  Time next_account_ = Time::max();
  std::size_t aliases_weight_ = 0;
  Time next_scan_ = Time::max();
  bool is_scanning_ = false;
  bool are_libraries_out_ = false;
  bool are_folders_out_ = false;
  bool is_listed_library_out_ = false;
  bool is_part_of_scan_out_ = false;
};

}  // namespace nvpe
