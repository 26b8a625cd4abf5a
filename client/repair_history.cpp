#include "client/repair_history.h"

#include "client/feedback.h"
#include "client/files/typed_path.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "platform/entries.h"
#include "platform/events.h"
#include "platform/installed.h"
#include "platform/machine.h"
#include "protocol/events.h"

namespace nvpe {
namespace {

Event event_for(const Edit& edit, const std::vector<std::string>& packages) {
  const std::string deed =
      formatted("{} {}", edit.by, edit.action == EditAction::repaired ? "repaired" : "undid the last repair of");
  Event event{
      .id = EventId::repaired,
      .message = formatted("{} {}.", deed, edit.path),
      .fields = {
          .environment = edit.path, .count = packages.size(), .reason = std::string(kEditActions.name(edit.action))}};
  if (!packages.empty()) event.message += formatted(" Packages: {}.", joined(packages, ", "));
  // Every user can read the Event Log.
  for (const Profile& profile : platform::read_machine().profiles) {
    if (!is_within(edit.path, profile.path)) continue;
    event.audience = Audience::account(profile.sid);
    event.public_message = formatted("{} an environment in {}.", deed, profile.path);
    event.public_environment = profile.path;
  }
  return event;
}

}  // namespace

void record_repair(const std::string& data_dir, EditAction action, const std::string& environment,
                   const std::vector<std::string>& packages) {
  const Edit edit = edit_of(action, environment, {}, platform::own_account_name());
  const std::string folder = data_dir.empty() ? platform::data_folders().front() : typed_path(data_dir);
  const std::unique_ptr<MutableDisk> disk = platform::open_mutable_disk();
  try {
    create_folders(*disk, folder);
  } catch (const IoError&) {  // NOLINT(bugprone-empty-catch): saving then fails, and says why
  }
  HistoryWriter history(*disk, folder);
  history.add(edit);
  history.save();
  if (!history.problem().empty()) warn(verbatim(history.problem()));
  if (platform::kHasService && platform::is_elevated() && !platform::report_event(event_for(edit, packages)))
    warn(tr("the repair could not be recorded in the Event Log"));
}

}  // namespace nvpe
