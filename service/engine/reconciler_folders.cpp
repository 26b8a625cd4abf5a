// Applies the result of listing a folder.
#include <algorithm>
#include <array>

#include "core/base/path.h"
#include "core/base/text.h"
#include "service/engine/reconciler.h"

namespace nvpe {
namespace {

using namespace std::chrono_literals;

// These causes lie outside the file, in the ledger, the holds or another name, and may have changed while it did not.
bool is_settled(const KnownFile* known, const Entry& entry) {
  if (known == nullptr || known->outcome.file.stamp != entry.stamp) return false;
  const Outcome& outcome = known->outcome;
  if (outcome.fatbin_bytes > 0 && outcome.file.links > 1) return false;
  constexpr std::array kOutside{Reason::held, Reason::opted_out, Reason::hard_linked,
                                Reason::copy, Reason::planted,   Reason::leaves_machine};
  return std::ranges::find(kOutside, outcome.reason) == kOutside.end() && !outcome.unrecorded &&
         outcome.state != State::failed && outcome.state != State::pending;
}

}  // namespace

void Reconciler::finish(FolderResults results, Time now) {
  scheduler_.finish_folder_batch();
  for (FolderTask& task : results.left) scheduler_.add_next(std::move(task));
  for (const auto& [task, listing] : results.folders) {
    if (!listing) continue;
    // Rules that changed meanwhile have started a crawl of their own.
    if (results.context.scope != scope_ && scope_->coverage(task.path) != listing->place->coverage) continue;
    if (listing->failure) {
      learn_failure(task, *listing, now);
    } else {
      learn(task, *listing, results.context.files_learned, now);
    }
    if (task.is_new_package && task.waited < 30s) {
      const Clock::duration delay = std::max<Clock::duration>(2s, 3 * task.waited);
      scheduler_.crawl({.path = task.path, .waited = task.waited + delay, .is_new_package = true}, now + delay, now);
    }
  }
  scheduler_.set_source_folders(inventory_.source_folders(), now);
  note_end_of_scan(now);
}

void Reconciler::learn(const FolderTask& task, const Listing& listing, std::uint64_t files_learned, Time now) {
  const Place& place = *listing.place;
  // It may have waited since before a folder above it became an environment.
  if (task.parent && !place.environment && inventory_.environment_of(parent_of(place.folder)) != nullptr) {
    return scheduler_.add_next({task.path, nullptr, task.after, task.is_urgent, task.is_part_of_scan});
  }
  const bool was_environment = inventory_.environments().contains(place.folder);
  const auto torch_before = inventory_.torches().find(place.folder);
  const bool is_new_torch =
      listing.torch && (torch_before == inventory_.torches().end() || torch_before->second.build != listing.torch);
  inventory_.forget_role_of(place.folder, place.is_environment_top());
  if (place.is_environment_top()) inventory_.put(KnownEnvironment{place.environment.value()}, false);
  if (listing.torch) {
    const KnownTorch torch{place.folder, place.audience, *listing.torch, place.public_part().size()};
    if (inventory_.put(torch) && is_new_torch && !is_scratch(torch.path)) report_gpu_fit(torch, now);
  }
  if (!listing.sources.empty()) {
    const KnownEnvironment* environment = inventory_.environment_of(place.folder);
    if (!inventory_.put(KnownSite{place.folder, place.audience, listing.sources,
                                  environment != nullptr ? environment->creator : Sid()}))
      note_crowding(place.audience);
  }
  for (const std::string& link : listing.excluded_links) {
    if (found_links_.add(link, place.coverage.audience)) scheduler_.invalidate_places();
  }
  if (task.is_for_marker && was_environment == place.is_environment_top()) return;

  const auto follow_up = [&](std::string path, SharedPlace parent, std::string after) {
    scheduler_.add_next({std::move(path), std::move(parent), std::move(after), task.is_urgent, task.is_part_of_scan});
  };
  if (!listing.last_name.empty()) follow_up(task.path, task.parent, listing.last_name);

  ListedNames page{.names = {}, .after = task.after, .last = listing.last_name, .files_learned = files_learned};
  const bool knows_anything = inventory_.knows_anything_in(place.folder);
  for (const Entry& entry : listing.entries) {
    if (entry.kind == EntryKind::file && !place.has_libraries_to_open()) continue;
    if (knows_anything) page.names.insert(folded(entry.name));
    std::string path = join_path(place.folder, entry.name);
    if (entry.kind == EntryKind::misnamed) {
      note_unlisted({path, place.audience, misnamed_error(path).what()}, place, now);
    } else if (entry.kind == EntryKind::folder) {
      if (!scope_->is_scan_root(path)) follow_up(std::move(path), listing.place, "");
    } else if (!is_settled(inventory_.file(path), entry) && !recall_as_plain(path, entry, place)) {
      scheduler_.add_listed({std::move(path), listing.place, now, now});
    }
  }
  if (!knows_anything) return;
  // A root may lie below a folder that is otherwise passed over, and has a crawl of its own.
  for (const std::string& root : scope_->scan_roots()) {
    const std::string_view below = relative_to(place.folder, root).value_or("");
    if (!below.empty()) page.names.insert(folded(below.substr(0, below.find('\\'))));
  }
  inventory_.keep_only(place.folder, page);
}

bool Reconciler::recall_as_plain(const std::string& path, const Entry& entry, const Place& place) {
  if (remembered_plain_.empty()) return false;
  const EntryDigest digest = digest_of_entry(path, entry.stamp);
  if (!std::ranges::binary_search(remembered_plain_, digest)) return false;
  KnownFile file{path, place.coverage.scan_root, place.audience, without_gpu_code()};
  file.outcome.file.stamp = entry.stamp;
  file.digest = digest;
  if (place.covers_libraries()) inventory_.put(std::move(file));
  return true;
}

void Reconciler::learn_failure(const FolderTask& task, const Listing& listing, Time now) {
  const Place& place = *listing.place;
  const Outcome& failure = listing.failure.value();
  if (failure.reason == Reason::busy) {
    const Clock::duration delay = std::clamp<Clock::duration>(task.waited / 4, 40ms, 15s);
    // The scan goes on until the folder is either listed or reported.
    const bool is_brief = task.waited < 5s;
    scheduler_.crawl({.path = task.path,
                      .is_urgent = task.is_urgent,
                      .is_part_of_scan = task.is_part_of_scan && is_brief,
                      .waited = task.waited + delay},
                     now + delay, now);
    if (is_brief) return;
  }
  const UnlistedFolder* known = inventory_.unlisted_folder(task.path);
  if (known != nullptr && known->cause == failure.explanation) return;
  // What was known of its contents may be out of date.
  if (failure.reason == Reason::missing || failure.reason == Reason::denied) inventory_.forget(task.path);
  const bool is_configured_root = place.coverage.in_configured_root && scope_->is_scan_root(task.path);
  if (listing.leaves_gap() || is_configured_root)
    note_unlisted({task.path, place.audience, failure.explanation}, place, now);
}

void Reconciler::note_unlisted(UnlistedFolder folder, const Place& place, Time now) {
  if (inventory_.unlisted_folder(folder.path) == nullptr && !is_scratch(folder.path)) {
    const EventId id = depth_of(folder.path) > kMaxFolderDepth ? EventId::limit_reached : EventId::root_unavailable;
    reporter_.add({id, place.coverage.scan_root, folder.audience, folder.path, folder.cause, 0, std::nullopt,
                   place.public_part()},
                  now);
  }
  const Audience audience = folder.audience;
  if (!inventory_.put(std::move(folder))) note_crowding(audience);
}

}  // namespace nvpe
