// What the reconciler hands to the workers, and what comes back.
#pragma once

#include "access/folder_access.h"
#include "access/protection.h"
#include "access/recorded_files.h"
#include "core/base/time.h"

namespace nvpe {

// What a notification says.
struct Change {
  std::string path;
  bool is_folder = false;
  bool is_removal = false;
  bool may_have_short_names = true;
  bool is_write = false;  // as opposed to a name that came or went
};

struct LibraryTask {
  std::string path;
  SharedPlace place{};  // null until the worker has read the folders above
  Time first_try{};     // of this wait for the file
  Time last_change{};   // by the notifications
  bool ask_for_programs = false;
  bool may_have_writer = false;
  std::optional<Stamp> skip_if_stamp_is{};  // for the notification that nvpe's own edit causes
};

struct LibraryResult {
  LibraryTask task;  // with its place, unless that is gone or left out
  FileVisit visit{};
  std::optional<std::string> programs_using{};  // a busy file, if asked for
  bool is_unchanged = false;                    // and so was not read
};

struct FolderTask {
  std::string path;
  SharedPlace parent{};  // null at the top of a crawl
  std::string after{};   // the folded name that the page before ended with
  bool is_urgent = false;
  bool is_part_of_scan = false;  // of everything, as opposed to one that a notification caused
  Clock::duration waited{};      // for a folder that is busy or new
  bool is_new_package = false;   // and so listed again for a while, where Wine may lose its notifications
  bool is_for_marker = false;    // what is below matters only if the folder has become or ceased to be an environment
};

struct FolderResult {
  FolderTask task;
  std::optional<Listing> listing;  // nothing if a rule leaves the folder out
};

struct BatchContext {
  std::shared_ptr<const Scope> scope;
  std::uint64_t places_version = 0;  // a worker may reuse what it has located under the same version
  std::uint64_t files_learned = 0;   // when it went out; a listing says nothing of what was learned since
  Time now{};
  CrawlKnowledge crawl{};
  std::vector<std::string> scratch_folders{};       // of a selftest that is running
  std::shared_ptr<const PathSet> source_folders{};  // of editable installs
};

struct LibraryBatch {
  BatchContext context;
  std::vector<LibraryTask> libraries{};
  std::vector<Change> aliases{};                    // that came with 8.3 names
  bool checks_store = false;                        // the ledger and the machine's holds, even if no library needs them
  std::optional<SeenFiles> accounts_for_all_but{};  // in restore mode, once the scan has ended
};

// What has become of the ledger's files that the scan did not see.
struct UndoAccount {
  UndoGaps gaps;
  std::vector<std::pair<std::string, Outcome>> files;  // those that were restored just now, and those that are left
};

struct LibraryResults {
  BatchContext context;
  std::vector<LibraryResult> libraries{};
  std::vector<Change> spelled_out{};
  bool has_found_gpu_code = false;
  std::vector<std::string> store_problems{};                 // each with its remedy
  std::optional<std::vector<std::string>> guard_problems{};  // if they were looked for
  std::optional<UndoAccount> undo{};
};

struct FolderBatch {
  BatchContext context;
  std::vector<FolderTask> folders{};
};

struct FolderResults {
  BatchContext context;
  std::vector<FolderResult> folders{};
  std::vector<FolderTask> left{};  // the batch had yielded enough before their turn
};

}  // namespace nvpe
