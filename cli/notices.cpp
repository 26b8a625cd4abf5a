// `nvpectl notices`: lists the notices that this user has received.
#include "platform/notices.h"

#include "cli/commands.h"
#include "cli/notices/listing.h"
#include "cli/notices/session.h"
#include "cli/output/output.h"
#include "core/base/json.h"
#include "core/base/verdict.h"

namespace nvpe::cli {
namespace {

notify::CheckOutcome check_for_nvpenotify(const NoticesOptions& options) {
  const auto mark = platform::let_installer_end_us();
  const notify::Session session = own_session(options.data_dir);
  if (options.check_memory) return notify::check_memory(session, own_notices());
  return notify::check_environment(session, own_notices(), {options.check_environment, options.was_postponed});
}

Json notices_json(const notify::NoticeRecord& record) {
  Json notices = Json::array();
  for (const notify::Notice& notice : record.notices()) {
    notices.push_back({{"time", notice.time},
                       {"environment", or_null(notice.environment)},
                       {"id", notice.id},
                       {"summary", notice.summary}});
  }
  return {{"notices", notices}, {"silenced", own_notices().is_silenced()}, {"damaged_lines", record.damaged_lines()}};
}

void print_notices(const notify::NoticeRecord& record) {
  if (record.damaged_lines() > 0)
    warn(tr_count("{count} line of the record of notices is damaged, and was skipped.",
                  "{count} lines of the record of notices are damaged, and were skipped.", record.damaged_lines()));
  for (const notify::Notice& notice : record.notices()) print_notice(notice);
  if (record.notices().empty()) say(tr("You have no notices."));
  if (own_notices().is_silenced()) say(tr("Your notices are off. To turn them on, run: nvpectl notices --on"));
}

}  // namespace

Exit run_notices(const NoticesOptions& options) {
  if (options.check_memory || !options.check_environment.empty())
    return static_cast<Exit>(check_for_nvpenotify(options));
  const bool is_switch = options.on || options.off;
  if (is_switch) own_notices().set_silenced(options.off);
  if (options.json) {
    print_json(notices_json(own_notices().read()));
  } else if (is_switch) {
    print_whether_silenced();
  } else {
    print_notices(own_notices().read());
  }
  return exit_code_for({});
}

}  // namespace nvpe::cli
