// PyTorch's own builds, and the versions of its companions that go with each.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/machine/facts.h"

namespace nvpe {

struct TorchOffer {
  std::string version;
  std::string backend;  // "cu126"
};

// A build for this GPU and Python, and if possible for this driver and of the version that is installed.
std::optional<TorchOffer> torch_offer(Capability gpu, const Driver& driver, std::string_view python,
                                      std::string_view installed);

// The version of torchvision, torchaudio or triton-windows for this torch, as "0.13.1" or "3.2.*". Empty if unknown.
std::string companion_version(std::string_view companion, std::string_view torch);

}  // namespace nvpe
