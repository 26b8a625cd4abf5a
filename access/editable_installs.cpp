#include "access/editable_installs.h"

#include <algorithm>

#include "access/authorship.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/editable.h"
#include "core/env/names.h"

namespace nvpe {
namespace {

constexpr std::size_t kLongestPath = 1024;

class SourceFinder {
 public:
  SourceFinder(const Scope& scope, DiskProvider& disks, const Place& site)
      : scope_(scope), disks_(disks), site_(site) {}

  std::optional<SourceFolder> judge(const std::string& marker, std::string path) {
    if (is_within(path, site_.environment.value().path)) return std::nullopt;
    if (!is_valid_utf8(path) || path.size() > kLongestPath)
      return SourceFolder{marker, "that file has a path that is too long or is not UTF-8", site_.audience};
    if (scope_.volume_of(path) == nullptr)
      return SourceFolder{path, "it is not on a fixed local volume", site_.audience};
    if (scope_.exclusion_of(path) != nullptr) return std::nullopt;
    if (const auto rule = scope_.rule_against(path)) return SourceFolder{path, *rule, site_.audience};
    // From here on, the answer shows that the folder exists, which may be private.
    const Audience audience = is_in_same_profile(path) ? site_.audience : Audience::admins();
    try {
      const std::optional<std::string> folder = folder_for(path);
      const std::optional<Coverage> coverage = folder ? scope_.coverage(*folder) : std::nullopt;
      if (!coverage || coverage->in_configured_root) return std::nullopt;
      return SourceFolder{*folder, refusal_of(marker, *folder, *coverage), audience};
    } catch (const IoError& error) {
      return SourceFolder{std::move(path), error.what(), audience};
    }
  }

 private:
  bool is_in_same_profile(const std::string& path) const {
    return site_.coverage.profile && is_within(path, site_.coverage.profile->path);
  }

  // setuptools lists a top-level extension module without its suffix, which is like ".cp311-win_amd64.pyd".
  std::optional<std::string> folder_for(const std::string& path) {
    const auto names = disks_.open_as(Principal::system());
    std::string folder = path;
    std::optional<EntryKind> kind = names->probe(folder);
    if (kind == EntryKind::file && is_library_name(path)) return std::string(parent_of(path));
    if (!kind) {
      folder = parent_of(path);
      if (folder.empty() || names->probe(folder) != EntryKind::folder) return std::nullopt;
      const std::string stem = folded(name_of(path)) + '.';
      names->list(folder, [&](const Entry& entry) {
        if (is_library_name(entry.name) && folded(entry.name).starts_with(stem)) kind = EntryKind::folder;
      });
    }
    if (kind == EntryKind::link)
      throw IoError(Fault::link, "open", path, "the path has a link, and nvpe follows no links");
    if (kind != EntryKind::folder) return std::nullopt;
    return std::ranges::any_of(components_of(folder), looks_like_short_name) ? names->long_path(folder) : folder;
  }

  std::string refusal_of(const std::string& marker, const std::string& folder, const Coverage& coverage) {
    if (parent_of(folder).empty()) return "it is a whole volume";
    if (scope_.mode_at(marker) == Mode::audit && scope_.mode_at(folder) != Mode::audit)
      return "its environment is in audit mode";
    if (is_in_same_profile(folder)) return "";

    const auto site = disks_.pin(site_.folder);
    const EntryFacts file = site->examine(marker);
    const Security target = disks_.pin(folder)->security();
    const Sid& owner = coverage.profile ? coverage.profile->sid : target.owner;
    if (!is_same_owner(file.security.owner, owner)) return formatted("it does not belong to the owner of {}", marker);
    std::vector<Sid> authors = outsiders_who_can(Threat::change_file, file.security);
    if (file.links > 1) add_all(authors, outsiders_who_can(Threat::add_files, site->security()));
    const std::vector<Sid> editors = outsiders_who_can(Threat::rename, target);
    const auto could_edit = [&](const Sid& sid) { return sid == owner || std::ranges::count(editors, sid) > 0; };
    return std::ranges::all_of(authors, could_edit) ? "" : formatted("other users can change {}", marker);
  }

  const Scope& scope_;
  DiskProvider& disks_;
  const Place& site_;
};

bool has_opted_out(const Scope& scope, DiskProvider& disks, Disk& disk, const Place& site, const std::string& marker) {
  Authorship authorship(disks, marker, scope.machine());
  const std::string& top = site.coverage.profile ? site.coverage.scan_root : site.environment.value().path;
  return std::ranges::any_of(opt_outs_above(disk, marker, top),
                             [&](const std::string& opt_out) { return authorship.counts(opt_out); });
}

}  // namespace

std::vector<SourceFolder> source_folders_of(const Scope& scope, DiskProvider& disks, Disk& disk, const Place& site,
                                            std::span<const std::string> markers) {
  std::vector<SourceFolder> found;
  const SourceFolder too_many{site.folder, "it has too many .pth files or source folders", site.audience};
  if (markers.size() > kMaxEditableMarkers) return {too_many};
  SourceFinder finder(scope, disks, site);
  std::size_t paths_left = kMaxSourceFolders;
  for (const std::string& name : markers) {
    const std::string marker = join_path(site.folder, name);
    for (std::string& path : editable_folders(marker, peek_text(disk, marker))) {
      if (paths_left-- == 0) {
        found.push_back(too_many);
        return found;
      }
      const std::optional<SourceFolder> folder = finder.judge(marker, std::move(path));
      if (folder && !has_opted_out(scope, disks, disk, site, marker)) add_once(found, *folder);
    }
  }
  return found;
}

}  // namespace nvpe
