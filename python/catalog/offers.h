// Which of a framework's builds on PyPI to recommend.
#pragma once

#include "core/machine/facts.h"
#include "python/catalog/profile.h"

namespace nvpe {

// The best build for this GPU and Python, or null. An empty `python` means any. The driver counts most, then code that
// need not be compiled, and then the CUDA that the environment has already.
const GpuOffer* gpu_offer(const FrameworkProfile& profile, Capability gpu, const Driver& driver,
                          std::string_view python, std::string_view cuda);

}  // namespace nvpe
