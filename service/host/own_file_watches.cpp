#include "service/host/own_file_watches.h"

#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe::win {

void OwnFileWatches::start_missing() {
  const auto is_settings_file = [this](std::string_view path, FolderWatch::Action /*action*/) {
    return equal_folded(name_of(path), name_of(settings_file_));
  };
  const auto is_removal = [](std::string_view /*path*/, FolderWatch::Action action) {
    return action == FolderWatch::Action::removed;
  };
  start(settings_watch_, std::string(parent_of(settings_file_)),
        FILE_NOTIFY_CHANGE_FILE_NAME | FILE_NOTIFY_CHANGE_LAST_WRITE | FILE_NOTIFY_CHANGE_SECURITY, is_settings_file,
        callbacks_.on_settings_change);
  start(data_watch_, data_folder_, FILE_NOTIFY_CHANGE_DIR_NAME, is_removal, callbacks_.on_folder_deleted);
}

void OwnFileWatches::start(std::optional<FolderWatch>& watch, const std::string& folder, DWORD changes,
                           const Filter& matters, const std::function<void()>& on_change) {
  if (watch) return;
  const auto on_path = [matters, on_change](std::string_view path, FolderWatch::Action action) {
    if (matters(path, action)) on_change();
  };
  try {
    watch.emplace(loop_, folder, changes, false,
                  FolderWatch::Callbacks{on_path, [] {}, on_change, [&watch](const IoError&) { watch.reset(); }});
  } catch (const IoError&) {
    return;
  }
}

}  // namespace nvpe::win
