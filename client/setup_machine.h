// Connects the setup library to this machine.
#pragma once

#include "client/examination.h"
#include "client/scratch_folder.h"
#include "client/step_progress.h"
#include "platform/programs.h"
#include "repair/repair.h"
#include "setup/setup.h"

namespace nvpe {

class SetupMachine {
 public:
  // Without `gpus`, it takes the machine's own.
  SetupMachine(setup::Request request, const std::optional<std::vector<Gpu>>& gpus, StepProgress& progress);

  const setup::Context& context() const { return context_; }

 private:
  std::unique_ptr<MutableDisk> disk_;
  MachineFacts machine_;
  ScratchFolder scratch_;
  platform::SystemRunner runner_;
  setup::Context context_;
};

// If the project's requirements have wheels for another Python than this one, a sentence that names it and gives the
// command. It asks the index, and builds nothing.
std::optional<Message> advice_for_another_python(const std::string& project, const std::string& python);

}  // namespace nvpe
