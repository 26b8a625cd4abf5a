#include "access/owner_check.h"

#include <algorithm>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/environment.h"
#include "core/env/names.h"

namespace nvpe {
namespace {

// A folder on the way from the volume to a file.
struct Step {
  std::string path;
  Security security;
  bool is_top = false;              // of a configured root, or of an environment whose markers are its owner's
  std::vector<Security> markers{};  // of that environment
  std::size_t folders_in_sign = 0;  // how many names, from this one up, make it an environment
};

struct Way {
  std::vector<Step> steps;
  std::unique_ptr<PinnedFolder> last;
};

// Anybody can drop pyvenv.cfg into somebody else's folder, or a hard link under that name.
bool take_sign(Step& step, PinnedFolder& folder, const EnvironmentSign& sign) {
  std::vector<Security> markers;
  for (const std::string& name : sign.markers) {
    EntryFacts marker = folder.examine(join_path(step.path, name));
    if (marker.links != 1 || !is_same_owner(marker.security.owner, step.security.owner)) return false;
    markers.push_back(std::move(marker.security));
  }
  step.markers = std::move(markers);
  step.folders_in_sign = sign.folder_names;
  return true;
}

// Each folder is opened through the one above it, so nobody can swap a part of the way while it is read.
Way walk_to(DiskProvider& disks, const std::string& folder, const Coverage& coverage) {
  Way way;
  for (const std::string_view path : steps_to(folder)) {
    way.last = (way.last ? *way.last : disks).pin(std::string(path));
    Step& step = way.steps.emplace_back(Step{std::string(path), way.last->security()});
    step.is_top = coverage.in_configured_root && equal_folded(path, coverage.scan_root);
    if (step.is_top) continue;
    const auto names = way.last->open_as(Principal::system());
    for (const EnvironmentSign& sign : environment_signs(step.path, probing(*names, step.path))) {
      step.is_top = step.is_top || take_sign(step, *way.last, sign);
    }
  }
  return way;
}

// Whether another user could have renamed or moved it here.
bool could_be_planted(const Security& entry, const Security& parent, const Sid& trusted) {
  return outsider_who_can(Threat::rename, entry, trusted) || outsider_who_can(Threat::replace_entries, parent, trusted);
}

// An outsider who can rename a marker or a folder into place can stage an environment around a folder that is closed
// to them. If they can rename the file's own folder too, they could replace the file anyway.
bool could_be_staged(const std::vector<Step>& steps, std::size_t top, const Sid& trusted) {
  const auto is_loose = [&](std::size_t i) {
    return i > 0 && could_be_planted(steps[i].security, steps[i - 1].security, trusted);
  };
  bool has_loose_part = std::ranges::any_of(steps[top].markers, [&](const Security& marker) {
    return could_be_planted(marker, steps[top].security, trusted);
  });
  for (std::size_t i = top + 1 - std::min(top, steps[top].folders_in_sign); i < steps.size(); ++i) {
    has_loose_part = has_loose_part || is_loose(i);
  }
  // A file of the owner's can be moved in as a marker, and then shows no trace of that. The library's path cannot be
  // faked.
  const bool takes_markers =
      !steps[top].markers.empty() && (outsider_who_can(Threat::add_files, steps[top].security, trusted) ||
                                      outsider_who_can(Threat::add_folders, steps[top].security, trusted));
  has_loose_part = has_loose_part || (takes_markers && !is_package_location(steps.back().path));
  return has_loose_part && !is_loose(steps.size() - 1);
}

// As INTERACTIVE in C:\Users\Public. The admin's folder chooses it, and the file's ACL can only refuse.
std::optional<Principal> group_that_shares(const Security& top, const Security& file) {
  for (const Sid& group : outsiders_who_can(Threat::add_files, top)) {
    if (is_granted(file, service_token_for(Principal::account(group)), kRightsToEdit)) return Principal::account(group);
  }
  return std::nullopt;
}

// The environment's owner. In an admin's environment, a folder that a user has added is that user's.
std::variant<Principal, OwnerRefusal> principal_by(const Way& way, const Security& file) {
  OwnerRefusal refusal{tr("the files that make its folder an environment do not belong to that environment's owner")};
  std::optional<Principal> group;
  const Sid& folder_owner = way.steps.back().security.owner;
  for (std::size_t top = way.steps.size(); top-- > 0;) {
    if (!way.steps[top].is_top) continue;
    const Sid& top_owner = way.steps[top].security.owner;
    const Sid& owner = top_owner.is_admin() && folder_owner.is_account() ? folder_owner : top_owner;
    const std::optional<Principal> principal = principal_of_owner(owner);
    if (!principal) continue;
    // Python leaves such an ACL on a package that it unpacks. It does not mean that the folder is private.
    const bool is_closed_by_python = file.owner == owner && needs_owner_rights(file, kRightsToEdit);
    if (!is_closed_by_python && could_be_staged(way.steps, top, owner)) {
      refusal = {tr("another user could have made its folder part of that environment")};
    } else if (*principal == Principal::system() && outsider_who_can(Threat::change_file, file, Sid::system())) {
      // It may have been made from an elevated prompt, inside that user's own installation.
      refusal = {tr("its environment belongs to an admin, but a user can change the file")};
      if (!group) group = group_that_shares(way.steps[top].security, file);
    } else {
      return *principal;
    }
  }
  if (group) return *group;
  return refusal;
}

// A hard link that somebody planted leaves the file's first name behind, outside the owner's environments.
std::optional<Blocker> name_elsewhere(DiskProvider& disks, const Coverage& coverage,
                                      const std::vector<std::string>& names, const EntryFacts& file,
                                      const Principal& principal) {
  for (const std::string& name : names) {
    const Way way = walk_to(disks, std::string(parent_of(name)), coverage);
    // A user's link to a file that only admins can change must not keep that file from being patched.
    const Sid& folder_owner = way.last->security().owner;
    if (folder_owner.is_account() && outsiders_who_can(Threat::change_file, file.security).empty()) continue;
    const std::variant<Principal, OwnerRefusal> found = principal_by(way, file.security);
    if (!std::holds_alternative<Principal>(found) || std::get<Principal>(found) != principal ||
        way.last->examine(name).id != file.id)
      return Blocker{"its hard link " + name, folder_owner != file.security.owner ? folder_owner : Sid()};
  }
  return std::nullopt;
}

class OneFileDisk final : public Disk {
 public:
  OneFileDisk(std::unique_ptr<Disk> disk, std::string path, FileId id)
      : disk_(std::move(disk)), path_(std::move(path)), id_(id) {}

  std::unique_ptr<File> open(const std::string& path, Access access) override {
    auto file = path == path_ ? disk_->open(path, access) : nullptr;
    if (!file || file->info().id != id_)
      throw IoError(Fault::busy, "open", path, tr("it is not the file that was checked"));
    return file;
  }
  void list(const std::string& folder, const std::function<void(const Entry&)>& visit) override {
    disk_->list(folder, visit);
  }
  std::optional<EntryKind> probe(const std::string& path) override { return disk_->probe(path); }
  std::optional<EntryKind> kind_of(const std::string& path) override { return disk_->kind_of(path); }
  VolumeTag tag_of_volume(const std::string& path) override { return disk_->tag_of_volume(path); }
  std::vector<std::string> programs_using(const std::string& path) override { return disk_->programs_using(path); }
  void rename_over(const std::string& from, const std::string& /*to*/) override {
    throw IoError(Fault::denied, "rename", from, tr("nvpe never renames a user's files"));
  }

 private:
  std::unique_ptr<Disk> disk_;
  std::string path_;
  FileId id_;
};

}  // namespace

Permit::Permit(Principal principal, std::unique_ptr<PinnedFolder> folder, std::string path, const EntryFacts& file)
    : principal_(std::move(principal)),
      folder_(std::move(folder)),
      path_(std::move(path)),
      id_(file.id),
      needs_owner_rights_(principal_.sid == file.security.owner &&
                          nvpe::needs_owner_rights(file.security, kRightsToEdit)) {}

std::unique_ptr<Disk> Permit::open_disk() const {
  const Principal acting = needs_owner_rights_ ? Principal::system() : principal_;
  return std::make_unique<OneFileDisk>(folder_->open_as(acting), path_, id_);
}

bool needs_owner_rights(const Security& security, std::uint32_t rights) {
  return security.owner.is_account() && is_granted_by_owner_rights(security, rights) &&
         !is_granted(security, service_token_for(Principal::account(security.owner)), rights);
}

std::optional<Principal> principal_of_owner(const Sid& owner) {
  if (owner.is_admin()) return Principal::system();
  if (owner.is_account()) return Principal::account(owner);
  return std::nullopt;
}

std::variant<Permit, OwnerRefusal> check_owner(DiskProvider& disks, const Coverage& coverage, const std::string& path) {
  Way way = walk_to(disks, std::string(parent_of(path)), coverage);
  const EntryFacts file = way.last->examine(path);
  const std::variant<Principal, OwnerRefusal> found = principal_by(way, file.security);
  // An admin has asked for every patch to be undone, so nobody gains by steering that to a file.
  if (const auto owner = coverage.is_restoring ? principal_of_owner(file.security.owner) : std::nullopt)
    return Permit(*owner, std::move(way.last), path, file);
  if (const OwnerRefusal* refusal = std::get_if<OwnerRefusal>(&found)) return *refusal;
  const auto& principal = std::get<Principal>(found);

  if (file.links > 1 && outsider_who_can(Threat::add_files, way.last->security(), principal.sid)) {
    if (auto link = name_elsewhere(disks, coverage, way.last->names_of(path, file.id), file, principal))
      return OwnerRefusal{
          tr("other users can add files to its folder, and it has a hard link outside that owner's environments"),
          std::move(link)};
  }
  return Permit(principal, std::move(way.last), path, file);
}

}  // namespace nvpe
