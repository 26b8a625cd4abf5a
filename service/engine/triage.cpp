#include "service/engine/triage.h"

#include <algorithm>

#include "core/env/editable.h"
#include "core/env/names.h"

namespace nvpe {
namespace {

using namespace std::chrono_literals;

// Waits a moment, so that an installer's burst of events causes one check.
constexpr auto kSettleTime = 10ms;
// Longer, since one listing then serves for all the folders that are made below meanwhile.
constexpr auto kFolderSettleTime = 300ms;

bool may_be_alias(const Change& change) {
  return change.may_have_short_names && contains(change.path, "~") &&
         std::ranges::any_of(components_of(change.path), looks_like_short_name);
}

}  // namespace

void Triage::on_change(const Change& change, const Scope& scope, Time now) {
  const std::string& path = change.path;
  const std::string_view name = name_of(path);
  const bool is_editable = is_editable_marker(name) && equal_folded(name_of(parent_of(path)), "site-packages");
  if (!change.is_folder && !is_library_name(name) && !is_marker_name(name) && !is_editable) return;
  if (const std::size_t odd = path.find(kReplacementCharacter); odd != std::string::npos) {
    // The name may not be Unicode, which only a listing can tell.
    scheduler_.crawl({path.substr(0, std::max<std::size_t>(path.rfind('\\', odd), 3))}, now + 2s, now);
  }
  if (may_be_alias(change)) return scheduler_.spell_out(change, now);
  if (!change.is_removal && scope.exclusion_of(path) != nullptr) on_excluded_change(change, now);

  const bool is_in_environment = inventory_.environment_of(path) != nullptr;
  if (changes_what_its_folder_is(path, change.is_folder, is_in_environment)) {
    scheduler_.invalidate_places();
    scheduler_.crawl(
        {.path = std::string(parent_of(path)), .is_urgent = true, .is_for_marker = !equal_folded(name, kOptOutName)},
        now + kSettleTime, now);
  }
  if (is_editable) {
    scheduler_.crawl({.path = std::string(parent_of(path)), .is_urgent = true, .is_for_marker = true},
                     now + kSettleTime, now);
  }
  if (change.is_folder) {
    on_folder_change(change, scope, is_in_environment, now);
  } else if (is_library_name(name)) {
    on_library_change(change, now);
  }
}

// It may be a link to something that is covered, or a hard link to a file that is patched.
void Triage::on_excluded_change(const Change& change, Time now) {
  constexpr std::size_t kMostNames = 1000;
  if (change.is_folder) {
    scheduler_.crawl({.path = std::string(parent_of(change.path)), .is_urgent = true, .is_for_marker = true},
                     now + kSettleTime, now);
  } else if (relinked_names_.size() < kMostNames) {
    relinked_names_.insert(name_of(change.path));
    relinked_due_ = std::min(relinked_due_, now + 1s);
  }
}

void Triage::recheck_relinked(Time now) {
  if (now < relinked_due_) return;
  for (const auto& [key, file] : inventory_.files()) {
    if (file.outcome.state == State::patched && relinked_names_.contains(name_of(file.path)))
      scheduler_.recheck(file.path, now);
  }
  relinked_names_.clear();
  relinked_due_ = Time::max();
}

void Triage::on_library_change(const Change& change, Time now) {
  const KnownFile* known = inventory_.file(change.path);
  if (change.is_removal && known == nullptr) return;
  // A writer that fills a file for minutes causes constant notifications, and the retries are frequent enough.
  const bool is_being_written = known != nullptr && known->outcome.reason == Reason::being_written;
  if (is_being_written && scheduler_.note_change(change.path, now)) return;
  LibraryTask task{.path = change.path, .first_try = now, .last_change = now};
  if (change.is_write && known != nullptr && known->edited_at > now - 1s)
    task.skip_if_stamp_is = known->outcome.file.stamp;
  scheduler_.check(std::move(task), now + kSettleTime, now);
}

// A folder that was moved in is announced alone, with nothing that it holds, so each new one must be listed.
void Triage::on_folder_change(const Change& change, const Scope& scope, bool is_in_environment, Time now) {
  const bool matters = inventory_.knows_anything_in(change.path);
  if (change.is_removal && !matters && !scope.is_scan_root(change.path) && !scope.leads_to_scan_root(change.path))
    return;
  if (matters) scheduler_.invalidate_places();
  const bool is_urgent = is_in_environment || matters;
  const bool is_new_package =
      scope.machine().misses_changes_in_new_packages && equal_folded(name_of(parent_of(change.path)), "site-packages");
  scheduler_.crawl_with_roots({.path = change.path, .is_urgent = is_urgent, .is_new_package = is_new_package},
                              now + (is_urgent ? kSettleTime : kFolderSettleTime), now);
}

}  // namespace nvpe
