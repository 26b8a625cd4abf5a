#include "cli/notices/own_environments.h"

#include "cli/commands.h"
#include "cli/output/answer.h"
#include "client/ask.h"
#include "core/base/json.h"
#include "core/base/path_key.h"
#include "notify/rules/ownership.h"
#include "platform/entries.h"
#include "platform/files.h"
#include "platform/machine.h"
#include "platform/notices.h"
#include "protocol/json.h"
#include "python/installed/known_environments.h"

namespace nvpe::cli {
namespace {

bool is_own_environment(const std::string& path, const MachineFacts& machine, Disk& disk) {
  return !machine.is_windows || notify::is_users_environment(path, {machine.own_account, platform::own_sids()},
                                                             machine.profiles, disk, platform::security_of);
}

std::vector<EnvironmentSummary> environments_of_the_service() {
  try {
    return parse_status(ask({Command::status})).environments;
  } catch (const Failure&) {
    Answer().say(tr("The service does not answer, so this list may lack some environments."), Tone::warning);
    return {};
  }
}

}  // namespace

bool is_own_environment(const std::string& path) {
  return is_own_environment(path, platform::read_machine(), *platform::open_disk(Links::follow));
}

std::vector<std::string> own_environments() {
  const MachineFacts machine = platform::read_machine_and_shell();
  const auto disk = platform::open_disk(Links::follow);
  PathMap<std::string> found;
  for (const EnvironmentSummary& summary : environments_of_the_service()) {
    if (takes_packages(summary.environment.kind)) found.emplace(summary.environment.path, summary.environment.path);
  }
  for (const std::string& path : known_environments(*disk, machine)) {
    if (environment_kind(*disk, path, peek_entries(*disk, path))) found.emplace(path, path);
  }
  std::vector<std::string> own;
  for (const auto& [key, path] : found) {
    if (is_own_environment(path, machine, *disk)) own.push_back(path);
  }
  return own;
}

}  // namespace nvpe::cli
