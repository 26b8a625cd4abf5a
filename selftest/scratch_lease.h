#pragma once

#include "client/ask.h"
#include "core/base/failure.h"
#include "core/base/json.h"

namespace nvpe::selftest {

// While this lives, the service keeps what happens in the folder out of its history, counts and events. It accepts that
// only from an admin. The folder must exist, so that nobody else can take its name, and be removed before this ends.
class ScratchLease {
 public:
  explicit ScratchLease(std::string folder) : folder_(std::move(folder)) { notify_service(true); }
  ScratchLease(const ScratchLease&) = delete;
  ScratchLease& operator=(const ScratchLease&) = delete;
  ~ScratchLease() { notify_service(false); }  // NOLINT(bugprone-exception-escape): only running out of memory escapes

 private:
  void notify_service(bool is_in_use) const {
    try {
      ask({.command = Command::selftest, .path = folder_, .with_scratch = is_in_use});
    } catch (const Failure&) {
      return;  // then its files count like any others
    }
  }

  std::string folder_;
};

}  // namespace nvpe::selftest
