#include "python/catalog/offers.h"

#include <tuple>

#include "core/base/text.h"
#include "core/base/versions.h"

namespace nvpe {
namespace {

GpuCode code_of(const GpuOffer& offer) {
  std::set<Target> targets;
  for (const std::string_view name : offer.targets) targets.insert(parse_target(name));
  return targets.empty() ? GpuCode{} : GpuCode{{{targets, 1}}};
}

}  // namespace

const GpuOffer* gpu_offer(const FrameworkProfile& profile, Capability gpu, const Driver& driver,
                          std::string_view python, std::string_view cuda) {
  const auto merit = [&](const GpuOffer& offer) {
    const bool suits_driver = !driver.cuda.is_known() || driver.cuda[0] >= offer.cuda_major;
    return std::tuple(suits_driver, !code_of(offer).needs_compiling(gpu), leading_number(cuda) == offer.cuda_major);
  };
  const GpuOffer* best = nullptr;
  for (const GpuOffer& offer : profile.gpu_offers) {
    if (code_of(offer).fit(gpu) != Fit::all ||
        (!python.empty() && !Version::parse(python).release_meets(offer.pythons)))
      continue;
    if (best == nullptr || merit(offer) > merit(*best)) best = &offer;
  }
  return best;
}

}  // namespace nvpe
