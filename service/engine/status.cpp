#include "service/engine/status.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "core/version.h"
#include "service/engine/warnings.h"

namespace nvpe {
namespace {

constexpr std::size_t kMaxNamed = 50;
constexpr std::size_t kMaxPlainFilesListed = 20'000;

struct View {
  const Caller& caller;
  const Reconciler& engine;
  Scratch scratch;
  const PathSet* shared_environments = nullptr;  // by the daily check, which reads their owners

  bool is_shared(const std::string& path) const {
    const std::optional<Coverage> coverage = engine.scope().coverage(path);
    if (!coverage || coverage->profile) return false;
    const KnownEnvironment* environment = engine.inventory().environment_of(path);
    return coverage->in_configured_root || (environment != nullptr && shared_environments->contains(environment->path));
  }

  template <class Known>
  bool shows(const Known& known) const {
    return caller.may_see(known.audience) && (scratch == Scratch::shown || !engine.is_scratch(known.path));
  }
};

std::vector<RootStatus> roots_for(const Caller& caller, const Reconciler& engine) {
  const Scope& scope = engine.scope();
  std::vector<RootStatus> roots;
  for (const Root& root : scope.roots()) {
    const auto coverage = scope.coverage(root.path);
    if (!caller.may_see(coverage ? coverage->audience : Audience::admins())) continue;
    const UnlistedFolder* unlisted = engine.inventory().unlisted_folder(root.path);
    roots.push_back({root, unlisted != nullptr ? unlisted->cause : scope.rule_against(root.path)});
  }
  return roots;
}

// One problem for all of them, so that status stays one screen.
void add_unlisted(Status& status, const View& view) {
  std::uint64_t count = 0;
  for (const auto& [key, folder] : view.engine.inventory().unlisted_folders()) {
    const auto is_it = [&](const RootStatus& shown) { return equal_folded(shown.root.path, folder.path); };
    if (!view.shows(folder) || std::ranges::any_of(status.roots, is_it)) continue;
    if (++count <= kMaxNamed) status.unlisted.push_back({folder.path, folder.cause});
  }
  if (count == 0) return;
  const UnlistedStatus& first = status.unlisted.front();
  status.problems.push_back(formatted("{} not covered: {}{}. Its owner can run: nvpectl patch {}",
                                      count == 1 ? "A folder is" : formatted("{} folders are", count), first.cause,
                                      count == 1 ? "" : ", and others that --json lists", as_argument(first.path)));
}

// A busy file is patched once it is closed, and a skipped one is as somebody wants it.
bool needs_an_admin(const KnownFile& file, const Status& status, const View& view) {
  const Outcome& outcome = file.outcome;
  if (outcome.reason == Reason::protected_link) return true;
  const bool is_unpatched = outcome.state == State::needs_patch && status.configured_mode != Mode::restore;
  const bool is_faulty = outcome.state == State::failed || outcome.state == State::invalid;
  return (is_unpatched || is_faulty) && view.is_shared(file.path);
}

void add_to_attention(Status& status, const KnownFile& file, const View& view) {
  std::size_t place = status.attention.size();
  if (needs_an_admin(file, status, view)) place = status.files_for_admin++;
  if (place >= kMaxNamed) return;
  status.attention.insert(status.attention.begin() + static_cast<std::ptrdiff_t>(place), {file.path, file.outcome});
  if (status.attention.size() > kMaxNamed) status.attention.pop_back();
}

void add_file(Status& status, const KnownFile& file, const View& view, std::set<std::string>& obstacles) {
  const Outcome& outcome = file.outcome;
  status.counts.add(outcome.state);
  status.unrecorded += outcome.unrecorded ? 1 : 0;
  if (needs_attention(outcome)) add_to_attention(status, file, view);
  if (outcome.reason == Reason::users_store && obstacles.size() < kMaxNamed) obstacles.insert(outcome.explanation);
  if (status.configured_mode != Mode::restore || !may_be_patched(outcome)) return;
  if (status.not_restored.size() < kMaxNamed) status.not_restored.push_back({file.path, outcome});
}

void add_inventory(Status& status, const View& view) {
  const Inventory& inventory = view.engine.inventory();
  std::map<std::string_view, EnvironmentSummary> summaries;
  for (const auto& [key, known] : inventory.environments()) {
    if (view.shows(known)) summaries[known.path] = {known, known.owner};
  }
  const auto summary_of = [&](const PathKey& path) -> EnvironmentSummary* {
    const KnownEnvironment* known = inventory.environment_of(path);
    const auto found = known != nullptr ? summaries.find(known->path) : summaries.end();
    return found != summaries.end() ? &found->second : nullptr;
  };
  for (const auto& [key, torch] : inventory.torches()) {
    EnvironmentSummary* summary = view.shows(torch) ? summary_of(key) : nullptr;
    if (summary != nullptr) summary->set_torch(torch.build, status.gpus);
  }
  std::set<std::string> obstacles;
  for (const auto& [key, file] : inventory.files()) {
    if (!view.shows(file)) continue;
    add_file(status, file, view, obstacles);
    if (file.outcome.state == State::no_fatbin) continue;
    EnvironmentSummary* summary = summary_of(key);
    if (summary == nullptr) {
      summary = &summaries.try_emplace(file.scan_root, EnvironmentSummary{{file.scan_root}}).first->second;
    }
    summary->add(file.path, file.outcome, status.gpus);
  }
  for (const std::string& obstacle : obstacles)
    status.problems.push_back(formatted("One user's files cannot be patched for now: {}.", obstacle));
  for (auto& [path, summary] : summaries) {
    summary.is_shared = view.is_shared(summary.environment.path);
    status.environments.push_back(std::move(summary));
  }
}

void add_health(Status& status, const View& view, const KnownHealth& health) {
  if (health.checked) status.health_checked = iso_time(*health.checked);
  for (const HealthProblem& problem : health.problems) {
    if (problem.environment.empty() || view.caller.may_see(audience_of_environment(view.engine, problem.environment)))
      status.health.push_back(problem);
  }
}

// The same for every caller, whoever's files it waits for.
bool is_restore_finished(const Reconciler& engine) {
  const std::optional<UndoAccount>& account = engine.undo_account();
  if (!account || !account->gaps.lines().empty()) return false;
  const auto waits = [](const Outcome& outcome) { return outcome.state == State::pending && may_be_patched(outcome); };
  return std::ranges::none_of(account->files, [&](const auto& file) { return waits(file.second); }) &&
         std::ranges::none_of(engine.inventory().files(), [&](const auto& file) { return waits(file.second.outcome); });
}

void add_undo_account(Status& status, const Caller& caller, const UndoAccount& account) {
  status.absent_volumes = account.gaps.absent_volumes;
  for (const AbsentVolume& volume : status.absent_volumes) status.problems.push_back(volume.advice());
  if (!caller.is_admin) return;
  for (const std::string& cause : account.gaps.unread)
    status.problems.push_back(formatted("Restoring cannot finish: {}.", cause));
  for (const auto& [path, outcome] : account.files) {
    const bool is_named = std::ranges::find(status.not_restored, path, &FileStatus::path) != status.not_restored.end();
    if (!is_named && status.not_restored.size() < kMaxNamed) status.not_restored.push_back({path, outcome});
  }
}

}  // namespace

Audience audience_of_environment(const Reconciler& engine, const std::string& path) {
  const KnownEnvironment* known = engine.inventory().environment_of(path);
  return known != nullptr && equal_folded(known->path, path) ? known->audience : Audience::admins();
}

Status status_for(const Caller& caller, const Reconciler& engine, const HostState& host, Scratch scratch) {
  const View view{caller, engine, scratch, &host.health.shared_environments};
  const Scope& scope = engine.scope();
  const bool is_accounting = scope.mode() == Mode::restore && !engine.undo_account();
  Status status{.version = kVersion,
                .mode = scope.mode(),
                .configured_mode = scope.settings().mode,
                .audit_reason = scope.audit_reason(),
                .paused = engine.is_paused(),
                .scanning = engine.is_scanning() || is_accounting || host.is_starting,
                .discover = engine.is_configured() && scope.settings().discover,
                .problems = host.problems,
                .warnings = warnings_for(caller, engine),
                .roots = roots_for(caller, engine),
                .gpus = scope.machine().driver.gpus,
                .totals = engine.totals()};
  if (caller.is_admin) status.warnings.insert(status.warnings.begin(), host.warnings.begin(), host.warnings.end());
  add_all(status.problems, engine.store_problems());
  add_all(status.problems, engine.guard_problems());
  if (const auto& problem = engine.found_links().problem()) status.problems.push_back(*problem);
  // A settings error can quote anybody's path.
  if (!caller.is_admin && !status.problems.empty())
    status.problems = {"The service has a problem that only an admin can see."};

  status.restore_finished =
      status.mode == Mode::restore && !status.scanning && !status.paused && is_restore_finished(engine);
  add_inventory(status, view);
  add_unlisted(status, view);
  add_health(status, view, host.health);
  if (const std::optional<UndoAccount>& account = engine.undo_account()) add_undo_account(status, caller, *account);
  for (const Audience& audience : engine.crowded_audiences()) {
    if (caller.may_see(audience)) status.problems.push_back(crowding_text(audience));
  }
  return status;
}

FileList files_for(const Caller& caller, const Reconciler& engine, Scratch scratch) {
  const View view{caller, engine, scratch};
  FileList list;
  std::size_t plain = 0;
  for (const auto& [key, file] : engine.inventory().files()) {
    if (!view.shows(file)) continue;
    if (file.outcome.state == State::no_fatbin && ++plain > kMaxPlainFilesListed) {
      ++list.omitted;
    } else {
      list.files.push_back({file.path, file.outcome});
    }
  }
  return list;
}

PathRules rules_for(const Caller& caller, const Reconciler& engine, const std::string& path) {
  PathRules rules = path_rules(engine.scope(), path);
  const KnownEnvironment* known = engine.inventory().environment_of(path);
  if (known != nullptr && known->kind == EnvironmentKind::folder && caller.may_see(known->audience))
    rules.source_folder = known->path;
  return rules;
}

HistoryPage history_for(const Caller& caller, const Inventory& inventory, HistoryPage page) {
  std::erase_if(page.edits, [&](const Edit& edit) {
    // Both who could see the file then and who can now. An admin's nvpectl records neither.
    const KnownFile* file = inventory.file(edit.path);
    const Audience now = file != nullptr ? file->audience : edit.audience.value_or(Audience::admins());
    return !caller.may_see(now) || !caller.may_see(edit.audience.value_or(now));
  });
  return page;
}

std::vector<EventRecord> events_for(const Caller& caller, const Reporter& reporter, std::uint64_t after) {
  std::vector<EventRecord> events;
  for (const auto& [number, time, event] : reporter.recent()) {
    if (number > after && caller.may_see(event.audience))
      events.push_back({number, iso_time(time), event.id, event.message, event.fields});
  }
  return events;
}

RecentInstalls installs_for(const Caller& caller, const Reconciler& engine, Time now) {
  const Scope& scope = engine.scope();
  const Caller user{.is_admin = false, .sids = caller.sids};
  const View view{user, engine, Scratch::hidden};
  std::map<std::string_view, Time> last_changes;
  for (const auto& [key, folder] : engine.installs().folders()) {
    const KnownEnvironment* environment = engine.inventory().environment_of(key);
    if (environment == nullptr || !view.shows(*environment) || !takes_packages(environment->kind)) continue;
    if (now - folder.last_change > kInstallsAreKeptFor || scope.mode_at(folder.path) == Mode::audit) continue;
    Time& last = last_changes[environment->path];
    last = std::max(last, folder.last_change);
  }
  const auto in_ms = [](Clock::duration time) { return std::chrono::floor<std::chrono::milliseconds>(time).count(); };
  const bool is_auditing = scope.mode() == Mode::audit || scope.settings().mode == Mode::audit;
  RecentInstalls recent{.installs = {}, .may_warn_of_commit = scope.settings().notify && !is_auditing};
  for (const auto& [path, last] : last_changes)
    recent.installs.push_back({std::string(path), in_ms(last.time_since_epoch()), in_ms(now - last)});
  return recent;
}

}  // namespace nvpe
