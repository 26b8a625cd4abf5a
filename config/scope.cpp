#include "config/scope.h"

#include <algorithm>

#include "config/paths.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"

namespace nvpe {
namespace {

template <class Places, class PathOf>
auto innermost(const Places& places, std::string_view path, PathOf path_of) {
  const typename Places::value_type* found = nullptr;
  for (const auto& place : places) {
    const std::string& folder = std::invoke(path_of, place);
    if (is_within(path, folder) && (!found || depth_of(folder) > depth_of(std::invoke(path_of, *found))))
      found = &place;
  }
  return found;
}

template <class Value>
const Root* innermost_that_sets(const std::vector<Root>& roots, std::string_view path,
                                std::optional<Value> Root::* key) {
  const Root* found = nullptr;
  for (const Root& root : roots) {
    if (root.*key && is_within(path, root.path) && (found == nullptr || depth_of(root.path) > depth_of(found->path)))
      found = &root;
  }
  return found;
}

}  // namespace

Scope::Scope(Settings settings, MachineFacts machine) : settings_(std::move(settings)), machine_(std::move(machine)) {
  const auto add_scan_root = [&](const std::string& path) {
    if (!is_scan_root(path)) scan_roots_.push_back(path);
  };
  for (const Root& root : settings_.roots) {
    for (const std::string& path : in_each_profile(root.path)) {
      roots_.push_back({path, root.act_as, root.mode, root.patch_signed});
      add_scan_root(path);
    }
  }
  for (const std::string& pattern : settings_.exclude) {
    for (const std::string& path : in_each_profile(pattern)) exclusions_.push_back({pattern, join_path(path, "**")});
  }
  const bool is_all_in_roots = !settings_.discover && !roots_.empty();
  const bool does_a_root_patch =
      std::ranges::any_of(roots_, [&](const Root& root) { return wanted_mode_at(root.path) == Mode::patch; });
  wanted_mode_ = settings_.mode;
  if (is_all_in_roots && wanted_mode_ == Mode::patch) wanted_mode_ = Mode::audit;
  if (does_a_root_patch) wanted_mode_ = Mode::patch;
  if (!settings_.discover) return;
  for (const Profile& profile : machine_.profiles) add_scan_root(profile.path);
  for (const std::string& volume : machine_.volumes) add_scan_root(volume);
}

std::optional<Coverage> Scope::coverage(std::string_view path) const {
  const std::string* scan_root = innermost(scan_roots_, path, std::identity{});
  if (scan_root == nullptr || is_excluded(path)) return std::nullopt;
  return step_passed_over(*scan_root, path).empty() ? coverage_from(*scan_root, path) : std::nullopt;
}

std::optional<Coverage> Scope::coverage_by_any_means(std::string_view path) const {
  const std::string* volume = volume_of(path);
  return volume != nullptr ? coverage_from(*volume, path) : std::nullopt;
}

std::optional<Coverage> Scope::coverage_from(const std::string& scan_root, std::string_view path) const {
  const Root* root = innermost(roots_, path, &Root::path);

  const ActAs act_as = root != nullptr ? root->act_as : ActAs{};
  const Profile* profile = innermost(machine_.profiles, path, &Profile::path);
  const std::optional<Principal> principal = principal_for(act_as, profile);
  if (!principal) return std::nullopt;
  const bool is_private = profile != nullptr && act_as.kind != ActAs::Kind::system;
  return Coverage{.scan_root = scan_root,
                  .in_configured_root = root != nullptr,
                  .is_automatic = act_as.kind == ActAs::Kind::automatic,
                  .principal = *principal,
                  .audience = is_private ? Audience::account(profile->sid) : Audience::of(*principal),
                  .profile = profile != nullptr ? std::optional(*profile) : std::nullopt,
                  .is_restoring = settings_.mode == Mode::restore};
}

std::optional<std::string> Scope::rule_against(std::string_view path) const {
  if (coverage(path)) return std::nullopt;
  if (is_excluded(path)) return tr("it is excluded by the pattern '{pattern}'", {{"pattern", *exclusion_of(path)}});
  const std::string* scan_root = innermost(scan_roots_, path, std::identity{});
  if (scan_root == nullptr) {
    return settings_.discover ? tr("it is not on a fixed local volume")
                              : tr("it is not under a root, and discover is off");
  }
  const Root* root = innermost(roots_, path, &Root::path);
  if (const std::string_view step = step_passed_over(*scan_root, path); !step.empty()) {
    const bool is_scratch = is_scratch_name(parent_of(step), name_of(step));
    return tr(is_scratch ? tr_later("{folder} is an installer's temporary folder")
                         : tr_later("{folder} is a folder that discovery skips"),
              {{"folder", step}});
  }
  const std::string& account = root->act_as.account;
  return tr(machine_.accounts.contains(account)
                ? tr_later(R"(act_as names the account "{account}", which cannot be found)")
                : tr_later(R"(act_as names the account "{account}", which is still being looked up)"),
            {{"account", account}});
}

bool Scope::may_cover_alias(std::string_view path) const {
  std::string_view certain = path;
  for (std::string_view at = path; !at.empty(); at = parent_of(at)) {
    if (looks_like_short_name(name_of(at))) certain = parent_of(at);
  }
  return leads_to_scan_root(certain) || coverage(certain);
}

bool Scope::admits(const Coverage& folder_coverage, std::string_view folder, std::string_view name) const {
  return !is_passed_over(folder_coverage.in_configured_root, folder, name) &&
         (exclusions_.empty() || !is_excluded(join_path(folder, name)));
}

const std::string* Scope::exclusion_of(std::string_view path) const {
  const auto found =
      std::ranges::find_if(exclusions_, [&](const Exclusion& exclusion) { return glob_matches(exclusion.glob, path); });
  return found == exclusions_.end() ? nullptr : &found->pattern;
}

std::optional<std::string> Scope::why_it_leaves_the_machine(std::string_view path) const {
  if (const std::string_view folder = synced_folder_of(path); !folder.empty() && !is_named_by_root(path, folder))
    return tr("it is in the synced folder {folder}", {{"folder", name_of(folder)}});
  const std::string* volume = innermost(machine_.external_volumes, path, std::identity{});
  if (volume != nullptr && !is_named_by_root(path, *volume))
    return tr("it is on the external disk {disk}", {{"disk", volume->substr(0, 2)}});
  return std::nullopt;
}

std::vector<SyncRoot> Scope::sync_roots_around(std::string_view path) const {
  std::vector<SyncRoot> around;
  for (const SyncRoot& root : machine_.sync_roots.roots) {
    if (is_within(path, root.path) && !is_named_by_root(path, root.path)) around.push_back(root);
  }
  return around;
}

// Whether the root that covers `path` is `folder` or lies in it.
bool Scope::is_named_by_root(std::string_view path, std::string_view folder) const {
  const Root* root = innermost(roots_, path, &Root::path);
  return root != nullptr && is_within(root->path, folder);
}

bool Scope::is_scan_root(std::string_view path) const {
  return std::ranges::any_of(scan_roots_, [&](const std::string& root) { return equal_folded(root, path); });
}

bool Scope::leads_to_scan_root(std::string_view folder) const {
  return std::ranges::any_of(scan_roots_,
                             [&](const std::string& root) { return !relative_to(folder, root).value_or("").empty(); });
}

std::vector<std::string> Scope::volumes_to_watch() const {
  std::vector<std::string> volumes;
  for (const std::string& volume : machine_.volumes) {
    const auto is_on_it = [&](const std::string& root) { return is_within(root, volume) && !is_excluded(root); };
    if (std::ranges::any_of(scan_roots_, is_on_it)) volumes.push_back(volume);
  }
  return volumes;
}

const std::string* Scope::volume_of(std::string_view path) const {
  return innermost(machine_.volumes, path, std::identity{});
}

Mode Scope::mode_at(std::string_view path) const { return audit_reason() ? Mode::audit : wanted_mode_at(path); }

const Root* Scope::root_that_sets_signed(std::string_view path) const {
  return innermost_that_sets(roots_, path, &Root::patch_signed);
}

bool Scope::allows_signed(std::string_view path) const {
  const Root* root = root_that_sets_signed(path);
  return root != nullptr ? *root->patch_signed : settings_.rules.patch_signed;
}

Mode Scope::wanted_mode_at(std::string_view path) const {
  const Root* root = settings_.mode == Mode::restore ? nullptr : innermost_that_sets(roots_, path, &Root::mode);
  return root != nullptr ? *root->mode : settings_.mode;
}

std::optional<std::string> Scope::audit_reason() const {
  if (wanted_mode_ != Mode::audit && machine_.token_check_failure && !settings_.allow_unconfined) {
    return formatted("the restricted token failed its startup check: {}. allow_unconfined overrides this",
                     *machine_.token_check_failure);
  }
  return wanted_mode_ == Mode::patch ? objection_to_patching() : std::nullopt;
}

std::optional<std::string> Scope::objection_to_patching() const {
  if (settings_.misspelled_policy) return settings_.misspelled_policy;
  if (!machine_.app_control || settings_.ignore_app_control) return std::nullopt;
  return formatted("{}, so an edited DLL could be blocked. ignore_app_control overrides this", *machine_.app_control);
}

std::vector<std::string> Scope::in_each_profile(const std::string& path) const {
  if (!path.starts_with(kEachProfile)) return {path};
  std::vector<std::string> paths;
  paths.reserve(machine_.profiles.size());
  for (const Profile& profile : machine_.profiles) paths.push_back(profile.path + path.substr(kEachProfile.size()));
  return paths;
}

// Restoring skips only Windows' own folders: a file can come back from a temporary folder or the Recycle Bin.
bool Scope::is_passed_over(bool in_configured_root, std::string_view folder, std::string_view name) const {
  const bool is_skipped = !in_configured_root && is_skipped_folder(folder, name);
  if (settings_.mode != Mode::restore) return is_skipped || is_scratch_name(folder, name);
  return is_skipped && parent_of(folder).empty() && !is_in_recycle_bin(join_path(folder, name));
}

// The step between `scan_root` and `path` that a crawl would not take; empty if there is none.
std::string_view Scope::step_passed_over(std::string_view scan_root, std::string_view path) const {
  const bool in_configured_root = innermost(roots_, path, &Root::path) != nullptr;
  for (std::size_t steps = depth_of(path) - depth_of(scan_root); steps > 0; --steps, path = parent_of(path)) {
    if (is_passed_over(in_configured_root, parent_of(path), name_of(path))) return path;
  }
  return {};
}

// Restoring reaches what was patched before it was excluded.
bool Scope::is_excluded(std::string_view path) const {
  return settings_.mode != Mode::restore && exclusion_of(path) != nullptr;
}

std::optional<Principal> Scope::principal_for(const ActAs& act_as, const Profile* profile) const {
  switch (act_as.kind) {
    case ActAs::Kind::automatic: return profile != nullptr ? Principal::account(profile->sid) : Principal::users();
    case ActAs::Kind::users: return Principal::users();
    case ActAs::Kind::system: return Principal::system();
    case ActAs::Kind::account: break;
  }
  if (const auto sid = Sid::parse(act_as.account)) return Principal::account(*sid);
  const auto found = machine_.accounts.find(act_as.account);
  if (found == machine_.accounts.end() || !found->second) return std::nullopt;
  return Principal::account(*found->second);
}

}  // namespace nvpe
