#include "client/files/typed_path.h"

#include "config/paths.h"
#include "core/base/failure.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "platform/files.h"
#include "platform/machine.h"

namespace nvpe {

std::string typed_path(const std::string& text) {
  if (trimmed(text).empty()) throw Failure(Exit::bad_usage, tr("a path is empty"));
  const std::string literal = platform::real_path(text);
  return is_on_disk(literal) ? literal : platform::real_path(expanded(unquoted(text), platform::variable));
}

std::string unresolved_path(const std::string& text) {
  return resolved_path(platform::real_path("."), expanded(unquoted(text), platform::variable));
}

bool is_on_disk(const std::string& real_path) {
  try {
    return platform::open_disk(Links::follow)->has_entry(real_path);
  } catch (const IoError& error) {
    return error.fault() == Fault::denied;
  }
}

}  // namespace nvpe
