// Brings the disk in line with the settings. It does no I/O: it has the scheduler hand out tasks, and learns from
// their results. Notifications are hints; only a listing or a handle is believed.
#pragma once

#include "protocol/replies.h"
#include "service/engine/found_links.h"
#include "service/engine/install_log.h"
#include "service/engine/inventory.h"
#include "service/engine/reporter.h"
#include "service/engine/scheduler.h"
#include "service/engine/triage.h"

namespace nvpe {

class Reconciler {
 public:
  // These three were known before the start.
  explicit Reconciler(Reporter& reporter, std::vector<std::string> environments = {}, PlainLibraries plain = {},
                      RememberedLinks links = {});

  void configure(Settings settings, MachineFacts machine, Time now);
  void on_change(const Change& change, Time now);
  void on_overflow(const std::string& volume, Time now);
  // For a volume that was not watched until now.
  void on_new_watch(const std::string& volume, Time now) { scheduler_.crawl_with_roots({volume}, now, now); }
  void rescan(Time now);
  void check_store(Time now) { scheduler_.check_store(now); }
  void set_paused(bool paused) { paused_ = paused; }
  // An admin's selftest names its scratch folders. What happens there stays out of the history, the counts and the
  // events until it says that they are gone, or for two minutes.
  void begin_scratch(const std::string& folder, Time now);
  void end_scratch(const std::string& folder, Time now);
  bool is_scratch(std::string_view path) const;

  std::optional<LibraryBatch> next_libraries(Time now);
  std::optional<FolderBatch> next_folders(Time now);
  void finish(LibraryResults results, Time now);
  void finish(FolderResults results, Time now);
  std::optional<Time> next_wake() const;

  const Scope& scope() const { return *scope_; }
  bool is_configured() const { return is_configured_; }
  const Inventory& inventory() const { return inventory_; }
  const InstallLog& installs() const { return installs_; }
  const Totals& totals() const { return totals_; }
  bool is_paused() const { return paused_; }
  bool is_scanning() const { return scheduler_.is_scanning(); }
  const std::vector<std::string>& store_problems() const { return store_problems_; }
  const std::vector<std::string>& guard_problems() const { return guard_problems_; }
  const FoundLinks& found_links() const { return found_links_; }
  // In restore mode, once the scan has ended.
  const std::optional<UndoAccount>& undo_account() const { return undo_; }
  // The audiences with more files or folders than can be listed, since the last scan began.
  const std::set<Audience>& crowded_audiences() const { return crowded_; }
  // Who keeps another's file unpatched. Once their groups are known, that may no longer count.
  std::set<Sid> blocking_users() const;
  std::vector<std::string> environments_to_remember() const;
  PlainLibraries libraries_to_remember() const;

 private:
  void recheck_after_changes_by_users(const MachineFacts& before, Time now);
  void note_end_of_scan(Time now);

  // In reconciler_libraries.cpp.
  void learn(const LibraryResult& result, Mode mode, Time now);
  void learn_store_problems(std::vector<std::string> problems, Time now);
  void learn_guard_problems(std::vector<std::string> problems, Time now);
  void learn_environment_of(const KnownFile& file, const Place& place, Time now);
  void report(const KnownFile& file, const KnownFile* before, Mode mode, Time now);
  void report_gpu_fit(const KnownFile& file, Time now);
  void report_gpu_fit(const KnownTorch& torch, Time now);
  void report_misfit(const KnownFile& file, const GpuJudgement& judgement, Time now);
  void add_event(const KnownFile& file, EventId id, const std::string& detail, Time now);
  void note_crowding(const Audience& audience);

  // In reconciler_folders.cpp.
  void learn(const FolderTask& task, const Listing& listing, std::uint64_t files_learned, Time now);
  void learn_failure(const FolderTask& task, const Listing& listing, Time now);
  void note_unlisted(UnlistedFolder folder, const Place& place, Time now);
  bool recall_as_plain(const std::string& path, const Entry& entry, const Place& place);

  // In reconciler_undo.cpp.
  SeenFiles seen_files() const;
  void learn(UndoAccount account, Time now);

  Reporter& reporter_;
  std::shared_ptr<const Scope> scope_;
  bool is_configured_ = false;  // until then, `scope_` has the defaults and covers nothing
  Scheduler scheduler_{reporter_};
  Inventory inventory_;
  Triage triage_{scheduler_, inventory_};
  InstallLog installs_;
  Totals totals_;
  std::vector<std::string> remembered_;  // until the first scan has ended
  PlainLibraries remembered_plain_;      // likewise
  FoundLinks found_links_;
  bool has_scanned_ = false;  // under these settings
  std::vector<LibraryTask> awaiting_names_;
  std::map<std::string, Time> scratch_expiries_;  // by folder
  std::optional<UndoAccount> undo_;
  std::vector<std::string> guard_problems_;
  std::vector<std::string> store_problems_;
  std::set<Audience> crowded_;
  bool paused_ = false;
};

}  // namespace nvpe
