#include "client/installed_settings.h"

#include "client/files/typed_path.h"
#include "config/settings_file.h"
#include "core/base/path.h"
#include "core/patch/data_folder.h"
#include "platform/files.h"
#include "platform/installed.h"
#include "platform/machine.h"

namespace nvpe {
namespace {

// The service keeps a copy of the last valid file, which every user can read.
std::string published_copy_of(const std::string& file) {
  return join_path(join_path(parent_of(file), kDataFolderName), kPublishedSettingsFile);
}

std::vector<Assignment> last_valid_file(const std::string& file) {
  try {
    std::vector<Assignment> assignments = read_settings_file(file, file);
    resolve_settings(assignments, platform::windows_variable);
    return assignments;
  } catch (const std::runtime_error&) {
    const std::string copy = published_copy_of(file);
    return is_on_disk(copy) ? read_settings_file(copy, file) : std::vector<Assignment>{};
  }
}

}  // namespace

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
    assignments = read_settings_file(published_copy_of(*file), *file);
  }
  return resolve_settings(assignments, platform::windows_variable, platform::read_policy());
}

std::string installed_report_to() {
  const std::optional<std::string> file = platform::installed_settings_file();
  std::vector<Assignment> policy = platform::read_policy();
  std::erase_if(policy, [](const Assignment& assignment) { return assignment.name != "report_to"; });
  return resolve_settings(file ? last_valid_file(*file) : std::vector<Assignment>{}, platform::windows_variable, policy)
      .settings.report_to;
}

}  // namespace nvpe
