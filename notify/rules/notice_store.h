// One user's notices on the disk. All functions throw IoError.
#pragma once

#include <functional>
#include <string>

#include "core/base/mutable_disk.h"
#include "notify/rules/notice_record.h"

namespace nvpe::notify {

class NoticeStore {
 public:
  NoticeStore(MutableDisk& disk, std::string folder) : disk_(disk), folder_(std::move(folder)) {}

  NoticeRecord read() const;
  // Under a lock, since a user can be logged on twice.
  void update(const std::function<void(NoticeRecord&)>& change) const;

  bool is_silenced() const;
  void set_silenced(bool wanted) const;

 private:
  std::string record_path() const;
  std::string silence_path() const;

  MutableDisk& disk_;
  std::string folder_;
};

}  // namespace nvpe::notify
