#include "service/host/volume_watches.h"

#include <dbt.h>

#include <algorithm>

#include "core/base/text.h"

namespace nvpe::win {

VolumeWatches::VolumeWatches(EventLoop& loop, Reconciler& engine, Reporter& reporter, SERVICE_STATUS_HANDLE service,
                             std::function<void()> on_update)
    : loop_(loop), engine_(engine), reporter_(reporter), service_(service), on_update_(std::move(on_update)) {}

void VolumeWatches::update() {
  const std::vector<std::string> wanted = engine_.scope().volumes_to_watch();
  std::erase_if(volumes_, [&](const auto& entry) { return std::ranges::find(wanted, entry.first) == wanted.end(); });
  for (const std::string& volume : wanted) {
    Watched& watched = volumes_[volume];
    if (watched.files) continue;
    try {
      arm(volume, watched);
      engine_.on_new_watch(volume, Clock::now());
    } catch (const IoError& error) {
      give_up(watched, error.what());
    }
  }
}

void VolumeWatches::release(HANDLE handle) {
  for (auto& [volume, watched] : volumes_) {
    if (watched.files && watched.files->handle() == handle) give_up(watched, "");
  }
}

std::vector<std::string> VolumeWatches::problems() const {
  std::vector<std::string> problems;
  for (const auto& [volume, watched] : volumes_) {
    if (!watched.problem.empty()) problems.push_back(watched.problem);
  }
  return problems;
}

void VolumeWatches::arm(const std::string& volume, Watched& watched) {
  const auto callbacks = [&](bool is_folder) {
    return FolderWatch::Callbacks{
        .on_path =
            [this, is_folder](std::string path, FolderWatch::Action action) {
              engine_.on_change({.path = std::move(path),
                                 .is_folder = is_folder,
                                 .is_removal = action == FolderWatch::Action::removed,
                                 .is_write = action == FolderWatch::Action::written},
                                Clock::now());
            },
        .on_batch_end = on_update_,
        .on_overflow =
            [this, volume] {
              engine_.on_overflow(volume, Clock::now());
              on_update_();
            },
        .on_failure = [this, &watched](const IoError& error) { give_up(watched, error.what()); }};
  };
  watched.folders.emplace(loop_, volume, FILE_NOTIFY_CHANGE_DIR_NAME, true, callbacks(true));
  const FolderWatch& files = watched.files.emplace(
      loop_, volume, FILE_NOTIFY_CHANGE_FILE_NAME | FILE_NOTIFY_CHANGE_SIZE | FILE_NOTIFY_CHANGE_LAST_WRITE, true,
      callbacks(false));
  watched.problem.clear();
  if (service_ == nullptr) return;
  DEV_BROADCAST_HANDLE device{};
  device.dbch_size = sizeof device;
  device.dbch_devicetype = DBT_DEVTYP_HANDLE;
  device.dbch_handle = files.handle();
  watched.ejection.reset(RegisterDeviceNotificationW(service_, &device, DEVICE_NOTIFY_SERVICE_HANDLE));
}

// The device registration stays: ending it would wait for the notification that may be waiting for us.
void VolumeWatches::give_up(Watched& watched, const std::string& problem) {
  if (!problem.empty() && problem != watched.problem) {
    reporter_.emit({EventId::root_unavailable, formatted("A volume cannot be watched for changes: {}.", problem)});
  }
  watched.folders.reset();
  watched.files.reset();
  watched.problem = problem;
}

}  // namespace nvpe::win
