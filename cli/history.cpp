#include "cli/output/output.h"
#include "client/files/typed_path.h"
#include "client/history_listing.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "protocol/json.h"

namespace nvpe::cli {
namespace {

constexpr NameTable<EditAction, kEditActions.rows.size(), Translatable> kActionTitles{
    {{{EditAction::patched, tr_later("patched")},
      {EditAction::restored, tr_later("restored")},
      {EditAction::repaired, tr_later("repaired")},
      {EditAction::repair_undone, tr_later("repair undone")}}}};

Message no_changes_sentence(const std::string& folder, const std::string& earliest) {
  const NamedValues values{{"path", folder}, {"time", earliest}};
  if (earliest.empty())
    return folder.empty() ? tr("No changes are recorded.") : tr("No changes are recorded in {path}.", values);
  return folder.empty() ? tr("No changes are recorded since {time}.", values)
                        : tr("No changes are recorded in {path} since {time}.", values);
}

void print_edits(const std::vector<Edit>& edits) {
  Table rows{{tr("TIME"), tr("ACTION"), tr("BY"), tr("GPU CODE"), tr("PATH")}};
  for (const Edit& edit : edits) {
    rows.push_back({verbatim(edit.time), tr(kActionTitles.name(edit.action)), verbatim(edit.by),
                    verbatim(edit.fatbin_bytes > 0 ? human_size(edit.fatbin_bytes) : "-"), verbatim(edit.path)});
  }
  print_table(rows, {3});
}

}  // namespace

Exit run_history(const HistoryOptions& options) {
  const std::string earliest = earliest_time(options.since, std::chrono::system_clock::now());
  const std::string folder = options.path.empty() ? "" : typed_path(options.path);
  const HistoryListing listing = read_histories(options.data_dir);
  const std::vector<Edit> edits = listing.edits(folder, earliest);
  const Verdict& verdict = listing.verdict();
  warn_of_each(verdict.unchecked);
  if (options.json) {
    print_json({{"changes", json_of(HistoryPage{edits}).at("changes")}, {"problems", texts_of(verdict.unchecked)}});
  } else if (edits.empty()) {
    say(no_changes_sentence(folder, earliest));
  } else {
    print_edits(edits);
  }
  return exit_code_for(verdict);
}

}  // namespace nvpe::cli
