// The part of a MutableDisk that the caller's ordinary disk already has.
#pragma once

#include <memory>
#include <thread>

#include "core/base/mutable_disk.h"
#include "platform/files.h"

namespace nvpe::platform {

class ForwardingDisk : public MutableDisk {
 public:
  std::unique_ptr<File> open(const std::string& path, Access access) override { return disk_->open(path, access); }
  void list(const std::string& folder, const std::function<void(const Entry&)>& visit) override {
    disk_->list(folder, visit);
  }
  std::optional<EntryKind> probe(const std::string& path) override { return disk_->probe(path); }
  void remove_file(const std::string& path) override { disk_->remove_file(path); }
  void rename_over(const std::string& from, const std::string& to) override { disk_->rename_over(from, to); }
  void pause(std::chrono::milliseconds time) override { std::this_thread::sleep_for(time); }

 private:
  std::unique_ptr<Disk> disk_ = open_disk(Links::follow);
};

}  // namespace nvpe::platform
