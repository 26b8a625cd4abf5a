#include "cli/output/file_results.h"
#include "cli/output/output.h"
#include "client/files/operations.h"
#include "core/base/json.h"

namespace nvpe::cli {
namespace {

void print_restore_summary(const Restoration& restoration, const RestoreRequest& request) {
  const std::size_t restored = restoration.restored_count();
  if (restored == 0) {
    say(request.unrecorded ? tr("Nothing was restored.")
                           : tr("Nothing was restored. To restore files that were patched by another user or with "
                                "another --data-dir, use that ledger or --unrecorded."));
  } else if (restoration.does_service_see_holds) {
    say(tr_count("Restored {count} file. The service will not patch it again until you run nvpectl patch on it.",
                 "Restored {count} files. The service will not patch them again until you run nvpectl patch on them.",
                 restored));
  } else {
    say(tr_count("Restored {count} file. The service does not read that --data-dir, so it may patch the file again.",
                 "Restored {count} files. The service does not read that --data-dir, so it may patch them again.",
                 restored));
  }
  if (const std::size_t unpatched = restoration.unpatched_count();
      unpatched > 0 && restoration.does_service_see_holds) {
    say(tr_count("{count} file was not patched, and the service will now skip it.",
                 "{count} files were not patched, and the service will now skip them.", unpatched));
  }
}

Exit run_give_up(const RestoreCommandOptions& options) {
  const std::optional<std::uint64_t> serial = parse_serial(options.give_up);
  if (!serial) throw Failure(Exit::bad_usage, tr("--give-up takes a volume's serial number, such as 1A2B-3C4D"));
  const std::size_t records = stop_waiting_for_volume(options.data_dir, *serial);
  if (options.json) {
    print_json({{"given_up", serial_text(*serial)}, {"records", records}});
  } else {
    say(tr_count("Restoring no longer waits for the volume {volume}. The ledger keeps its {count} record.",
                 "Restoring no longer waits for the volume {volume}. The ledger keeps its {count} records.", records,
                 {{"volume", serial_text(*serial)}}));
  }
  return exit_code_for({});
}

}  // namespace

Exit run_restore(const RestoreCommandOptions& options) {
  if (!options.give_up.empty()) return run_give_up(options);
  if (options.paths.empty() && !options.all)
    throw Failure(Exit::bad_usage, tr("restore needs a file, a folder or --all"));
  const Restoration restoration = restore_files(options.data_dir, options.paths, options);
  warn_of_each(restoration.ledger_problems);
  if (options.json) {
    print_json({{"files", edits_json(restoration.files)}, {"problems", texts_of(restoration.ledger_problems)}});
  } else {
    if (!options.all || !restoration.files.empty()) print_files(restoration.files);
    print_restore_summary(restoration, options);
  }
  return exit_code_for(restoration.verdict());
}

}  // namespace nvpe::cli
