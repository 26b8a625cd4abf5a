#include "service/engine/library_worker.h"

#include <boost/hash2/fnv1a.hpp>

#include <algorithm>
#include <utility>

#include "core/base/links.h"
#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

bool is_link_or_folder(Disk& disk, const std::string& path) {
  try {
    return disk.kind_of(path).value_or(EntryKind::file) != EntryKind::file;
  } catch (const IoError&) {
    return false;  // opening it will tell
  }
}

// One open, which is all that a retry costs while an installer fills the file.
bool has_writer(Disk& disk, const std::string& path) {
  try {
    disk.open(path, Access::settled);
    return false;
  } catch (const IoError& error) {
    return error.fault() == Fault::busy;
  }
}

bool has_stamp(Disk& disk, const std::string& path, const Stamp& stamp) {
  try {
    return disk.open(path, Access::read)->stamp() == stamp;
  } catch (const IoError&) {
    return false;
  }
}

}  // namespace

LibraryWorker::LibraryWorker(DiskProvider& disks, Disk& own_disk, const std::string& data_folder, CrashGuard& guard)
    : disks_(disks),
      own_disk_(own_disk),
      guard_(guard),
      access_(disks),
      ledgers_(own_disk, {data_folder}),
      gate_(disks, own_disk, {data_folder}, Patcher::service),
      published_ledger_(data_folder, kLedgerName),
      published_holds_(data_folder, kHoldsName),
      history_(own_disk, data_folder) {
  // Before the edit, so that whoever sees a file as patched can also restore it.
  ledgers_.after_each_record([this] { published_ledger_.update(own_disk_); });
}

LibraryResults LibraryWorker::run(LibraryBatch batch) {
  if (batch.context.places_version != places_version_) {
    places_version_ = batch.context.places_version;
    access_.forget_places();
    access_.release_handles();
    access_.set_source_folders(batch.context.source_folders);
    gate_.protection().start_over(batch.context.crawl);
  }
  const Scope& scope = *batch.context.scope;
  LibraryResults results{batch.context};
  for (LibraryTask& task : batch.libraries) {
    if (!is_stopping_) results.libraries.push_back(check(std::move(task), batch.context));
  }
  for (const Change& alias : batch.aliases) {
    std::string path = access_.long_path(alias.path);
    if (!path.empty())
      results.spelled_out.push_back(
          {.path = std::move(path), .is_folder = alias.is_folder, .may_have_short_names = false});
  }
  if (batch.accounts_for_all_but) results.undo = account_for_records(scope, *batch.accounts_for_all_but);

  results.has_found_gpu_code = std::ranges::any_of(
      results.libraries, [](const LibraryResult& result) { return result.visit.outcome.fatbin_bytes > 0; });
  if (batch.checks_store) {
    ledgers_.own().recheck(own_disk_);
    gate_.holds().own().recheck(own_disk_);
    gate_.protection().start_over(batch.context.crawl);
  }
  if (batch.checks_store || results.has_found_gpu_code) {
    results.guard_problems =
        scope.mode() == Mode::restore ? std::vector<std::string>{} : gate_.protection().problems(scope);
    published_ledger_.update(own_disk_);
    published_holds_.update(own_disk_);
  }
  history_.save();
  results.store_problems = store_problems();
  return results;
}

LibraryResult LibraryWorker::check(LibraryTask task, const BatchContext& context) {
  const Scope& scope = *context.scope;
  LibraryResult result{std::move(task)};
  const std::string& path = result.task.path;
  SharedPlace& place = result.task.place;
  // The settings may have changed while the task waited.
  const std::optional<Coverage> coverage = scope.coverage(path);
  if (place && place->coverage != coverage) place = nullptr;
  const bool is_known_file = place != nullptr;
  try {
    if (coverage && !place) place = access_.locate(scope, std::string(parent_of(path)));
  } catch (const IoError& error) {
    result.visit.outcome = outcome_of(error);
  } catch (const std::exception& error) {
    result.visit.outcome = outcome_of_unexpected(error);
  }
  if (!place || !place->has_libraries_to_open()) return result;

  result.visit = access_.visit(*place, path, [&](Disk& disk) {
    if (result.task.skip_if_stamp_is && has_stamp(disk, path, *result.task.skip_if_stamp_is)) {
      result.is_unchanged = true;
      return Outcome{};
    }
    if (!is_known_file && is_link_or_folder(disk, path))
      return outcome_of(IoError(Fault::missing, "open", path, "it is not a regular file"));
    Outcome outcome = guard_.unless_blocked(disk, path, [&] { return work_on(result.task, disk, context); });
    if (outcome.state == State::pending && result.task.ask_for_programs)
      result.programs_using = some_of(disk.programs_using(path));
    return outcome;
  });
  if (result.visit.outcome.edited && !is_confined_to(context.scratch_folders, path))
    note_in_history(scope.mode() == Mode::restore ? EditAction::restored : EditAction::patched, path, result.visit);
  return result;
}

void LibraryWorker::note_in_history(EditAction action, const std::string& path, const FileVisit& visit) {
  Edit edit = edit_of(action, path, visit.outcome, kByTheService);
  edit.audience = visit.audience;
  edit.owner = visit.outcome.owner;
  history_.add(edit);
  if (history_.problem().empty()) history_.save();  // otherwise once for the batch
}

Outcome LibraryWorker::work_on(const LibraryTask& task, Disk& disk, const BatchContext& context) {
  if (task.may_have_writer && has_writer(disk, task.path)) return outcome_of_being_written();
  const Candidate candidate{disk, task.path, *context.scope, task.place->coverage, task.place->environment};
  const bool restores = context.scope->mode() == Mode::restore;
  Outcome outcome = restores ? restore_file(disk, ledgers_, task.path, {}) : patch(candidate, context.now);
  if (outcome.fatbin_bytes > 0) gate_.protection().note_name(task.path, outcome.file.id);
  if (outcome.reason == Reason::awaits_names) outcome.state = State::pending;
  if (outcome.state == State::patched && !outcome.edited && !restores) check_names_of_patched(candidate, outcome);
  if (outcome.state != State::pending) add_gpu_code(disk, task.path, outcome);
  return outcome;
}

void LibraryWorker::check_names_of_patched(const Candidate& candidate, Outcome& outcome) {
  try {
    if (const std::optional<Objection> objection =
            gate_.protection().objection_to_existing_patch(candidate, outcome.file)) {
      outcome.reason = objection->reason;
      outcome.explanation = objection->explanation;
    }
  } catch (const IoError&) {
    outcome.add_note("its hard links could not be checked");
  }
}

UndoAccount LibraryWorker::account_for_records(const Scope& scope, const SeenFiles& seen) {
  UndoAccount account;
  const auto restore = [&](Disk& disk, const std::string& path) {
    return guard_.unless_blocked(disk, path, [&] { return restore_file(disk, ledgers_, path, {}); });
  };
  const auto report = [&](const std::string& path, const Outcome& outcome) {
    if (outcome.edited) note_in_history(EditAction::restored, path, {outcome, Audience::admins()});
    account.files.emplace_back(path, outcome);
  };
  try {
    account.gaps = restore_recorded_files(scope, disks_, {own_disk_, ledgers_.own()}, seen, {restore, report});
  } catch (const std::exception& error) {
    account.gaps.unread.push_back(formatted("The search for the files in the ledger failed: {}", error.what()));
  }
  return account;
}

Outcome LibraryWorker::patch(const Candidate& candidate, Time now) {
  const Scope& scope = candidate.scope;
  const std::string& path = candidate.path;
  const PatchOptions options{
      .rules = scope.settings().rules,
      .dry_run = scope.mode_at(path) == Mode::audit,
      .decide = [&](const VerifiedFile& file, Moment moment) { return gate_.objection(candidate, file, moment, now); },
      .prepare_record = [&](const Identity&) { return owner_of(path, scope); }};
  return patch_file(candidate.disk, ledgers_, path, options);
}

// The answer is used only for a quota, so the file's own owner can be trusted here.
std::uint32_t LibraryWorker::owner_of(const std::string& path, const Scope& scope) {
  Sid owner;
  try {
    owner = examine_entry(disks_, path).security.owner;
  } catch (const IoError&) {
    owner = Sid::everyone();  // all who hide share one share
  }
  if (owner.is_admin() || owner == scope.machine().own_account) return 0;
  boost::hash2::fnv1a_32 hash;
  hash.update(owner.text().data(), owner.text().size());
  return hash.result() | 1;
}

std::vector<std::string> LibraryWorker::store_problems() {
  std::vector<std::string> problems;
  for (const Journal* journal : std::initializer_list<const Journal*>{&ledgers_.own(), &gate_.holds().own()}) {
    if (!journal->problem().empty()) {
      problems.push_back(journal->problem() +
                         ". nvpe leaves that file unchanged, and patches nothing until it is fixed or moved.");
    } else if (!journal->failure().empty()) {
      problems.push_back(formatted("Nothing can be patched: {}.", journal->failure()));
    }
  }
  for (const PublishedCopy* copy : {&published_ledger_, &published_holds_}) {
    if (!copy->problem().empty()) problems.push_back(copy->problem() + '.');
  }
  if (!history_.problem().empty()) problems.push_back(history_.problem() + '.');
  return problems;
}

}  // namespace nvpe
