#include "access/edit_gate.h"

#include <algorithm>

#include "access/authorship.h"
#include "access/planted_files.h"
#include "core/base/message.h"
#include "core/base/path.h"

namespace nvpe {

std::optional<Objection> EditGate::objection(const Candidate& candidate, const VerifiedFile& file, Moment moment,
                                             Time now) {
  // The write handle must not be kept while all names are checked again, and only a hold can be a race with a restore.
  if (moment == Moment::before_record) {
    if (auto objection = objection_by_settings(candidate, file)) return objection;
    if (auto objection = protection_.objection(candidate, file.info)) return objection;
    if (auto objection = patcher_ == Patcher::doctor ? objection_to_a_fix(candidate, file.info)
                                                     : objection_to_planted_files(disks_, candidate, file.info))
      return objection;
  }
  return holds_.objection(candidate, file.identity, now);
}

// The setting that allows patching signed files applies only to the service.
std::optional<Objection> EditGate::objection_by_settings(const Candidate& candidate, const VerifiedFile& file) {
  EditRules rules = candidate.scope.settings().rules;
  rules.patch_signed = patcher_ == Patcher::service && candidate.scope.allows_signed(candidate.path);
  if (auto objection = objection_by_rules(file, rules)) return objection;
  if (!file.has_defect || !file.is_signed || is_signed_allowed_under_each_name(candidate, file.info))
    return std::nullopt;
  return Objection{Reason::signed_,
                   tr("it is signed, and has a hard link that may lie outside the root that allows signed files")};
}

// A root allows patching signed files only inside itself, and a hard link would carry the edit outside.
bool EditGate::is_signed_allowed_under_each_name(const Candidate& candidate, const FileInfo& file) {
  const Scope& scope = candidate.scope;
  const bool is_allowed_by_machine = scope.settings().rules.patch_signed;
  const auto forbids_signed = [](const Root& root) { return root.patch_signed == false; };
  if (file.links <= 1 || (is_allowed_by_machine && std::ranges::none_of(scope.roots(), forbids_signed))) return true;
  const Root* granting = is_allowed_by_machine ? nullptr : scope.root_that_sets_signed(candidate.path);
  const auto is_allowed = [&](const std::string& name) {
    return scope.allows_signed(name) && (granting == nullptr || is_within(name, granting->path));
  };
  try {
    return std::ranges::all_of(disks_.pin(std::string(parent_of(candidate.path)))->names_of(candidate.path, file.id),
                               is_allowed);
  } catch (const IoError&) {
    return false;
  }
}

// The service needs neither check: it switches to audit mode by itself, and its token has no admin rights.
std::optional<Objection> EditGate::objection_to_a_fix(const Candidate& candidate, const FileInfo& file) {
  if (const auto objection = candidate.scope.objection_to_patching()) return Objection{Reason::forbidden, *objection};
  // A user can link any file that they can read into their environment, for an admin's --fix to edit.
  const MachineFacts& machine = candidate.scope.machine();
  if (file.links <= 1 || !machine.is_windows || !machine.is_elevated) return std::nullopt;
  const Sid owner = disks_.pin(std::string(parent_of(candidate.path)))->security().owner;
  if (owner.is_admin() || Authorship(disks_, candidate.path, machine).counts_from_any_of({owner})) return std::nullopt;
  return Objection{Reason::forbidden, tr("it is a hard link to a file that the owner of its folder cannot edit")};
}

}  // namespace nvpe
