#include "service/engine/scheduler.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace nvpe {
namespace {

using namespace std::chrono_literals;

// Small enough that a library which has just changed is not kept waiting.
constexpr std::size_t kLibrariesPerBatch = 32;
constexpr std::size_t kFoldersPerBatch = 64;
constexpr std::size_t kMaxAliases = 10'000;
constexpr auto kLifeOfPlaces = 2s;

}  // namespace

Scheduler::Scheduler(Reporter& reporter)
    : reporter_(reporter), scope_(std::make_shared<Scope>(Settings{}, MachineFacts{})) {}

void Scheduler::set_scope(std::shared_ptr<const Scope> scope) {
  scope_ = std::move(scope);
  invalidate_places();
}

void Scheduler::set_source_folders(PathMap<std::string> folders, Time now) {
  if (folders == source_paths_) return;
  std::vector<std::pair<PathKey, std::string>> changed;
  std::ranges::set_symmetric_difference(folders, source_paths_, std::back_inserter(changed));
  source_paths_ = std::move(folders);
  const auto keys = std::views::keys(source_paths_);
  source_folders_ = std::make_shared<PathSet>(keys.begin(), keys.end());
  invalidate_places();
  for (auto& [key, path] : changed)
    crawl({.path = std::move(path), .is_urgent = true, .is_part_of_scan = is_scanning_}, now, now);
}

void Scheduler::check(LibraryTask task, Time due, Time now) {
  const std::optional<Coverage> coverage = scope_->coverage(task.path);
  if (coverage && !libraries_.add(std::move(task), coverage->audience, due)) {
    on_lost_work(*coverage, formatted("More than {} files are pending", kMaxPendingPerUser), now);
  }
}

void Scheduler::crawl(FolderTask task, Time due, Time now) {
  const std::optional<Coverage> coverage = scope_->coverage(task.path);
  if (!coverage) return;
  if (!folders_.add_crawl(std::move(task), *coverage, due)) {
    on_lost_work(*coverage, formatted("More than {} new folders are waiting to be scanned", kMaxCrawlsPerUser), now);
  }
}

void Scheduler::spell_out(const Change& change, Time now) {
  if (!scope_->may_cover_alias(change.path)) return;
  if (aliases_weight_ >= kMaxAliases) return on_overflow(change.path.substr(0, 3), now);
  if (aliases_.emplace(change.path, change.is_folder).second) aliases_weight_ += weight_of(change.path);
}

void Scheduler::crawl_with_roots(FolderTask task, Time due, Time now) {
  for (const std::string& root : scope_->scan_roots()) {
    if (!relative_to(task.path, root).value_or("").empty()) crawl({root}, due, now);
  }
  crawl(std::move(task), due, now);
}

// Within a lane the last goes first, so each list is added backwards.
void Scheduler::scan(const std::vector<std::string>& environments, Time now) {
  next_scan_ = now + kRescanInterval;
  is_scanning_ = !scope_->scan_roots().empty();
  listed_first_.clear();
  const auto first = std::span(environments).first(std::min(environments.size(), kMaxCrawlsPerUser / 2));
  for (const std::string& path : std::views::reverse(first)) {
    if (scope_->is_scan_root(path)) continue;
    listed_first_.insert(path);
    crawl({.path = path, .is_urgent = true, .is_part_of_scan = true}, now, now);
  }
  for (const std::string& root : std::views::reverse(scope_->scan_roots())) {
    crawl({.path = root, .is_part_of_scan = true}, now, now);
  }
}

void Scheduler::on_overflow(const std::string& volume, Time now) {
  const OverflowBackoff::Answer answer = backoffs_[volume].on_loss(now);
  if (answer.is_new) {
    reporter_.emit(
        {EventId::overflow, formatted("Changes on {} came too fast to follow, so it is scanned again.", volume)});
  }
  invalidate_places();
  crawl_with_roots({volume}, answer.crawl_at, now);
}

void Scheduler::add_next(FolderTask task) {
  const bool is_listed_already =
      task.is_part_of_scan && task.parent && task.after.empty() && listed_first_.contains(task.path);
  if (is_listed_already) return;
  const Audience user = task.parent ? task.parent->audience : scope_->coverage(task.path).value_or(Coverage{}).audience;
  folders_.add_next(std::move(task), user);
}

std::optional<LibraryBatch> Scheduler::next_libraries(Time now) {
  if (are_libraries_out_) return std::nullopt;
  is_listed_library_out_ = libraries_.has_listed();
  LibraryBatch batch;
  while (batch.libraries.size() < kLibrariesPerBatch) {
    std::optional<LibraryTask> task = libraries_.take(now);
    if (!task) break;
    batch.libraries.push_back(std::move(*task));
  }
  while (batch.aliases.size() < kLibrariesPerBatch && !aliases_.empty()) {
    auto alias = aliases_.extract(aliases_.begin());
    aliases_weight_ -= weight_of(alias.key());
    batch.aliases.push_back({std::move(alias.key()), alias.mapped()});
  }
  batch.checks_store = now >= next_store_check_;
  if (batch.checks_store) next_store_check_ = Time::max();
  if (now >= next_account_) {
    next_account_ = Time::max();
    batch.accounts_for_all_but.emplace();
  }
  if (batch.libraries.empty() && batch.aliases.empty() && !batch.checks_store && !batch.accounts_for_all_but)
    return std::nullopt;
  are_libraries_out_ = true;
  batch.context = context(now);
  return batch;
}

std::optional<FolderBatch> Scheduler::next_folders(Time now) {
  if (are_folders_out_) return std::nullopt;
  std::vector<FolderTask> tasks =
      folders_.take(kFoldersPerBatch, now, [&](const Lane& lane) { return libraries_.is_backed_up(lane); });
  if (tasks.empty()) return std::nullopt;
  are_folders_out_ = true;
  is_part_of_scan_out_ = std::ranges::any_of(tasks, &FolderTask::is_part_of_scan);
  return FolderBatch{context(now), std::move(tasks)};
}

bool Scheduler::take_end_of_scan() {
  const bool has_folders = folders_.has_part_of_scan() || (are_folders_out_ && is_part_of_scan_out_);
  const bool has_libraries = libraries_.has_listed() || (are_libraries_out_ && is_listed_library_out_);
  if (!is_scanning_ || has_folders || has_libraries) return false;
  is_scanning_ = false;
  listed_first_.clear();
  return true;
}

// A busy worker wakes the loop when it finishes.
Time Scheduler::next_wake() const {
  const Time libraries =
      are_libraries_out_ ? Time::max()
                         : std::min({libraries_.next_due().value_or(Time::max()), next_store_check_, next_account_});
  const Time folders = are_folders_out_ ? Time::max() : folders_.next_due().value_or(Time::max());
  return std::min({libraries, folders, next_scan_});
}

BatchContext Scheduler::context(Time now) {
  if (now >= places_expire_) {
    invalidate_places();
    places_expire_ = now + kLifeOfPlaces;
  }
  return {.scope = scope_, .places_version = places_version_, .now = now, .source_folders = source_folders_};
}

void Scheduler::on_lost_work(const Coverage& coverage, std::string_view what, Time now) {
  const OverflowBackoff::Answer answer = backoffs_[coverage.scan_root].on_loss(now);
  if (answer.is_new) {
    const std::string message = formatted("{} in {}, so it is scanned again.", what, coverage.scan_root);
    reporter_.emit({EventId::limit_reached, message, coverage.audience, {}, message});
  }
  folders_.add_crawl({coverage.scan_root}, coverage, answer.crawl_at);
}

}  // namespace nvpe
