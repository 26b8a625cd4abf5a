#include "repair/torch_set.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "diagnose/doctor/advice.h"
#include "python/catalog/packages.h"
#include "python/catalog/torch_builds.h"
#include "python/installed/versions.h"

namespace nvpe::repair {
namespace {

// One with a local version, such as +cu126, is doctor's choice of a build, and no limit that the program sets.
std::map<std::string, std::string> ranges_on_torch_set(const std::vector<std::string>& wanted) {
  std::map<std::string, std::string> ranges;
  for (const std::string& requirement : wanted) {
    const std::string name = name_in_requirement(requirement);
    if (!is_in_torch_set(name) || contains(requirement, "+")) continue;
    std::string& range = ranges[name];
    range += formatted("{}{}", range.empty() || requirement == name ? "" : ",", requirement.substr(name.size()));
  }
  return ranges;
}

Message no_build_for(const TorchNeeds& needs) {
  std::vector<std::string> wanted;
  wanted.reserve(needs.ranges.size());
  for (const auto& [name, range] : needs.ranges) wanted.push_back(name + range);
  return tr("The program may need {requirements}, but no such release has a CUDA build for Python {python} and {gpu}.",
            {{"requirements", some_of(wanted)},
             {"python", needs.python},
             {"gpu", needs.gpus.empty() ? tr("this driver") : describe(needs.gpus.front())}});
}

std::string pin_of_build(std::string_view name, const std::string& version, const std::string& backend) {
  const bool has_suffix = !backend.empty() && !version.ends_with('*');
  return formatted("{}=={}{}", name, version, has_suffix ? "+" + backend : "");
}

void add_set(PackageRequest& request, const TorchOffer& torch, bool moves, const TorchNeeds& needs,
             const ExaminedEnvironment& examined) {
  if (moves) request.wanted.push_back(pin_of_build(kTorch, torch.version, torch.backend));
  for (const std::string_view name : torch_companions()) {
    const bool is_installed = examined.distribution(name) != nullptr;
    if (is_installed ? moves : needs.ranges.contains(std::string(name)))
      request.wanted.push_back(pin_of_build(name, companion_version(name, torch.version), torch.backend));
  }
  request.torch_backend = torch.backend;
  if (!moves) return;
  const std::string xformers = xformers_for(torch.version);
  if (examined.distribution(kXformers) != nullptr && !xformers.empty())
    request.wanted.push_back(formatted("{}=={}", kXformers, xformers));
  if (is_in_range(torch.version, kTorchesForNumpy1)) add_once(request.wanted, std::string(kNumpy1));
}

}  // namespace

bool is_in_torch_set(std::string_view package) { return package == kTorch || is_torch_companion(package); }

std::optional<Message> move_torch_as_a_set(PackageRequest& request, const CheckContext& context) {
  const ExaminedEnvironment& examined = context.examined;
  const Distribution* present = examined.distribution(kTorch);
  const std::string cuda = examined.torch() != nullptr ? examined.torch()->cuda : "";
  const bool gets_cuda = !request.torch_backend.empty() && cuda.empty();
  const TorchNeeds needs{ranges_on_torch_set(request.wanted),
                         examined.python.version,
                         present != nullptr ? release_of(present->version) : "",
                         !cuda.empty() || gets_cuda || (present == nullptr && !context.gpus.empty()),
                         context.gpus,
                         context.machine.driver.cuda};
  if (needs.ranges.empty() || (present != nullptr && !present->conda_name.empty())) return std::nullopt;
  if (present == nullptr && !needs.needs_cuda) return std::nullopt;

  const bool may_stay = present != nullptr && request.torch_backend.empty() && needs.admits(needs.installed) &&
                        !companion_version(torch_companions().front(), needs.installed).empty();
  const std::optional<TorchOffer> offer =
      may_stay ? TorchOffer{needs.installed, cuda.empty() ? "" : torch_backend_for(cuda)} : nearest_torch(needs);
  // A CPU build that the catalog does not know can be left to the resolver.
  if (!offer) return needs.needs_cuda ? std::optional(no_build_for(needs)) : std::nullopt;
  std::erase_if(request.wanted, [](const std::string& wanted) { return is_in_torch_set(name_in_requirement(wanted)); });
  add_set(request, *offer, !may_stay, needs, examined);
  return std::nullopt;
}

}  // namespace nvpe::repair
