#include "cli/notices/listing.h"

#include "cli/notices/session.h"
#include "cli/output/answer.h"
#include "cli/output/output.h"
#include "core/base/message.h"
#include "core/base/text.h"

namespace nvpe::cli {

void print_notice(const notify::Notice& notice) {
  say(verbatim(formatted("{}  {}  {}", notice.time, notice.id, notice.environment)));
  Answer().say_under({}, {verbatim(notice.language == language_tag() ? notice.shown : notice.summary)});
}

void print_whether_silenced() {
  say(own_notices().is_silenced() ? tr("Your notices are off.") : tr("Your notices are on."));
}

}  // namespace nvpe::cli
