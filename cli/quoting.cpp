#include "cli/quoting.h"

#include "cli/commands.h"
#include "client/files/typed_path.h"
#include "config/paths.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "platform/files.h"

namespace nvpe::cli {

void refuse_swallowed_arguments(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    const std::string_view text = unquoted(word);
    const std::size_t quote = text.find("\" ");
    if (quote == std::string_view::npos || is_on_disk(platform::real_path(word))) continue;
    throw Failure(Exit::bad_usage,
                  tr("a backslash before a closing quote made {rest} part of a path. Leave that backslash out: {path}",
                     {{"rest", trimmed(text.substr(quote + 1))}, {"path", as_argument(text.substr(0, quote))}}));
  }
}

}  // namespace nvpe::cli
