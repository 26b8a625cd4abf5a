#include "client/files/operations.h"

#include <algorithm>

#include "access/restore_everywhere.h"
#include "client/ask.h"
#include "client/files/editor.h"
#include "client/files/file_search.h"
#include "client/installed_settings.h"
#include "core/base/json.h"
#include "core/base/path.h"
#include "platform/installed.h"
#include "platform/machine.h"
#include "report/service_status.h"

namespace nvpe {
namespace {

UndoGaps restore_all(Editor& editor, const RestoreRequest& request, FileResults& results) {
  const Scope scope = installed_scope();
  if (scope.scan_roots().empty())
    throw Failure(Exit::bad_usage, tr("there are no roots for --all to search. Specify the folders to restore"));
  Progress progress;
  const bool is_admin = platform::is_elevated();
  const auto report = [&](const std::string& path, const Outcome& outcome) {
    // A file that a user cannot write is someone else's to restore. An admin must see everything that is left.
    if (is_admin || outcome.reason != Reason::denied) results.push_back({{path, outcome}, false});
  };
  return restore_everywhere(
      scope.settings(), scope.machine(), editor.disks(), editor.own_ledger(),
      {.restore = [&](Disk&, const std::string& path) { return editor.restore(path, false, request); },
       .report = report,
       .on_folder = [&] { progress.step(tr("folders searched")); }});
}

// A restored file needs the patch again, but that is what the user asked for.
bool is_restored(const FileResult& result) {
  const State state = result.outcome.state;
  if (result.outcome.unrecorded) return false;
  if (state == State::invalid) return !result.named_by_user;
  return state == State::no_fatbin || state == State::healthy || state == State::needs_patch;
}

}  // namespace

Verdict FileOperation::verdict() const {
  Verdict verdict = verdict_on(files);
  verdict.add({.unchecked = ledger_problems});
  return verdict;
}

FileOperation inspect_files(const std::string& data_dir, const std::vector<std::string>& paths) {
  Editor editor(data_dir);
  FileResults files = search_files(editor.disk(), paths, [&](const std::string& path, bool) {
    Outcome outcome = editor.inspect(path);
    if (outcome.state == State::skipped) {
      outcome.state = State::needs_patch;
      outcome.explanation = tr("patch would skip it: {reason}", {{"reason", outcome.explanation}});
    }
    return outcome;
  });
  return {std::move(files), editor.ledger_problems()};
}

FileOperation patch_files(const std::string& data_dir, const PatchTargets& targets, const PatchRequest& request) {
  Editor editor(data_dir);
  if (!request.dry_run) editor.compact_own_records();
  FileSearch search(editor.disk(), [&](const std::string& path, bool) { return editor.patch(path, request); });
  for (const std::string& path : targets.paths) search.add_path(path);
  if (has_wildcard(targets.input)) {
    search.add_input_pattern(targets.input, targets.recursive);
  } else if (!targets.input.empty()) {
    search.add_path(targets.input);
  }
  FileResults files = search.take_results();
  return {std::move(files), editor.ledger_problems()};
}

std::size_t Restoration::restored_count() const {
  return std::ranges::count_if(files, [](const FileResult& file) { return file.outcome.edited; });
}

std::size_t Restoration::unpatched_count() const {
  return std::ranges::count_if(
      files, [](const FileResult& file) { return !file.outcome.edited && file.outcome.state == State::needs_patch; });
}

Verdict Restoration::verdict() const {
  Verdict verdict{.unchecked = ledger_problems};
  for (const FileResult& file : files) {
    if (!is_restored(file)) verdict.problems.push_back(explained_path(file));
  }
  return verdict;
}

Restoration restore_files(const std::string& data_dir, const std::vector<std::string>& paths,
                          const RestoreRequest& request) {
  Editor editor(data_dir);
  editor.compact_own_records();
  Restoration restoration{{}, {}, editor.are_holds_seen_by_service() || !platform::kHasService};
  UndoGaps gaps;
  if (request.all) {
    gaps = restore_all(editor, request, restoration.files);
  } else {
    const auto restore = [&](const std::string& path, bool is_named) {
      return editor.restore(path, is_named, request);
    };
    restoration.files = search_files(editor.disk(), paths, restore, FileSearch::Scratch::searched);
  }
  restoration.ledger_problems = editor.ledger_problems();
  // An unreadable ledger is reported by both.
  for (const std::string& gap : gaps.lines()) {
    if (!editor.has_ledger_problem(gap)) restoration.ledger_problems.push_back(verbatim(gap));
  }
  return restoration;
}

std::size_t stop_waiting_for_volume(const std::string& data_dir, std::uint64_t serial) {
  Editor editor(data_dir);
  const auto [disk, ledger] = editor.own_ledger();
  ledger.refresh(disk);
  const std::size_t records =
      std::ranges::count(ledger.recorded_files(), serial, [](const Identity& file) { return file.id.volume; });
  if (records == 0) {
    throw Failure(Exit::bad_usage,
                  tr("{ledger} records no files on the volume {volume}. To use the service's ledger, run this in an "
                     "elevated prompt",
                     {{"ledger", ledger.path()}, {"volume", serial_text(serial)}}));
  }
  give_up_volume(disk, std::string(parent_of(ledger.path())), serial);
  try {
    ask({Command::rescan});
  } catch (const Failure& failure) {
    // The service also reads the list when it starts.
    if (failure.exit() != Exit::unreachable && failure.exit() != Exit::denied) throw;
  }
  return records;
}

}  // namespace nvpe
