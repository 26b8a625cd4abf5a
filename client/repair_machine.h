// Connects the repair library to this machine.
#pragma once

#include <memory>

#include "client/examination.h"
#include "client/importer.h"
#include "client/step_progress.h"
#include "repair/context.h"

namespace nvpe {

class RepairMachine {
 public:
  // The examination must not be read again. Without a `project_folder`, it takes the project that holds the
  // environment.
  RepairMachine(Examination& examination, MutableDisk& disk, StepProgress& progress,
                const std::string& project_folder = {}, Runner* runner = nullptr);

  const repair::Context& context() const { return context_; }

 private:
  ScratchFolder scratch_;
  platform::SystemRunner runner_;
  repair::Context context_;
};

// Throws Failure, with the job, if a Python of the environment is running or one of its libraries is loaded.
void refuse_if_in_use(const CheckContext& context);

}  // namespace nvpe
