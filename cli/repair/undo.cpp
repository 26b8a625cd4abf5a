// `nvpectl repair --undo`. It starts no program and needs no network.
#include "cli/commands.h"
#include "cli/output/answer.h"
#include "cli/output/output.h"
#include "cli/repair/readiness.h"
#include "client/examination.h"
#include "client/files/editor.h"
#include "client/trust.h"
#include "core/base/json.h"
#include "core/base/message.h"
#include "core/base/text.h"

namespace nvpe::cli {
namespace {

void restore_patched(const RepairOptions& options, const std::vector<std::string>& paths) {
  Editor editor(options.data_dir);
  for (const std::string& path : paths) {
    const Outcome outcome = editor.restore(path, true, {});
    if (!outcome.writable)
      throw Failure(Exit::needs_attention, tr("the patch of {path} cannot be taken back: {reason}",
                                              {{"path", path}, {"reason", outcome.explanation}}));
  }
}

void undo_last(WayBack& way_back, const RepairOptions& options) {
  if (const std::vector<std::string> changed = way_back.changed_since_last(); !changed.empty())
    throw Failure(Exit::needs_attention, tr("packages or files were installed or changed since the repair, and an undo "
                                            "could harm them, so nothing was changed: {names}",
                                            {{"names", some_of(changed)}}));
  restore_patched(options, way_back.patched_by_last());
  way_back.undo_last();
}

}  // namespace

Exit run_undo(const RepairOptions& options) {
  Examination examination({options.data_dir, options.environment});
  const CheckContext context = examination.context();
  const std::string& top = context.examined.environment.path;
  const bool was_cut_off = WayBack::is_unfinished(top);
  if (!was_cut_off && !WayBack::has_last(top))
    throw Failure(Exit::needs_attention, tr("there is no repair to take back in {path}", {{"path", top}}));
  refuse_others_code_if_elevated(context);
  refuse_if_in_use(context);
  if (!has_consent(options, tr("Take back the last repair of {path}?", {{"path", top}})))
    throw Failure(Exit::needs_attention, tr("nothing was changed. Add --yes to take the last repair back"));

  WayBack way_back(top);
  const bool is_in_force = !was_cut_off || WayBack::was_all_but_done(top);
  if (was_cut_off) finish_cut_off_repair(way_back, options);
  if (is_in_force) undo_last(way_back, options);
  if (options.json) {
    print_json({{"environment", top}, {"undone", true}});
  } else if (is_in_force) {
    Answer().say(tr("{path} is again as it was before the repair.", {{"path", top}}), Tone::good);
  }
  return Exit::ok;
}

}  // namespace nvpe::cli
