#include "access/protection.h"

#include <algorithm>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "core/env/names.h"

namespace nvpe {
namespace {

// Anybody who can add a file can give a folder a cache's marker.
bool is_in_cache(const Candidate& name, Authorship& authorship) {
  const std::optional<Environment>& environment = name.environment;
  if (!environment || environment->kind != EnvironmentKind::cache ||
      glob_matches("**/site-packages/**", environment->path))
    return false;
  const std::vector<EnvironmentSign> signs =
      environment_signs(environment->path, probing(name.disk, environment->path));
  return std::ranges::any_of(signs, [&](const EnvironmentSign& sign) {
    return std::ranges::all_of(sign.markers, [&](const std::string& marker) {
      return authorship.counts(join_path(environment->path, marker));
    });
  });
}

std::optional<std::string_view> place_in_environment(const Candidate& name) {
  return name.environment ? relative_to(name.environment->path, name.path) : std::nullopt;
}

}  // namespace

std::optional<Objection> Protection::objection(const Candidate& candidate, const FileInfo& file) {
  Authorship authorship(disks_, candidate.path, candidate.scope.machine());
  if (patcher_ == Patcher::service && is_in_cache(candidate, authorship))
    return Objection{Reason::cached, tr("it is in a package cache, and is patched once an environment links to it")};
  if (const std::optional<ProtectedName> own = protection_of(candidate, authorship))
    return Objection{own->reason, own->of_own_name, own->blocker};
  const LinkedProtection shared = protection_of_other_names(candidate, file, authorship);
  if (shared.protection) {
    return Objection{Reason::shared,
                     tr("it has a hard link {where}, which a patch would also change. To patch only this file, "
                        "reinstall its package without hard links",
                        {{"where", shared.protection->of_another_name}}),
                     shared.protection->blocker};
  }
  const bool may_learn_more = (!shared.has_seen_all_names && !crawl_.is_complete) ||
                              (reach(candidate.scope).needs_a_crawl && !crawl_.has_all_links);
  if (may_learn_more && !is_audited(candidate.scope, candidate.path))
    return Objection{Reason::awaits_names,
                     tr("it waits for the first scan, which may find that one of its links is protected")};
  return std::nullopt;
}

std::optional<Objection> Protection::objection_to_existing_patch(const Candidate& candidate, const FileInfo& file) {
  if (file.links <= 1) return std::nullopt;
  Authorship authorship(disks_, candidate.path, candidate.scope.machine());
  const auto advice = [&](const std::string& where) {
    return Objection{Reason::protected_link, tr("it is patched, although it has a hard link {where}. To restore the "
                                                "file and all its links, run: nvpectl restore {path}",
                                                {{"where", where}, {"path", as_argument(candidate.path)}})};
  };
  if (!is_in_cache(candidate, authorship)) {
    if (const std::optional<ProtectedName> own = protection_of(candidate, authorship))
      return advice(own->of_another_name);
    if (is_audited(candidate.scope, candidate.path) && candidate.scope.mode() != Mode::audit)
      return advice(tr("where the service only audits"));
  }
  const std::optional<ProtectedName> shared = protection_of_other_names(candidate, file, authorship).protection;
  return shared ? std::optional(advice(shared->of_another_name)) : std::nullopt;
}

void Protection::start_over(CrawlKnowledge crawl) {
  crawl_ = std::move(crawl);
  reach_.reset();
}

const ExclusionReach& Protection::reach(const Scope& scope) {
  if (!reach_) reach_ = reach_of_exclusions(scope, disks_, *crawl_.excluded_links);
  return *reach_;
}

std::optional<Protection::ProtectedName> Protection::protection_of(const Candidate& name, Authorship& authorship) {
  const auto excluded_by = [](const std::string& pattern) {
    return ProtectedName{Reason::forbidden, tr("this machine's settings exclude '{pattern}'", {{"pattern", pattern}}),
                         tr("in a folder that the pattern '{pattern}' excludes", {{"pattern", pattern}})};
  };
  if (const std::string* pattern = name.scope.exclusion_of(name.path)) return excluded_by(*pattern);
  for (const ExcludedTarget& target : reach(name.scope).targets) {
    const auto counts = [&](const std::vector<Sid>& makers) { return authorship.counts_from_any_of(makers); };
    if (!glob_matches(target.exclusion.glob, name.path) || !std::ranges::all_of(target.makers, counts)) continue;
    const std::string& pattern = target.exclusion.pattern;
    ProtectedName excluded = excluded_by(pattern);
    for (const std::vector<Sid>& makers : target.makers) {
      if (!excluded.blocker) excluded.blocker = authorship.blocker("a link that matches " + pattern, makers);
    }
    // An excluded file is not listed, and no user may hide another's file that way.
    if (excluded.blocker) {
      excluded.reason = Reason::opted_out;
      excluded.of_own_name =
          tr("opted out by another user's link, which the pattern '{pattern}' excludes", {{"pattern", pattern}});
    }
    return excluded;
  }
  if (const std::optional<std::string> marker = marker_for(name, authorship))
    return ProtectedName{Reason::opted_out, tr("opted out by {marker}", {{"marker", *marker}}),
                         tr("in an environment that has opted out with .nvpe-skip"), authorship.blocker(*marker)};
  return patcher_ == Patcher::service ? protection_if_synced(name, authorship) : std::nullopt;
}

// Any user can register any folder as a sync root.
std::optional<Protection::ProtectedName> Protection::protection_if_synced(const Candidate& name,
                                                                          Authorship& authorship) const {
  std::optional<std::string> reason = name.scope.why_it_leaves_the_machine(name.path);
  std::optional<Blocker> blocker;
  for (const SyncRoot& root : name.scope.sync_roots_around(name.path)) {
    if (reason || authorship.belongs_to_another_than(root.user) || !authorship.counts_from_any_of({root.user}))
      continue;
    reason = tr("it is in the synced folder {folder}", {{"folder", root.path}});
    blocker = authorship.blocker("the sync root " + root.path, {root.user});
  }
  if (!reason) return std::nullopt;
  return ProtectedName{Reason::leaves_machine,
                       tr("{reason}, so a patch could reach other machines, where nvpe could not undo it. If its owner "
                          "runs nvpectl doctor --fix, that still patches it",
                          {{"reason", *reason}}),
                       tr("in a synced folder"), blocker};
}

// Anybody can add to the top of a volume, and to the folders between environments on a shared one.
std::optional<std::string> Protection::marker_for(const Candidate& name, Authorship& authorship) const {
  const std::vector<std::string_view> steps = steps_to(name.path);
  std::string_view top = steps.at(std::min<std::size_t>(1, steps.size() - 1));
  if (name.coverage.in_configured_root || name.coverage.profile) {
    top = name.coverage.scan_root;
  } else if (patcher_ == Patcher::service && name.environment) {
    top = name.environment->path;
  }
  for (std::string& marker : opt_outs_above(name.disk, name.path, top)) {
    if (authorship.counts(marker)) return std::move(marker);
  }
  return std::nullopt;
}

Protection::LinkedProtection Protection::protection_of_other_names(const Candidate& candidate, const FileInfo& file,
                                                                   Authorship& authorship) {
  if (file.links <= 1) return {};
  const Scope& scope = candidate.scope;
  const OtherNames names = links_.other_names(candidate, file, reach(scope));
  const auto disk = disks_.open_as(Principal::system());
  for (const std::string& name : names.paths) {
    if (is_in_scratch(name)) continue;
    const Coverage coverage = scope.coverage(name).value_or(Coverage{});
    // Finding its environment takes many probes, and is needed only for a name that may be protected.
    Candidate other{*disk, name, scope, coverage, std::nullopt};
    const bool is_only_audited = is_audited(scope, name) && !is_audited(scope, candidate.path);
    if (!is_only_audited && !protection_of(other, authorship)) continue;
    other.environment = probed_environment(*disk, parent_of(name));
    if (is_in_cache(other, authorship) || !name_counts(other, candidate, authorship)) continue;
    std::optional<ProtectedName> protection = protection_of(other, authorship);
    if (!protection && is_only_audited)
      protection = ProtectedName{Reason::forbidden, "", tr("where the service only audits")};
    if (!protection) continue;
    if (!protection->blocker) protection->blocker = authorship.blocker("its hard link " + name, makers_of_link(name));
    return {std::move(protection)};
  }
  return {std::nullopt, names.is_complete};
}

bool Protection::is_audited(const Scope& scope, const std::string& path) const {
  return patcher_ == Patcher::service && scope.mode_at(path) == Mode::audit;
}

std::vector<Sid> Protection::makers_of_link(const std::string& name) {
  try {
    return possible_makers(Threat::add_files, disks_.pin(std::string(parent_of(name)))->security());
  } catch (const IoError&) {
    return {Sid::everyone()};
  }
}

// Users can add files to an admin's environment in ProgramData. Where the same package lies there too, it was the
// admin's installer that made the link.
bool Protection::name_counts(const Candidate& name, const Candidate& own, Authorship& authorship) {
  try {
    const Security folder = disks_.pin(std::string(parent_of(name.path)))->security();
    const std::optional<std::string_view> place = place_in_environment(name);
    const bool is_same_package = place && equal_folded(*place, place_in_environment(own).value_or(""));
    return (is_same_package && folder.owner.is_admin()) ||
           authorship.counts_from_any_of(possible_makers(Threat::add_files, folder));
  } catch (const IoError&) {
    return authorship.counts_from_any_of({Sid::everyone()});
  }
}

}  // namespace nvpe
