// Starts an environment's own Python, as its activation would.
#pragma once

#include <string>

#include "diagnose/confirm/imports.h"
#include "platform/programs.h"

namespace nvpe {

// An empty folder of our own, so that nothing in the user's working folder is taken for a module or a setting.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Throws Failure unless this nvpectl can and may start that Python.
void require_right_to_run(const CheckContext& context);

Program python_of(const CheckContext& context, const ScratchFolder& scratch);

// A few at a time, with progress on standard error. Throws Interrupted.
void run_trials(const CheckContext& context, ImportChecks& trials);

}  // namespace nvpe
