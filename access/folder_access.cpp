#include "access/folder_access.h"

#include <algorithm>
#include <utility>

#include "access/owner_check.h"
#include "core/base/links.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "core/env/editable.h"
#include "core/env/names.h"

namespace nvpe {
namespace {

constexpr std::size_t kMaxPlacesKept = 4096;
constexpr std::size_t kMaxMarkersKept = 64;

// What a folder inherits from its parent, before it is read.
Place place_below(const Place* parent, const std::string& folder, const Coverage& coverage) {
  Place place{folder, coverage, coverage.principal, coverage.audience, std::nullopt};
  if (parent == nullptr) return place;
  place.audience = parent->audience.narrowed_to(coverage.audience);
  place.environment = parent->environment;
  if (parent->audience != Audience::everyone()) place.private_top = parent->public_part();
  // An owner can do all that Users can, and is likely to be needed again.
  if (parent->coverage.principal == Principal::users() && coverage.principal == Principal::users() &&
      parent->lister.kind == Principal::Kind::account) {
    place.lister = parent->lister;
  }
  return place;
}

// In a folder that is merely an admin's, SYSTEM reads names and no content.
bool may_read_labels(const Place& place) {
  return place.lister != Principal::system() || place.coverage.principal == Principal::system();
}

// The profile name of the only user who may see the folder.
std::string owner_of(const Place& place, const Scope& scope) {
  if (place.coverage.profile) return std::string(name_of(place.coverage.profile->path));
  const auto profile = std::ranges::find(scope.machine().profiles, place.audience.sid, &Profile::sid);
  return profile == scope.machine().profiles.end() ? "" : std::string(name_of(profile->path));
}

// Throws unless the path exists, is of that kind and is not a link.
void require_kind(std::optional<EntryKind> found, EntryKind wanted, const std::string& path) {
  if (!found) throw IoError(Fault::missing, "open", path, "it does not exist");
  if (found == EntryKind::link)
    throw IoError(Fault::link, "open", path, "the path has a link, and nvpe follows no links");
  if (found != wanted) throw IoError(Fault::missing, "open", path, "it is not a folder");
}

bool is_torch_folder(std::string_view folder) {
  return equal_folded(name_of(folder), "torch") && equal_folded(name_of(parent_of(folder)), "site-packages");
}

std::string denial_advice(const Place& place, const std::string& path, const std::string& acting) {
  return formatted(
      ". nvpe opens it as {}. EFS or Controlled Folder Access can also cause this. An admin can set act_as on a root, "
      "or anybody with write access can run: nvpectl patch {}",
      acting, as_argument(place.environment ? place.environment->path : path));
}

}  // namespace

bool Listing::leaves_gap() const {
  if (!failure || failure->reason == Reason::missing) return false;
  return failure->reason != Reason::denied || !is_closed_by_windows(place->folder);
}

SharedPlace FolderAccess::locate(const Scope& scope, const std::string& folder) {
  const PathKey key = folder;
  if (const auto known = places_.find(key); known != places_.end()) return known->second;
  const std::optional<Coverage> coverage = scope.coverage(folder);
  if (!coverage || depth_of(folder) > kMaxFolderDepth) return nullptr;

  const SharedPlace parent = parent_place(scope, folder);
  Place place = place_below(parent.get(), folder, *coverage);
  try {
    enter(place, [&](Disk& disk) {
      require_kind(parent ? disk.kind_of(folder) : disk.probe(folder), EntryKind::folder, folder);
      disk.check_listable(folder);
      note_environment(scope, place, disk, probing(disk, folder));
    });
  } catch (const IoError& error) {
    if (error.fault() == Fault::link)
      throw IoError(Fault::missing, "open", folder, "the path has a link, and nvpe follows no links");
    if (error.fault() != Fault::denied) throw;  // one may pass through a folder without seeing into it
  }
  if (places_weight_ >= kMaxPlacesKept) forget_places();
  places_weight_ += weight_of(folder);
  return places_[key] = std::make_shared<Place>(std::move(place));
}

std::optional<Listing> FolderAccess::list(const Scope& scope, const std::string& folder, SharedPlace parent,
                                          const std::string& after) {
  const std::optional<Coverage> coverage = scope.coverage(folder);
  if (!coverage) return std::nullopt;
  const auto place = std::make_shared<Place>(place_below(parent.get(), folder, *coverage));
  Listing listing{place};
  try {
    if (depth_of(folder) > kMaxFolderDepth) {
      throw IoError(Fault::other, "list", folder, formatted("it is more than {} folders deep", kMaxFolderDepth));
    }
    // A folder that comes from its parent's listing is known not to be a link.
    const bool is_from_listing = parent != nullptr;
    if (!is_from_listing) {
      parent = parent_place(scope, folder);
      *place = place_below(parent.get(), folder, *coverage);
    }
    enter(*place, [&](Disk& disk) {
      if (!is_from_listing) require_kind(parent ? disk.kind_of(folder) : disk.probe(folder), EntryKind::folder, folder);
      read_page(scope, disk, after, *place, listing);
    });
  } catch (const IoError& error) {
    listing.failure = outcome_of(error);
    if (error.fault() == Fault::link) explain_link(scope, listing);
  } catch (const std::exception& error) {
    listing.failure = outcome_of_unexpected(error);
  }
  // Without its parent's place, it is unknown who may see the failure.
  if (listing.failure && !parent && !scope.is_scan_root(folder)) {
    place->audience = Audience::admins();
    place->private_top = coverage->scan_root;
  }
  return listing;
}

// A link is ignored, unless it is a whole profile whose target is not covered.
void FolderAccess::explain_link(const Scope& scope, Listing& listing) {
  const Place& place = *listing.place;
  Outcome& failure = listing.failure.value();
  failure.reason = Reason::missing;
  if (!place.coverage.profile || !equal_folded(place.coverage.profile->path, place.folder)) return;
  std::optional<std::string> target;
  try {
    target = followed_within(disk_as(Principal::system()), scope.machine().volumes, place.folder);
  } catch (const IoError&) {
    target.reset();
  }
  if (target && scope.coverage(*target)) return;
  failure = outcome_of(IoError(Fault::other, "cover the profile", place.folder,
                               "it is redirected, for example to an FSLogix container. An admin can exclude it"));
}

FileVisit FolderAccess::visit(const Place& place, const std::string& path, const std::function<Outcome(Disk&)>& work) {
  const Principal& usual = place.coverage.principal;
  FileVisit visit{{}, place.audience};
  std::string acting = usual.name() + " here";
  try {
    visit.outcome = work(disk_as(usual));
    if (visit.outcome.reason == Reason::denied && place.coverage.is_automatic) {
      const bool is_private = visit.outcome.fatbin_bytes == 0;  // it could not even be read
      const std::variant<Permit, OwnerRefusal> verdict = check_owner(disks_, place.coverage, path);
      if (const OwnerRefusal* refusal = std::get_if<OwnerRefusal>(&verdict)) {
        acting += formatted(", not as its owner, because {}", refusal->cause);
        visit.outcome.blocker = refusal->blocker;
      } else if (const auto& permit = std::get<Permit>(verdict);
                 permit.principal() != usual || permit.needs_owner_rights()) {
        if (is_private) visit.audience = place.audience.narrowed_to(Audience::of(permit.principal()));
        acting = permit.principal().name() + ", its owner, without that user's groups";
        visit.outcome = work(*permit.open_disk());
      }
    }
  } catch (const IoError& error) {
    // The error may name another of the file's paths, which may be private.
    const bool has_moved = error.fault() == Fault::busy || error.fault() == Fault::missing;
    if (visit.outcome.reason != Reason::denied) {
      visit.outcome = outcome_of(error);
    } else if (has_moved) {
      visit.outcome = outcome_of(IoError(Fault::busy, "check", path, "it has changed"));
    } else {
      acting += ", because its owner could not be checked";
    }
  } catch (const std::exception& error) {
    visit.outcome = outcome_of_unexpected(error);
  }
  if (visit.outcome.reason == Reason::denied) visit.outcome.explanation += denial_advice(place, path, acting);
  return visit;
}

// As SYSTEM, because the owner of the path is not known yet. Only the name is read.
std::string FolderAccess::long_path(const std::string& alias) {
  try {
    Disk& disk = disk_as(Principal::system());
    const std::optional<EntryKind> kind = disk.probe(alias);
    return kind && kind != EntryKind::link ? disk.long_path(alias) : "";
  } catch (const IoError&) {
    return {};
  }
}

Disk& FolderAccess::disk_as(const Principal& principal) {
  if (acting_as_ != principal) disk_.reset();
  if (!disk_) disk_ = disks_.open_as(principal);
  acting_as_ = principal;
  return *disk_;
}

SharedPlace FolderAccess::parent_place(const Scope& scope, const std::string& folder) {
  return scope.is_scan_root(folder) ? nullptr : locate(scope, std::string(parent_of(folder)));
}

void FolderAccess::enter(Place& place, const std::function<void(Disk&)>& read) {
  try {
    return disks_.run_as(place.lister, [&] { read(disk_as(place.lister)); });
  } catch (const IoError& error) {
    if (error.fault() != Fault::denied) throw;
    // Only admins may see its contents, unless it has an owner who can list it.
    const Audience above = std::exchange(place.audience, Audience::admins());
    const bool is_searched_bin = place.coverage.is_restoring && is_in_recycle_bin(place.folder);
    if (!place.coverage.is_automatic || (is_closed_by_windows(place.folder) && !is_searched_bin)) throw;
    const auto folder = disks_.pin(place.folder);
    const std::optional<Principal> owner = principal_of_owner(folder->security().owner);
    if (!owner) throw;
    place.audience = above.narrowed_to(Audience::of(*owner));
    const Principal lister = needs_owner_rights(folder->security(), kRightsToList) ? Principal::system() : *owner;
    if (lister == place.lister) throw;
    place.lister = lister;
    read(*folder->open_as(lister));
  }
}

void FolderAccess::note_environment(const Scope& scope, Place& place, Disk& disk, const FindEntry& find) const {
  const std::vector<EnvironmentSign> signs = environment_signs(place.folder, find);
  const bool is_source = !place.environment && source_folders_ && source_folders_->contains(place.folder);
  if (signs.empty() && !is_source) return;
  const EnvironmentKind kind = signs.empty() ? EnvironmentKind::folder : signs.front().kind;
  place.environment = {{place.folder, may_read_labels(place) ? exact_kind(disk, place.folder, kind) : kind},
                       place.audience,
                       owner_of(place, scope)};
}

void FolderAccess::note_creator(Place& place) {
  if (!place.is_environment_top() || place.coverage.profile) return;
  try {
    place.environment.value().creator = disks_.pin(place.folder)->security().owner;
  } catch (const IoError&) {
    place.environment.value().creator = Sid::everyone();  // all who hide count as one user
  }
}

void FolderAccess::read_page(const Scope& scope, Disk& disk, const std::string& after, Place& place, Listing& listing) {
  using Keyed = std::pair<std::string, Entry>;
  std::vector<Keyed> page;
  std::vector<Entry> markers;
  std::vector<std::string> editables;
  const bool is_site =
      place.environment && equal_folded(name_of(place.folder), "site-packages") && may_read_labels(place);
  const std::size_t page_size = std::max<std::size_t>(1, entries_per_page_ / weight_of(place.folder));
  const bool notes_links = std::ranges::any_of(scope.exclusions(), has_wildcard, &Exclusion::pattern);
  const auto keep_first_page = [&] {
    std::ranges::sort(page, {}, &Keyed::first);
    if (page.size() <= page_size) return;
    page.resize(page_size);
    listing.last_name = page.back().first;
  };
  disk.list(place.folder, [&](const Entry& entry) {
    if (markers.size() < kMaxMarkersKept && is_part_of_a_sign(entry.name)) markers.push_back(entry);
    if (is_site && entry.kind == EntryKind::file && editables.size() <= kMaxEditableMarkers &&
        is_editable_marker(entry.name))
      editables.push_back(entry.name);
    if (entry.kind == EntryKind::link && notes_links && listing.excluded_links.size() < page_size) {
      if (std::string link = join_path(place.folder, entry.name); scope.exclusion_of(link) != nullptr)
        listing.excluded_links.push_back(std::move(link));
    }
    if (entry.kind == EntryKind::link || (entry.kind == EntryKind::file && !is_library_name(entry.name))) return;
    std::string key = folded(entry.name);
    if (key <= after || (!listing.last_name.empty() && key > listing.last_name)) return;
    page.emplace_back(std::move(key), entry);
    if (page.size() == 2 * page_size) keep_first_page();
  });
  keep_first_page();

  note_environment(scope, place, disk, searching(markers));
  note_creator(place);
  if (is_site) listing.sources = source_folders_of(scope, disks_, disk, place, editables);
  if (is_torch_folder(place.folder) && may_read_labels(place)) {
    listing.torch = parse_torch_version(peek_text(disk, join_path(place.folder, "version.py"), 4096));
  }
  for (auto& [key, entry] : page) {
    if (scope.admits(place.coverage, place.folder, entry.name)) listing.entries.push_back(std::move(entry));
  }
}

}  // namespace nvpe
