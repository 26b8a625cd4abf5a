// Detects a worker that is stuck.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/time.h"

namespace nvpe {

enum class Worker { libraries, folders, compaction };

class Watchdog {
 public:
  void started(Worker worker, Time now);
  void finished(Worker worker) { deadlines_.erase(worker); }
  bool is_running(Worker worker) const { return deadlines_.contains(worker); }

  std::vector<std::string> problems(Time now) const;
  // When a worker that is not late yet will be.
  std::optional<Time> next_deadline(Time now) const;

 private:
  std::map<Worker, Time> deadlines_;
};

}  // namespace nvpe
