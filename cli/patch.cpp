#include "cli/output/file_results.h"
#include "cli/output/output.h"
#include "client/files/editor.h"
#include "client/files/file_search.h"
#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/path.h"

namespace nvpe::cli {
namespace {

FileResults patch_all(Editor& editor, const PatchCommandOptions& options) {
  FileSearch search(editor.disk(), [&](const std::string& path, bool) { return editor.patch(path, options); });
  for (const std::string& path : options.paths) search.add_path(path);
  if (has_wildcard(options.input)) {
    search.add_input_pattern(options.input, options.recursive);
  } else if (!options.input.empty()) {
    search.add_path(options.input);
  }
  return search.take_results();
}

}  // namespace

Exit run_patch(const PatchCommandOptions& options) {
  if (options.paths.empty() && options.input.empty())
    throw Failure(Exit::bad_usage, tr("patch needs a file, a folder or --input GLOB"));
  Editor editor(options.data_dir);
  if (!options.dry_run) editor.compact_own_records();
  const FileResults results = patch_all(editor, options);
  editor.warn_of_ledger_problems();
  if (options.json) {
    print_json({{"files", edits_json(results)}});
  } else {
    print_files(results);
    print_next_steps(results, tr("run this again without --dry-run"));
  }
  return exit_for(results);
}

}  // namespace nvpe::cli
