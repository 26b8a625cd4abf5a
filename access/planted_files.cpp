#include "access/planted_files.h"

#include <algorithm>

#include "access/authorship.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"

namespace nvpe {
namespace {

Sid owner_if_visible(DiskProvider& disks, const std::string& path) {
  try {
    return examine_entry(disks, path).security.owner;
  } catch (const IoError& error) {
    if (error.fault() == Fault::busy) throw;
    return {};
  }
}

// Probing misses a python*._pth that has no python.exe beside it, which the scan finds by a listing.
std::vector<EnvironmentSign> signs_in(Disk& disk, const std::string& folder, bool is_environment) {
  std::vector<EnvironmentSign> signs = environment_signs(folder, probing(disk, folder));
  if (!signs.empty() || !is_environment) return signs;
  constexpr std::size_t kMostMarkers = 64;
  std::vector<Entry> markers;
  try {
    disk.list(folder, [&](const Entry& entry) {
      if (markers.size() < kMostMarkers && is_part_of_a_sign(entry.name)) markers.push_back(entry);
    });
  } catch (const IoError& error) {
    if (error.fault() != Fault::denied) throw;
  }
  return environment_signs(folder, searching(markers));
}

// On a shared volume, anybody can put pyvenv.cfg into another user's folder.
std::optional<Objection> objection_to_markers(DiskProvider& disks, const Candidate& candidate) {
  const std::optional<Environment>& environment = candidate.environment;
  const std::string folder(parent_of(candidate.path));
  if (candidate.coverage.in_configured_root || candidate.coverage.profile || !environment ||
      environment->kind == EnvironmentKind::folder || is_package_location(folder))
    return std::nullopt;
  const Sid file_owner = owner_if_visible(disks, candidate.path);
  if (file_owner == Sid()) return std::nullopt;  // there are no ACLs, as on Linux
  const Sid folder_owner = owner_if_visible(disks, folder);

  const auto names = disks.open_as(Principal::system());
  std::optional<Blocker> planted;
  for (std::string top = environment->path; !top.empty(); top = std::string(parent_of(top))) {
    const auto is_trusted = [&](const std::string& name) {
      const Sid owner = owner_if_visible(disks, join_path(top, name));
      if (owner.is_admin() || owner == file_owner || (owner == folder_owner && owner.is_account())) return true;
      if (!planted) planted = Blocker{join_path(top, name), owner};
      return false;
    };
    for (const EnvironmentSign& sign : signs_in(*names, top, top == environment->path)) {
      if (std::ranges::all_of(sign.markers, is_trusted)) return std::nullopt;
    }
  }
  return Objection{
      Reason::planted,
      tr("only a file that another user added makes its folder an environment. Its owner can patch it with "
         "nvpectl patch"),
      planted};
}

// An installer gives a library the same name and the same package folder in its cache as in an environment.
bool is_same_package_file(std::string_view a, std::string_view b) {
  return equal_folded(name_of(a), name_of(b)) && equal_folded(name_of(parent_of(a)), name_of(parent_of(b)));
}

// Under a root with act_as, the service has rights that the users who can add files there may lack.
std::optional<Objection> objection_to_links(DiskProvider& disks, const Candidate& candidate, const FileInfo& file) {
  const Principal& principal = candidate.coverage.principal;
  if (file.links <= 1 || candidate.coverage.is_automatic || principal == Principal::users()) return std::nullopt;
  const auto folder = disks.pin(std::string(parent_of(candidate.path)));
  Authorship authorship(disks, candidate.path, candidate.scope.machine());
  const auto is_harmless = [&](const Sid& sid) { return sid == principal.sid || authorship.counts_from_any_of({sid}); };
  if (std::ranges::all_of(outsiders_who_can(Threat::add_files, folder->security()), is_harmless)) return std::nullopt;

  const Sid& folder_owner = folder->security().owner;
  const bool is_installers_folder = folder_owner.is_admin() || folder_owner == principal.sid;
  const auto is_accounted_for = [&](const std::string& name) {
    const std::optional<Coverage> coverage = candidate.scope.coverage(name);
    return (coverage && coverage->principal == principal) ||
           (is_installers_folder && is_same_package_file(name, candidate.path));
  };
  if (std::ranges::all_of(folder->names_of(candidate.path, file.id), is_accounted_for)) return std::nullopt;
  return Objection{Reason::planted,
                   tr("it is a hard link to a file outside its root, and a user who cannot edit that file could have "
                      "created it")};
}

}  // namespace

std::optional<Objection> objection_to_planted_files(DiskProvider& disks, const Candidate& candidate,
                                                    const FileInfo& file) {
  if (auto objection = objection_to_markers(disks, candidate)) return objection;
  return objection_to_links(disks, candidate, file);
}

}  // namespace nvpe
