// From settings to work, and from one scan to the next.
#include "service/engine/reconciler.h"

#include <algorithm>
#include <utility>

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"

namespace nvpe {

using namespace std::chrono_literals;

Reconciler::Reconciler(Reporter& reporter, std::vector<std::string> environments, PlainLibraries plain,
                       RememberedLinks links)
    : reporter_(reporter),
      scope_(std::make_shared<Scope>(Settings{}, MachineFacts{})),
      remembered_(std::move(environments)),
      remembered_plain_(std::move(plain)),
      found_links_(std::move(links)) {}

void Reconciler::configure(Settings settings, MachineFacts machine, Time now) {
  const auto old = std::exchange(scope_, std::make_shared<Scope>(std::move(settings), std::move(machine)));
  is_configured_ = true;
  scheduler_.set_scope(scope_);
  if (!scope_->settings().notify) installs_.clear();
  if (const auto reason = scope_->audit_reason(); reason && reason != old->audit_reason()) {
    reporter_.emit({EventId::audit_only, formatted("Only auditing: {}.", *reason)});
  }
  if (scope_->machine().driver.gpus != old->machine().driver.gpus) {
    for (const auto& [key, file] : inventory_.files()) report_gpu_fit(file, now);
    for (const auto& [key, torch] : inventory_.torches()) report_gpu_fit(torch, now);
  }
  recheck_after_changes_by_users(old->machine(), now);

  // Where a profile has gone, its folder is somebody else's to scan.
  const bool has_lost_root =
      !std::ranges::all_of(old->scan_roots(), [&](const std::string& root) { return scope_->is_scan_root(root); });
  const bool rules_changed = has_lost_root || scope_->settings() != old->settings() || scope_->mode() != old->mode() ||
                             scope_->machine().accounts != old->machine().accounts ||
                             scope_->machine().external_volumes != old->machine().external_volumes ||
                             scheduler_.next_scan() == Time::max();
  const bool places_changed =
      scope_->scan_roots() != old->scan_roots() || scope_->machine().profiles != old->machine().profiles;
  if (scope_->machine().volumes != old->machine().volumes && undo_) scheduler_.account_for_records(now);
  if (!rules_changed && !places_changed) return;

  inventory_.forget_if([&](const std::string& path) {
    const auto coverage = scope_->coverage(path);
    return !coverage || coverage != old->coverage(path);
  });
  if (rules_changed) {
    inventory_.invalidate_stamps();
    if (scope_->settings() != old->settings() || scheduler_.next_scan() == Time::max()) {
      has_scanned_ = false;
      awaiting_names_.clear();
    }
    return rescan(now);
  }
  // A profile can also come below a root, which is then the one to crawl.
  for (const Profile& profile : scope_->machine().profiles) {
    if (scope_->coverage(profile.path) != old->coverage(profile.path))
      scheduler_.crawl_with_roots({profile.path}, now, now);
  }
  for (const std::string& root : scope_->scan_roots()) {
    if (scope_->coverage(root) != old->coverage(root)) scheduler_.crawl_with_roots({root}, now, now);
  }
}

// Users can bring these changes about at will, so they start no scan.
void Reconciler::recheck_after_changes_by_users(const MachineFacts& before, Time now) {
  const MachineFacts& machine = scope_->machine();
  const bool have_groups_changed = machine.groups != before.groups;
  const bool have_roots_changed = machine.sync_roots.roots != before.sync_roots.roots;
  if (!have_groups_changed && !have_roots_changed) return;
  for (const auto& [key, file] : inventory_.files()) {
    const Outcome& outcome = file.outcome;
    const bool may_be_synced = outcome.reason == Reason::leaves_machine || outcome.reason == Reason::shared;
    if ((have_groups_changed && outcome.blocker) || (have_roots_changed && may_be_synced))
      scheduler_.recheck(file.path, now);
  }
}

std::set<Sid> Reconciler::blocking_users() const {
  std::set<Sid> users;
  for (const auto& [key, file] : inventory_.files()) {
    if (file.outcome.blocker && file.outcome.blocker->user.is_account()) users.insert(file.outcome.blocker->user);
  }
  return users;
}

void Reconciler::on_change(const Change& change, Time now) {
  triage_.on_change(change, *scope_, now);
  installs_.on_change(change.path, *scope_, inventory_, now);
}

void Reconciler::on_overflow(const std::string& volume, Time now) {
  installs_.on_overflow(volume, now);
  ++totals_.overflows;
  scheduler_.on_overflow(volume, now);
}

void Reconciler::rescan(Time now) {
  crowded_.clear();
  undo_.reset();
  found_links_.begin_scan(scope_->settings().exclude);
  check_store(now);
  scheduler_.scan(environments_to_remember(), now);
  if (!is_scanning() && scope_->mode() == Mode::restore) scheduler_.account_for_records(now);
}

void Reconciler::begin_scratch(const std::string& folder, Time now) { scratch_expiries_[folder] = now + 2min; }

void Reconciler::end_scratch(const std::string& folder, Time now) {
  if (!scratch_expiries_.contains(folder)) return;
  inventory_.forget(folder);
  scheduler_.crawl({folder}, now, now);  // whatever is left there counts again
  scratch_expiries_.erase(folder);
}

bool Reconciler::is_scratch(std::string_view path) const {
  return std::ranges::any_of(scratch_expiries_, [&](const auto& scratch) { return is_within(path, scratch.first); });
}

std::optional<LibraryBatch> Reconciler::next_libraries(Time now) {
  if (paused_) return std::nullopt;
  for (const auto& [folder, expiry] : std::map(scratch_expiries_)) {
    if (now >= expiry) end_scratch(folder, now);
  }
  triage_.recheck_relinked(now);
  std::optional<LibraryBatch> batch = scheduler_.next_libraries(now);
  if (!batch) return batch;
  batch->context.crawl = {found_links_.links(), found_links_.is_whole(), has_scanned_};
  for (const auto& [folder, expiry] : scratch_expiries_) batch->context.scratch_folders.push_back(folder);
  if (scope_->mode() != Mode::restore || is_scanning()) batch->accounts_for_all_but.reset();
  if (batch->accounts_for_all_but) batch->accounts_for_all_but = seen_files();
  // Finding the programs is slow, and an installer is gone before it pays.
  for (LibraryTask& task : batch->libraries) {
    const KnownFile* known = now - task.first_try > 1s ? inventory_.file(task.path) : nullptr;
    task.ask_for_programs = known != nullptr && known->outcome.is_in_use() && !known->programs_using;
  }
  return batch;
}

std::optional<FolderBatch> Reconciler::next_folders(Time now) {
  if (paused_) return std::nullopt;
  if (now >= scheduler_.next_scan()) rescan(now);
  std::optional<FolderBatch> batch = scheduler_.next_folders(now);
  if (batch) batch->context.files_learned = inventory_.files_learned();
  note_end_of_scan(now);
  return batch;
}

std::optional<Time> Reconciler::next_wake() const {
  Time next = std::min(scheduler_.next_wake(), triage_.next_wake());
  for (const auto& [folder, expiry] : scratch_expiries_) next = std::min(next, expiry);
  if (paused_ || next == Time::max()) return std::nullopt;
  return next;
}

std::vector<std::string> Reconciler::environments_to_remember() const {
  std::vector<std::string> paths = inventory_.environment_paths();
  std::ranges::copy_if(remembered_, std::back_inserter(paths),
                       [&](const std::string& path) { return !inventory_.environments().contains(path); });
  return paths;
}

PlainLibraries Reconciler::libraries_to_remember() const {
  PlainLibraries all;
  std::ranges::set_union(inventory_.plain_libraries(), remembered_plain_, std::back_inserter(all));
  return all;
}

void Reconciler::note_end_of_scan(Time now) {
  if (!scheduler_.take_end_of_scan()) return;
  has_scanned_ = true;
  found_links_.end_scan();
  scheduler_.invalidate_places();
  if (!awaiting_names_.empty()) {
    for (LibraryTask& task : std::exchange(awaiting_names_, {})) scheduler_.add_listed(std::move(task));
    return scheduler_.prolong_scan();
  }
  ++totals_.scans;
  remembered_.clear();
  remembered_plain_ = {};
  if (scope_->mode() == Mode::restore) scheduler_.account_for_records(now);
}

}  // namespace nvpe
