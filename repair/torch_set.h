// torch moves together with torchvision, torchaudio, xformers and NumPy, and a CUDA build stays a CUDA build.
#pragma once

#include <optional>

#include "diagnose/doctor/doctor.h"

namespace nvpe::repair {

bool is_in_torch_set(std::string_view package);

// Replaces the request's ranges on torch and its companions with the nearest builds that meet them and run on these
// GPUs. Returns why there are none, or nothing.
std::optional<Message> move_torch_as_a_set(PackageRequest& request, const CheckContext& context);

}  // namespace nvpe::repair
