// There is no service on Linux.
#include "platform/installed.h"

#include "core/base/message.h"
#include "core/base/path.h"
#include "platform/files.h"
#include "platform/machine.h"

namespace nvpe::platform {

std::string user_data_folder() {
  const std::string home = variable("HOME").value_or(real_path("."));
  return join_path(variable("XDG_STATE_HOME").value_or(join_path(home, ".local/state")), "nvpe");
}

std::vector<std::string> data_folders() { return {user_data_folder()}; }

std::optional<std::string> installed_settings_file() { return std::nullopt; }

std::vector<Assignment> read_policy() { return {}; }

std::string call_service(const std::string& /*request*/) {
  throw IoError(Fault::other, "reach", tr("the nvpe service"), tr("it runs on Windows only"));
}

}  // namespace nvpe::platform
