#include "python/trust/trust_check.h"

#include "core/base/path.h"
#include "core/base/text.h"
#include "python/installed/lookup.h"

namespace nvpe {

Failure cannot_be_checked(const std::string& path, const Message& reason) {
  return {Exit::denied, tr("this prompt is elevated, and the environment loads code through {path}, which cannot be "
                           "checked ({reason}). Run this command in a prompt that is not elevated",
                           {{"path", path}, {"reason", reason}})};
}

void TrustCheck::check(const std::string& path, const TreeOptions& options) {
  if (!is_valid_utf8(path) || contains(path, kReplacementCharacter))
    throw cannot_be_checked(path, tr("its name cannot be decoded"));
  try {
    is_present(path) ? check_tree(path, options) : check_absent(path);
  } catch (const IoError& error) {
    throw cannot_be_checked(path, verbatim(error.what()));
  }
}

void TrustCheck::check_if_present(const std::string& path) {
  if (exists(disk_, path)) check(path);
}

void TrustCheck::check_nobody_adds_files(const std::string& folder) {
  require_nobody_else_can(check_way_to(folder), {Threat::add_files});
}

bool TrustCheck::is_present(const std::string& path) {
  try {
    return disk_.probe(path).has_value();
  } catch (const IoError& error) {
    if (error.fault() != Fault::missing) throw;
    return false;
  }
}

void TrustCheck::check_tree(const std::string& path, const TreeOptions& options) {
  const std::string top = check_way_to(path);
  if (disk_.probe(top) != EntryKind::folder) {
    if (options.checks_files) require_nobody_else_can(top, {Threat::change_file});
    return;
  }
  if (!checked_folders_.insert(top).second) return;
  require_nobody_else_can(top, {Threat::add_files, Threat::add_folders, Threat::replace_entries});
  const auto visit = [&](const std::string& below, const Entry& entry) {
    if (options.skipped_folders.contains(join_path(path, relative_to(top, below).value_or("")))) return false;
    if (entry.kind == EntryKind::link) check(below, {.checks_files = options.checks_files});
    if (entry.kind == EntryKind::file && options.checks_files) require_nobody_else_can(below, {Threat::change_file});
    if (entry.kind != EntryKind::folder || !checked_folders_.insert(below).second) return false;
    require_nobody_else_can(below, {Threat::add_files, Threat::add_folders, Threat::replace_entries, Threat::rename});
    return true;
  };
  walk(disk_, top, visit, [](const std::string&, const IoError& error) { throw error; });
}

void TrustCheck::check_absent(const std::string& path) {
  // A link whose target is gone counts as that target.
  std::string absent = path;
  for (;;) {
    const std::string parent(parent_of(absent));
    if (parent.empty()) return;  // there is no such drive
    if (!is_present(parent)) {
      absent = parent;
      continue;
    }
    const std::string real_parent = check_way_to(parent);
    require_nobody_else_can(real_parent, {Threat::add_files, Threat::add_folders, Threat::replace_entries});
    const std::string name = join_path(real_parent, name_of(absent));
    const std::optional<std::string> target = lookup_.link_target(name);
    if (!target || !checked_folders_.insert(name).second) return;
    require_nobody_else_can(name, {Threat::change_file});
    absent = resolved_path(real_parent, *target);
  }
}

// Returns where the path really leads.
std::string TrustCheck::check_way_to(std::string path) {
  constexpr int kMostLinks = 32;
  for (int links = 0; links < kMostLinks; ++links) {
    std::string next = check_way_to_first_link(path).value_or("");
    if (next.empty()) next = lookup_.real_path(path);
    if (equal_folded(next, path)) return path;
    path = std::move(next);
  }
  throw IoError(Fault::link, "follow", path, tr("its links form a loop"));
}

// Returns the path with that link replaced by its target, or nothing if it has no link.
std::optional<std::string> TrustCheck::check_way_to_first_link(const std::string& path) {
  for (const std::string_view part : steps_to(path)) {
    const std::string step(part);
    if (const std::optional<std::string> target = lookup_.link_target(step)) {
      require_nobody_else_can(step, {Threat::change_file});
      const std::string resolved = resolved_path(parent_of(step), *target);
      return step == path ? resolved : join_path(resolved, relative_to(step, path).value_or(""));
    }
    if (depth_of(step) > 1) require_nobody_else_can(step, {Threat::rename});
    if (step.size() < path.size()) require_nobody_else_can(step, {Threat::replace_entries});
  }
  return std::nullopt;
}

void TrustCheck::require_nobody_else_can(const std::string& path, std::initializer_list<Threat> threats) {
  const Security security = lookup_.security_of(path);
  for (const Threat threat : threats) {
    if (const std::optional<Sid> other = outsider_who_can(threat, security, lookup_.caller))
      throw Failure(Exit::denied,
                    tr("this prompt is elevated, and {user} can change {path}, so nvpe runs no code of this "
                       "environment. Have its owner run this command in a prompt that is not elevated",
                       {{"user", lookup_.account_name(*other)}, {"path", path}}));
  }
}

}  // namespace nvpe
