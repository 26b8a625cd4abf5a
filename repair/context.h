// All that a repair needs from the machine and from the user. Tests replace both.
#pragma once

#include <algorithm>
#include <functional>
#include <string>

#include "core/base/message.h"
#include "core/base/mutable_disk.h"
#include "core/base/runner.h"
#include "diagnose/doctor/doctor.h"
#include "python/project/project.h"

namespace nvpe::repair {

enum class Manager { pip, uv, conda };

struct Context {
  CheckContext original;  // the environment as it was read at the start; it stays valid during the repair
  MutableDisk& disk;
  Runner& runner;
  Program python;  // as activating the environment would start it
  // For a trial that cannot lie in the environment. No other user can write there.
  std::string temporary_folder;
  std::function<Diagnosis(const CheckContext&)> diagnose;
  // As `doctor --fix` would, so the machine's settings apply.
  std::function<Outcome(const std::string& library, bool dry_run)> patch;
  std::function<void(const std::string& lock)> remove_stale_lock;
  // Throws Failure if a program is using the environment.
  std::function<void()> require_unused;
  // Throws Failure if the caller must not run it. `program` is empty for the environment's own, or one that we fetched.
  std::function<void(Manager, const std::string& program)> require_trust;
  // Names the step that is under way. It may be called on any thread, but on one at a time.
  std::function<void(const Message&)> show_progress;
  // The project that the command or the environment belongs to. Its folder is empty if there is none.
  Project project{};

  const std::string& environment() const { return original.examined.environment.path; }
  bool is_elevated() const { return original.machine.is_elevated; }
  // A program without admin rights may be unable to write in the environment. And below a long path, the trial's own
  // folders could take a package's files past MAX_PATH.
  bool keeps_trial_outside() const {
    constexpr std::size_t kLongPath = 70;
    return is_elevated() || environment().size() > std::max(kLongPath, temporary_folder.size());
  }
};

}  // namespace nvpe::repair
