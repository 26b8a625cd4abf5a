// Watches the settings file and the data folder.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "service/host/watcher.h"

namespace nvpe::win {

class OwnFileWatches {
 public:
  struct Callbacks {
    std::function<void()> on_settings_change;
    std::function<void()> on_folder_deleted;  // in the data folder
  };

  OwnFileWatches(EventLoop& loop, std::string settings_file, std::string data_folder, Callbacks callbacks)
      : loop_(loop),
        settings_file_(std::move(settings_file)),
        data_folder_(std::move(data_folder)),
        callbacks_(std::move(callbacks)) {}

  // A watch that cannot start is no error, because the service also reads its files on a timer.
  void start_missing();

 private:
  using Filter = std::function<bool(std::string_view path, FolderWatch::Action action)>;

  void start(std::optional<FolderWatch>& watch, const std::string& folder, DWORD changes, const Filter& matters,
             const std::function<void()>& on_change);

  EventLoop& loop_;
  std::string settings_file_;
  std::string data_folder_;
  Callbacks callbacks_;
  std::optional<FolderWatch> settings_watch_;
  std::optional<FolderWatch> data_watch_;
};

}  // namespace nvpe::win
