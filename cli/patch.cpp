#include "cli/output/file_results.h"
#include "cli/output/output.h"
#include "client/files/operations.h"
#include "core/base/json.h"

namespace nvpe::cli {

Exit run_patch(const PatchCommandOptions& options) {
  if (options.paths.empty() && options.input.empty())
    throw Failure(Exit::bad_usage, tr("patch needs a file, a folder or --input GLOB"));
  const FileOperation patching = patch_files(options.data_dir, options, options);
  warn_of_each(patching.ledger_problems);
  if (options.json) {
    print_json({{"files", edits_json(patching.files)}, {"problems", texts_of(patching.ledger_problems)}});
  } else {
    print_files(patching.files);
    print_next_steps(patching.files, tr("run this again without --dry-run"));
  }
  return exit_code_for(patching.verdict());
}

}  // namespace nvpe::cli
