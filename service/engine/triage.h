// Turns notifications into tasks. They are only hints, so they schedule checks and change no state.
#pragma once

#include "service/engine/inventory.h"
#include "service/engine/scheduler.h"

namespace nvpe {

class Triage {
 public:
  Triage(Scheduler& scheduler, const Inventory& inventory) : scheduler_(scheduler), inventory_(inventory) {}

  void on_change(const Change& change, const Scope& scope, Time now);
  // Rechecks the patched files that may have gained a hard link in an excluded folder.
  void recheck_relinked(Time now);
  Time next_wake() const { return relinked_due_; }

 private:
  void on_excluded_change(const Change& change, Time now);
  void on_library_change(const Change& change, Time now);
  void on_folder_change(const Change& change, const Scope& scope, bool is_in_environment, Time now);

  Scheduler& scheduler_;
  const Inventory& inventory_;
  PathSet relinked_names_;  // of libraries that have turned up in excluded folders
  Time relinked_due_ = Time::max();
};

}  // namespace nvpe
