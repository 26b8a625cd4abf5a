#include "cli/notices/listing.h"

#include "cli/notices/store.h"
#include "cli/output/answer.h"
#include "cli/output/output.h"
#include "core/base/message.h"
#include "core/base/text.h"

namespace nvpe::cli {

void print_notice(const notify::Notice& notice) {
  say(formatted("{}  {}  {}", notice.time, notice.id, notice.environment));
  Answer().say_under({}, {verbatim(notice.language == language_tag() ? notice.shown : notice.summary)});
}

void print_whether_silenced() {
  say(are_notices_silenced() ? tr("Your notices are silenced.") : tr("Your notices are not silenced."));
}

}  // namespace nvpe::cli
