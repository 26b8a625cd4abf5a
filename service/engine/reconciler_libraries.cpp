// Applies the result of checking a library.
#include <algorithm>

#include "core/base/links.h"
#include "core/base/text.h"
#include "service/engine/reconciler.h"

namespace nvpe {
namespace {

std::optional<EventId> event_for(const Outcome& outcome, Mode mode) {
  if (outcome.edited) return outcome.writable ? EventId::restored : EventId::patched;
  if (mode == Mode::restore && (outcome.state == State::patched || outcome.unrecorded)) return EventId::not_restored;
  switch (outcome.state) {
    case State::needs_patch: return mode == Mode::audit ? std::optional(EventId::needs_patch) : std::nullopt;
    case State::skipped: return outcome.reason == Reason::cached ? std::nullopt : std::optional(EventId::skipped);
    case State::invalid: return EventId::invalid;
    case State::failed: return EventId::failed;
    default: return std::nullopt;
  }
}

}  // namespace

void Reconciler::finish(LibraryResults results, Time now) {
  scheduler_.finish_library_batch();
  for (const Change& change : results.spelled_out) on_change(change, now);
  const Scope& used = *results.context.scope;
  for (const LibraryResult& result : results.libraries) {
    const std::string& path = result.task.path;
    const bool is_stale_scratch = is_confined_to(results.context.scratch_folders, path) && !is_scratch(path);
    const bool is_current =
        !is_stale_scratch && (&used == scope_.get() || used.coverage(path) == scope_->coverage(path));
    if (is_current && !result.is_unchanged) learn(result, used.mode_at(path), now);
    if (!is_current || used.mode() != scope_->mode() || used.settings() != scope_->settings()) {
      scheduler_.recheck(path, now);
    }
  }
  learn_store_problems(std::move(results.store_problems), now);
  if (results.guard_problems) learn_guard_problems(std::move(*results.guard_problems), now);
  if (results.undo && !is_scanning()) learn(std::move(*results.undo), now);
  note_end_of_scan(now);
}

void Reconciler::learn_store_problems(std::vector<std::string> problems, Time now) {
  for (const std::string& problem : problems) {
    const bool is_new = std::ranges::find(store_problems_, problem) == store_problems_.end();
    if (is_new) reporter_.emit_limited({EventId::ledger_problem, problem}, now);
  }
  if (problems.size() < store_problems_.size()) {
    // Their records may be in a ledger that could not be read until now.
    for (const auto& [key, file] : inventory_.files()) {
      if (file.outcome.unrecorded) scheduler_.recheck(file.path, now);
    }
  }
  if (problems != store_problems_ && undo_) scheduler_.account_for_records(now);
  store_problems_ = std::move(problems);
  // Nothing announces that a lock has gone.
  if (!store_problems_.empty()) scheduler_.check_store(now + std::chrono::seconds(5));
}

void Reconciler::learn_guard_problems(std::vector<std::string> problems, Time now) {
  if (!problems.empty() && problems != guard_problems_)
    reporter_.emit_limited({EventId::settings_warning, some_of(problems), Audience::admins()}, now);
  guard_problems_ = std::move(problems);
  if (!guard_problems_.empty()) scheduler_.check_store(now + std::chrono::minutes(1));
}

void Reconciler::learn(const LibraryResult& result, Mode mode, Time now) {
  const LibraryTask& task = result.task;
  const Outcome& found = result.visit.outcome;
  // What an excluded link leads to is not shown, any more than what is excluded by its own name.
  if (found.reason == Reason::missing || found.reason == Reason::forbidden) return inventory_.forget_file(task.path);
  const bool is_stray = task.place && !task.place->covers_libraries();
  if (is_stray && found.fatbin_bytes == 0) return inventory_.forget_file(task.path);
  if (const auto delay = retry_delay(found, task, now)) {
    LibraryTask again = task;
    again.may_have_writer = found.reason == Reason::being_written || found.reason == Reason::cut_short;
    if (*delay > std::chrono::seconds(1)) again.place = nullptr;  // by then it may not hold
    scheduler_.check(std::move(again), now + *delay, now);
  }
  if (!task.place) return;
  const bool counts = !is_scratch(task.path);

  totals_.files_checked += counts ? 1 : 0;
  const KnownFile* before = inventory_.file(task.path);
  KnownFile file{task.path, task.place->coverage.scan_root, result.visit.audience, found, result.programs_using};
  Outcome& outcome = file.outcome;
  if (outcome.reason == Reason::cut_short && retry_delay(outcome, task, now)) outcome.state = State::pending;
  if (outcome.edited) file.edited_at = now;
  file.public_length = task.place->public_part().size();
  if (outcome.state == State::no_fatbin && outcome.file.links == 1)
    file.digest = digest_of_entry(task.path, outcome.file.stamp);
  if (outcome.is_in_use()) {
    if (!file.programs_using && before != nullptr) file.programs_using = before->programs_using;
    if (!file.programs_using.value_or("").empty()) outcome.explanation = "it is in use by " + *file.programs_using;
  }
  // An edit through one name gives no notification for the others.
  const bool has_flipped = outcome.edited || (before != nullptr && before->outcome.writable != outcome.writable);
  if (has_flipped && outcome.file.links > 1) {
    for (std::string& link : inventory_.other_links_to(outcome.file.id, task.path)) {
      scheduler_.recheck(std::move(link), now);
    }
  }
  if (outcome.edited && counts) ++(outcome.writable ? totals_.restored : totals_.patched);

  learn_environment_of(file, *task.place, now);
  if (counts) report(file, before, mode, now);
  const bool is_plain = outcome.state == State::no_fatbin;
  const bool is_shown = inventory_.put(std::move(file));
  if (!is_shown && !is_plain) note_crowding(result.visit.audience);
  if (found.reason != Reason::awaits_names) return;
  if (is_scanning() && is_shown) return awaiting_names_.push_back(task);
  scheduler_.recheck(task.path, now, std::chrono::seconds(is_scanning() ? 15 : 0));
}

void Reconciler::learn_environment_of(const KnownFile& file, const Place& place, Time now) {
  if (!place.environment || inventory_.environments().contains(place.environment->path)) return;
  // The crawl finds the rest of it, or that it is no environment any more.
  if (inventory_.put(KnownEnvironment{*place.environment}, file.outcome.fatbin_bytes > 0)) {
    scheduler_.crawl({.path = place.environment->path, .is_urgent = true}, now, now);
  }
}

void Reconciler::report(const KnownFile& file, const KnownFile* before, Mode mode, Time now) {
  const Outcome& outcome = file.outcome;
  if (outcome.state == State::no_fatbin) return;
  const bool is_same_file = before != nullptr && before->outcome.file.id == outcome.file.id;
  const bool is_new = outcome.edited || !is_same_file || before->outcome.state != outcome.state ||
                      before->outcome.reason != outcome.reason;
  if (const auto id = is_new ? event_for(outcome, mode) : std::nullopt) {
    add_event(file, *id, outcome.edited || *id == EventId::needs_patch ? "" : outcome.explanation, now);
  }
  if (is_new && outcome.reason == Reason::users_store) {
    reporter_.emit_limited({EventId::ledger_problem,
                            formatted("One user's files cannot be patched for now: {}.", outcome.explanation),
                            file.audience,
                            {},
                            "One user's files cannot be patched for now, because that user's holds cannot be read or "
                            "their share of the ledger is full. nvpe's log file has the details."},
                           now);
  }
  if (!is_same_file || before->outcome.code.containers.empty()) report_gpu_fit(file, now);
}

void Reconciler::report_gpu_fit(const KnownFile& file, Time now) {
  report_misfit(file, judge_unexamined(file.outcome.as_gpu_library(file.path), scope_->machine().driver.gpus), now);
}

void Reconciler::report_gpu_fit(const KnownTorch& torch, Time now) {
  const KnownFile folder{.path = torch.path,
                         .scan_root = torch.path,
                         .audience = torch.audience,
                         .outcome = {},
                         .public_length = torch.public_length};
  report_misfit(folder, judge_cuda(torch.build.cuda, scope_->machine().driver.gpus), now);
}

void Reconciler::report_misfit(const KnownFile& file, const GpuJudgement& judgement, Time now) {
  if (judgement.verdict != GpuVerdict::fails) return;
  const KnownEnvironment* environment = inventory_.environment_of(file.path);
  if (environment != nullptr && environment->kind == EnvironmentKind::cache) return;
  const Gpu& gpu = judgement.gpu;
  add_event(file, EventId::no_gpu_code,
            formatted("no code for the {}, compute capability {}", gpu.name, capability_text(gpu.capability)), now);
}

void Reconciler::add_event(const KnownFile& file, EventId id, const std::string& detail, Time now) {
  const KnownEnvironment* environment = inventory_.environment_of(file.path);
  const std::string& place = environment != nullptr ? environment->path : file.scan_root;
  reporter_.add({id, place, file.audience, file.path, detail, file.outcome.fatbin_bytes, file.outcome.reason,
                 file.path.substr(0, file.public_length)},
                now);
}

void Reconciler::note_crowding(const Audience& audience) {
  if (crowded_.insert(audience).second)
    reporter_.emit({EventId::limit_reached, crowding_text(audience), audience, {}, crowding_text(audience)});
}

}  // namespace nvpe
