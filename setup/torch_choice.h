// The GPU decides torch's build, and its release too where the project's own cannot run on that GPU.
#pragma once

#include "setup/wishes.h"

namespace nvpe::setup {

struct TorchChoice {
  Arguments overrides{};
  Arguments constraints{};
  std::string backend{};
  Message note{};
  Message obstacle{};  // if there is no build for this GPU and Python
};

// `resolved` has the release that the project would get without a GPU.
TorchChoice torch_for(const Context& context, const Wishes& wishes, const Resolution& resolved,
                      const std::string& python);

}  // namespace nvpe::setup
