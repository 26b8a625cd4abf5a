#include "client/installed_settings.h"

#include "client/files/typed_path.h"
#include "config/settings_file.h"
#include "core/base/path.h"
#include "core/patch/data_folder.h"
#include "platform/files.h"
#include "platform/installed.h"
#include "platform/machine.h"

namespace nvpe {

std::vector<Assignment> read_settings_file(const std::string& path, const std::string& name) {
  const auto disk = platform::open_disk(Links::follow);
  return parse_settings_file(read_text(*disk->open(path, Access::read), 0, kMaxSettingsSize + 1), name);
}

Scope installed_scope() {
  Settings settings = installed_settings().settings;
  MachineFacts machine = platform::read_machine();
  machine.accounts = platform::look_up_accounts(settings);
  return {std::move(settings), std::move(machine)};
}

ResolvedSettings installed_settings() {
  const std::optional<std::string> file = platform::installed_settings_file();
  std::vector<Assignment> assignments;
  try {
    if (file && is_on_disk(*file)) assignments = read_settings_file(*file, *file);
  } catch (const IoError& error) {
    if (!file || (error.fault() != Fault::denied && error.fault() != Fault::busy)) throw;
    // Only admins can open the file itself.
    const std::string copy = join_path(join_path(parent_of(*file), kDataFolderName), kPublishedSettingsFile);
    assignments = read_settings_file(copy, *file);
  }
  return resolve_settings(assignments, platform::windows_variable, platform::read_policy());
}

}  // namespace nvpe
