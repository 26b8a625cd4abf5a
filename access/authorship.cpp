#include "access/authorship.h"

#include <algorithm>

#include "core/base/path.h"

namespace nvpe {

EntryFacts examine_entry(DiskProvider& disks, const std::string& path) {
  return disks.pin(std::string(parent_of(path)))->examine(path);
}

std::vector<Sid> possible_makers(Threat threat, const Security& security) {
  return security.owner.is_admin() ? outsiders_who_can(threat, security) : std::vector{security.owner};
}

bool Authorship::counts_from_any_of(const std::vector<Sid>& outsiders) {
  if (outsiders.empty() || security() == nullptr) return true;
  return std::ranges::any_of(outsiders, [&](const Sid& outsider) { return could_edit(outsider, *security()); });
}

bool Authorship::counts(const std::string& path) {
  try {
    const auto folder = disks_.pin(std::string(parent_of(path)));
    const EntryFacts entry = folder->examine(path);
    const auto counts_from = [&](const Sid& maker) { return maker.is_admin() || counts_from_any_of({maker}); };
    // A hard link has its target's owner, whoever made it.
    return counts_from(entry.security.owner) &&
           (entry.links == 1 ||
            std::ranges::all_of(outsiders_who_can(Threat::add_files, folder->security()), counts_from));
  } catch (const IoError&) {
    return counts_from_any_of({Sid::everyone()});  // its maker hides
  }
}

bool Authorship::belongs_to_another_than(const Sid& user) {
  return security() != nullptr && security()->owner.is_account() && security()->owner != user;
}

std::optional<Blocker> Authorship::blocker(const std::string& path, const std::vector<Sid>& makers) {
  for (const Sid& maker : makers) {
    if (!maker.is_admin() && security() != nullptr && maker != security()->owner) return Blocker{path, maker};
  }
  return std::nullopt;
}

std::optional<Blocker> Authorship::blocker(const std::string& path) {
  try {
    const EntryFacts entry = examine_entry(disks_, path);
    return blocker(path, {entry.links == 1 ? entry.security.owner : Sid::everyone()});
  } catch (const IoError&) {
    return blocker(path, {Sid::everyone()});
  }
}

const Security* Authorship::security() {
  try {
    if (!security_) security_ = examine_entry(disks_, file_).security;
    return &*security_;
  } catch (const IoError&) {
    return nullptr;
  }
}

bool Authorship::could_edit(const Sid& outsider, const Security& file) const {
  return std::ranges::any_of(outsiders_who_can(Threat::change_file, file), [&](const Sid& editor) {
    const bool is_one_user = editor == file.owner && editor.is_account();
    return is_one_user ? editor == outsider : machine_.may_include(editor, outsider);
  });
}

}  // namespace nvpe
