#include "setup/torch_choice.h"

#include "core/base/text.h"
#include "diagnose/doctor/advice.h"
#include "python/catalog/packages.h"
#include "python/catalog/torch_builds.h"
#include "python/installed/versions.h"

namespace nvpe::setup {
namespace {

Arguments builds_for(const TorchOffer& torch, const std::string& resolved) {
  Arguments builds{formatted("{}=={}+{}", kTorch, torch.version, torch.backend)};
  for (const std::string_view name : torch_companions())
    builds.push_back(formatted("{}=={}+{}", name, companion_version(name, torch.version), torch.backend));
  if (const std::string xformers = xformers_for(torch.version); !xformers.empty() && torch.version != resolved)
    builds.push_back(formatted("{}=={}", kXformers, xformers));
  return builds;
}

}  // namespace

TorchChoice torch_for(const Context& context, const Wishes& wishes, const Resolution& resolved,
                      const std::string& python) {
  const std::string name(kTorch);
  if (!resolved.versions.contains(name)) return {};
  const std::string version = release_of(resolved.versions.at(name));
  const Requirement* pin = wishes.on(name);
  TorchChoice choice;
  std::optional<TorchOffer> offer = TorchOffer{version, ""};
  if (!context.gpus.empty()) {
    TorchNeeds needs{{}, python, version, true, context.gpus, context.machine.driver.cuda};
    for (const std::string& range : {"==" + version, pin != nullptr ? pin->range : "", std::string()}) {
      needs.ranges[name] = range;
      offer = nearest_torch(needs);
      if (offer) break;
    }
    NamedValues values{{"gpu", describe(context.gpus.front())}, {"python", python}, {"wanted", version}};
    if (!offer)
      return {.obstacle = tr("nvpe knows no torch for Python {python} that runs on {gpu} with this driver. To train "
                             "without the GPU, add --cpu.",
                             values)};
    values.emplace_back("build", formatted("{}+{}", offer->version, offer->backend));
    const bool leaves_pin = pin != nullptr && !is_in_range(offer->version, pin->range);
    choice = {builds_for(*offer, version), {}, offer->backend};
    choice.note = leaves_pin ? tr("The project pins torch {wanted}, which has no build for {gpu} and this driver. Use "
                                  "torch {build}, the nearest that has one.",
                                  values)
                             : tr("Use torch {build}, which runs on {gpu}.", values);
  }
  const Requirement* on_numpy = wishes.on(kNumpy);
  if (is_in_range(offer->version, kTorchesForNumpy1) && (on_numpy == nullptr || is_in_range("1.26.4", on_numpy->range)))
    choice.constraints.emplace_back(kNumpy1);
  return choice;
}

}  // namespace nvpe::setup
