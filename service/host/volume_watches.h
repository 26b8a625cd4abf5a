// One recursive watch at the top of each volume. That folder cannot be renamed or deleted, so the
// handle is in nobody's way, and roots may come and go beneath it.
#pragma once

#include <map>

#include "service/engine/reconciler.h"
#include "service/host/watcher.h"

namespace nvpe::win {

class VolumeWatches {
 public:
  // `on_update` runs after each update of the engine. Without `service`, ejection is not detected.
  VolumeWatches(EventLoop& loop, Reconciler& engine, Reporter& reporter, SERVICE_STATUS_HANDLE service,
                std::function<void()> on_update);

  // Watches what the engine's scope needs, and has each newly watched volume scanned.
  void update();
  // Lets go of the volume that `handle` is on, until the next update.
  void release(HANDLE handle);

  std::vector<std::string> problems() const;

 private:
  struct Watched {
    // A notification does not say whether it names a folder, so folders have a watch of their own.
    std::optional<FolderWatch> folders;
    std::optional<FolderWatch> files;
    Owned<HDEVNOTIFY, UnregisterDeviceNotification> ejection;
    std::string problem;
  };

  void arm(const std::string& volume, Watched& watched);
  void give_up(Watched& watched, const std::string& problem);

  EventLoop& loop_;
  Reconciler& engine_;
  Reporter& reporter_;
  SERVICE_STATUS_HANDLE service_;
  std::function<void()> on_update_;
  std::map<std::string, Watched> volumes_;
};

}  // namespace nvpe::win
