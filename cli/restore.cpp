#include <algorithm>

#include "access/restore_everywhere.h"
#include "cli/output/file_results.h"
#include "cli/output/output.h"
#include "client/ask.h"
#include "client/files/editor.h"
#include "client/files/file_search.h"
#include "client/installed_settings.h"
#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "platform/installed.h"
#include "platform/machine.h"

namespace nvpe::cli {
namespace {

FileResults restore_all(Editor& editor, const RestoreCommandOptions& options, UndoGaps& gaps) {
  const Scope scope = installed_scope();
  if (scope.scan_roots().empty())
    throw Failure(Exit::bad_usage, tr("there are no roots here for --all to look in. Name the folders to restore"));

  FileResults results;
  Progress progress;
  const bool is_admin = platform::is_elevated();
  const auto report = [&](const std::string& path, const Outcome& outcome) {
    // What a user may not write is somebody else's to restore. An admin must hear of all that is left.
    if (is_admin || outcome.reason != Reason::denied) results.push_back({{path, outcome}, false});
  };
  gaps = restore_everywhere(
      scope.settings(), scope.machine(), editor.disks(), editor.own_ledger(),
      {.restore = [&](Disk&, const std::string& path) { return editor.restore(path, false, options); },
       .report = report,
       .on_folder = [&] { progress.step(tr("folders searched")); }});
  return results;
}

// A restored file has the defect again, but that is what was asked for.
bool is_done(const FileResult& result) {
  const State state = result.outcome.state;
  if (result.outcome.unrecorded) return false;
  if (state == State::invalid) return !result.named_by_user;
  return state == State::no_fatbin || state == State::healthy || state == State::needs_patch;
}

void print_summary(const FileResults& results, const RestoreCommandOptions& options, bool are_holds_seen) {
  const auto restored = std::ranges::count_if(results, [](const FileResult& result) { return result.outcome.edited; });
  const auto unpatched = std::ranges::count_if(results, [](const FileResult& result) {
    return !result.outcome.edited && result.outcome.state == State::needs_patch;
  });
  if (restored == 0) {
    say(options.unrecorded
            ? tr("Nothing was restored.")
            : tr("Nothing was restored. Files that were patched with another --data-dir or by another user "
                 "need their ledger, or --unrecorded."));
  } else if (are_holds_seen) {
    say(tr_count("Restored {count} file. The service leaves restored files alone until you run nvpectl patch on them.",
                 "Restored {count} files. The service leaves restored files alone until you run nvpectl patch on them.",
                 restored));
  } else {
    say(tr_count(
        "Restored {count} file. The service does not read the holds in that --data-dir, so it may patch them again.",
        "Restored {count} files. The service does not read the holds in that --data-dir, so it may patch them again.",
        restored));
  }
  if (unpatched > 0 && are_holds_seen) {
    say(restored > 0 ? tr_count("The service will also leave alone {count} file that had no patch.",
                                "The service will also leave alone {count} files that had no patch.", unpatched)
                     : tr_count("The service will leave alone {count} file that had no patch.",
                                "The service will leave alone {count} files that had no patch.", unpatched));
  }
}

Exit give_up(Editor& editor, const RestoreCommandOptions& options) {
  const std::optional<std::uint64_t> serial = parse_serial(options.give_up);
  if (!serial) throw Failure(Exit::bad_usage, tr("--give-up takes a volume's serial number, such as 1A2B-3C4D"));
  const auto [disk, ledger] = editor.own_ledger();
  ledger.refresh(disk);
  const auto files =
      std::ranges::count(ledger.recorded_files(), *serial, [](const Identity& file) { return file.id.volume; });
  if (files == 0) {
    throw Failure(Exit::bad_usage,
                  tr("{ledger} has no file on the volume {volume}. The service's ledger needs an elevated prompt",
                     {{"ledger", ledger.path()}, {"volume", serial_text(*serial)}}));
  }
  give_up_volume(disk, std::string(parent_of(ledger.path())), *serial);
  try {
    ask({Command::rescan});
  } catch (const Failure& failure) {
    if (failure.exit() != Exit::unreachable && failure.exit() != Exit::denied) throw;  // it reads the list at its start
  }
  if (options.json) {
    print_json({{"given_up", serial_text(*serial)}, {"records", files}});
  } else {
    say(tr_count("Restoring no longer waits for the volume {volume}. The ledger keeps its {count} record.",
                 "Restoring no longer waits for the volume {volume}. The ledger keeps its {count} records.", files,
                 {{"volume", serial_text(*serial)}}));
  }
  return Exit::ok;
}

}  // namespace

Exit run_restore(const RestoreCommandOptions& options) {
  if (options.paths.empty() && !options.all && options.give_up.empty())
    throw Failure(Exit::bad_usage, tr("restore needs a file, a folder or --all"));
  Editor editor(options.data_dir);
  if (!options.give_up.empty()) return give_up(editor, options);
  editor.compact_own_records();
  const auto restore = [&](const std::string& path, bool named_by_user) {
    return editor.restore(path, named_by_user, options);
  };
  UndoGaps gaps;
  const FileResults results = options.all
                                  ? restore_all(editor, options, gaps)
                                  : search_files(editor.disk(), options.paths, restore, FileSearch::Scratch::searched);
  std::vector<std::string> problems = editor.warn_of_ledger_problems();
  for (const std::string& gap : gaps.lines()) {
    if (std::ranges::none_of(problems, [&](const std::string& problem) { return problem.starts_with(gap); }))
      warn(problems.emplace_back(gap));
  }
  if (options.json) {
    print_json({{"files", edits_json(results)}, {"problems", problems}});
  } else {
    if (!options.all || !results.empty()) print_files(results);
    print_summary(results, options, editor.are_holds_seen_by_service() || !platform::kHasService);
  }
  return problems.empty() && std::ranges::all_of(results, is_done) ? Exit::ok : Exit::needs_attention;
}

}  // namespace nvpe::cli
