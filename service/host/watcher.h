// Change notifications for a folder. All callbacks run on the Asio thread, and none comes after the
// watch is destroyed.
#pragma once

#include "platform/windows/api.h"

#include <functional>

namespace nvpe::win {

class EventLoop;

class FolderWatch {
 public:
  enum class Action { added, removed, written };

  struct Callbacks {
    std::function<void(std::string path, Action action)> on_path;
    std::function<void()> on_batch_end;
    std::function<void()> on_overflow;
    std::function<void(const IoError&)> on_failure;  // the watch has ended
  };

  FolderWatch(EventLoop& loop, const std::string& folder, DWORD filter, bool recursive, Callbacks callbacks);
  FolderWatch(const FolderWatch&) = delete;
  FolderWatch& operator=(const FolderWatch&) = delete;
  ~FolderWatch();

  HANDLE handle() const;

 private:
  class Reader;
  std::shared_ptr<Reader> reader_;
};

}  // namespace nvpe::win
