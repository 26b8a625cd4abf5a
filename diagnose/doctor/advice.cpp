#include "diagnose/doctor/advice.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "diagnose/doctor/checks.h"
#include "python/catalog/nvidia.h"
#include "python/catalog/offers.h"
#include "python/catalog/packages.h"
#include "python/catalog/torch_builds.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

void advise_to_build_torch(const CheckContext& context, Capability gpu, Finding& finding) {
  add_all(finding.actions,
          {gpu < 50 ? tr("No current torch build supports this GPU. Try an older wheel first. To build from source:")
                    : tr("nvpe knows no torch build for this GPU and Python. Try the newest release first. To build "
                         "from source:"),
           SetVariable{"TORCH_CUDA_ARCH_LIST", capability_text(gpu)}});
  add_all(finding.further_advice, source_build_checklist(context));
}

std::string pinned_build(std::string_view name, const std::string& version, const std::string& backend) {
  return version.ends_with('*') ? formatted("{}=={}", name, version) : formatted("{}=={}+{}", name, version, backend);
}

void advise_for_torch(const CheckContext& context, const Framework& torch, Capability gpu, Finding& finding) {
  const ExaminedEnvironment& examined = context.examined;
  const auto offer = torch_offer_for(context, gpu);
  if (!offer) return advise_to_build_torch(context, gpu, finding);
  PackageRequest request{.wanted = {pinned_build(kTorch, offer->version, offer->backend)},
                         .torch_backend = offer->backend};
  for (const std::string_view name : torch_companions()) {
    if (examined.distribution(name) != nullptr)
      request.wanted.push_back(pinned_build(name, companion_version(name, offer->version), offer->backend));
  }
  ChangePackages change = change_packages(examined, std::move(request));
  const Distribution* present = examined.distribution_of(torch);
  change.is_for_repair = present != nullptr && present->conda_name.empty();
  add_all(finding.actions,
          {tr("Install a torch build that supports this GPU, from PyTorch's own package index:"), std::move(change)});
}

void advise_to_take(const CheckContext& context, const Framework& framework, const GpuOffer& offer, Finding& finding) {
  const ExaminedEnvironment& examined = context.examined;
  const std::string_view wanted = offer.requirements.front();
  const std::vector<const Distribution*> owners = owners_of(framework, examined.distributions);
  PackageRequest request{.wanted = {offer.requirements.begin(), offer.requirements.end()}};
  if (owners.size() != 1 || owners.front()->name != name_in_requirement(wanted) ||
      !owners.front()->conda_name.empty()) {
    for (const Distribution* owner : owners) request.remove.push_back(owner->name);
  }
  ChangePackages change = change_packages(examined, std::move(request));
  // Going back to a release that can use a GPU on Windows is a choice about the user's code.
  change.is_for_repair = !framework.is_among(framework.profile->no_gpu_on_windows) &&
                         std::ranges::all_of(owners, &std::string::empty, &Distribution::conda_name);
  finding.actions.emplace_back(std::move(change));
  if (framework.cuda.empty() && offer.cuda_major > 0)
    finding.actions.emplace_back(
        tr("That build also needs NVIDIA's libraries for CUDA {version}. Run nvpectl doctor again to get them.",
           {{"version", offer.cuda_major}}));
}

}  // namespace

Message describe(const Gpu& gpu) {
  return tr("{gpu} (compute capability {capability})",
            {{"gpu", tr_if_known(gpu.name)}, {"capability", capability_text(gpu.capability)}});
}

std::optional<TorchOffer> torch_offer_for(const CheckContext& context, Capability gpu) {
  const Framework* torch = context.examined.torch();
  // Course code may need its version. An old build with CUDA that fails here is better left behind.
  const bool keeps_version = torch != nullptr && (torch->cuda.empty() || torch->is_among(">=2.7"));
  return torch_offer(gpu, context.machine.driver, context.examined.python.version, keeps_version ? torch->version : "");
}

// Locking the folder now would make an admin trust whatever has been planted there.
Message reason_to_rebuild() {
  return tr(
      "Users can add files to this environment, and only an admin can change it, so nobody can repair it safely. "
      "Rebuild it in an admin-only folder, and then delete the old one. Run this in an elevated prompt, from a folder "
      "that "
      "has the course's requirements and that only admins can change:");
}

std::string rebuild_command(const std::string& environment) {
  const std::string_view name = name_of(environment);
  const bool says_nothing = std::ranges::count(std::array{".venv", "venv", "env"}, folded(name)) > 0;
  const std::string folder =
      join_path(R"(C:\Program Files\Python environments)", says_nothing ? name_of(parent_of(environment)) : name);
  return "nvpectl setup --into " + as_argument(folder);
}

void recommend_next_step(Finding& finding, const std::string& environment, std::optional<Writers> writers,
                         std::optional<Capability> gpu) {
  if (writers != Writers::mixed) return recommend_repair(finding, environment, gpu);
  if (!finding.is_problem() || !finding.can_be_repaired()) return;
  finding.actions = {reason_to_rebuild(),
                     shell_command(rebuild_command(environment) + (gpu ? " --gpu " + capability_text(*gpu) : ""))};
}

void advise_for_gpu(const CheckContext& context, const Framework& framework, Capability gpu, Finding& finding) {
  const FrameworkProfile& profile = *framework.profile;
  const ExaminedEnvironment& examined = context.examined;
  add_subject(context, framework, finding);
  if (profile.id == FrameworkId::torch) return advise_for_torch(context, framework, gpu, finding);
  const Framework* torch = examined.torch();
  const std::string& cuda = torch != nullptr && !torch->cuda.empty() ? torch->cuda : framework.cuda;
  const auto offer_for = [&](std::string_view python) {
    return gpu_offer(profile, gpu, context.machine.driver, python, cuda);
  };
  finding.actions.emplace_back(profile.gpu_advice.english.empty() ? tr("Install a release that was built for this GPU.")
                                                                  : tr(profile.gpu_advice));
  if (const GpuOffer* offer = offer_for(examined.python.version)) {
    advise_to_take(context, framework, *offer, finding);
  } else if (const GpuOffer* other = offer_for("")) {
    finding.actions.emplace_back(tr(
        "{package} needs python{range}, but this is Python {version}. Create a new environment for it.",
        {{"version", examined.python.version}, {"package", other->requirements.front()}, {"range", other->pythons}}));
  } else if (!profile.gpu_offers.empty()) {
    finding.actions.emplace_back(tr("nvpe knows no build on PyPI that supports this GPU."));
  }
}

void advise_for_cuda_libraries(const CheckContext& context, const Framework* framework, const Lines& names,
                               Finding& finding) {
  std::string cuda = framework != nullptr ? framework->cuda : "";
  std::string cudnn;
  for (const std::string& name : names) {
    if (cuda.empty()) cuda = cuda_version_of(name);
    if (cudnn.empty()) cudnn = cudnn_version_of(name);
  }
  if (cuda.empty())
    return add_once(finding.actions, tr("Install the CUDA and cuDNN versions that the package was built for."));
  std::set<std::string> wheels;
  for (const std::string& name : names) {
    const std::string wheel = nvidia_wheel_with(name, cuda, context.gpus);
    const bool is_tensorrts = is_tensorrt_wheel(wheel) && framework != nullptr && !framework->version.empty();
    wheels.insert(is_tensorrts ? formatted("{}=={}", wheel, framework->version) : wheel);
  }
  wheels.erase("");
  const PackageManager& manager = context.examined.manager;
  const auto install = [&](PackageRequest request) { return change_packages(context.examined, std::move(request)); };
  if (framework != nullptr && framework->profile->id == FrameworkId::tensorrt && !wheels.empty()) {
    return add_all(finding.actions, {tr("TensorRT's DLLs are in a separate package, which pip downloads from NVIDIA:"),
                                     install({.wanted = {wheels.begin(), wheels.end()}})});
  }
  finding.actions.emplace_back(
      cudnn.empty() ? tr("The package needs CUDA {cuda}. Other major versions do not work.", {{"cuda", cuda}})
                    : tr("The package needs CUDA {cuda} and cuDNN {cudnn}. Other major versions do not work.",
                         {{"cuda", cuda}, {"cudnn", cudnn}}));
  if (manager.is_conda()) {
    finding.actions.emplace_back(install({.conda_wanted = conda_cuda_packages(cuda, cudnn, context.gpus)}));
  } else if (wheels.empty()) {
    finding.actions.emplace_back(tr("Ask an admin to install them from NVIDIA, and to add their bin folders to PATH."));
    finding.who = Who::admin;
  } else {
    add_all(finding.actions, {tr("Install NVIDIA's wheels:"), install({.wanted = {wheels.begin(), wheels.end()}}),
                              tr("Then run nvpectl doctor again, which shows how to make Python find them.")});
    finding.further_advice.push_back(tr("An admin can install the CUDA Toolkit instead."));
  }
}

void advise_to_match_torch(const CheckContext& context, const Distribution& package, const Framework& torch,
                           Finding& finding) {
  const std::string version = companion_version(package.name, torch.version);
  const bool is_from_torch_index = !torch.cuda.empty() && package.conda_name.empty() &&
                                   is_on_torch_index(package.name) &&
                                   (!version.empty() || !is_torch_companion(package.name));
  const std::string backend = is_from_torch_index ? torch_backend_for(torch.cuda) : "";
  finding.subjects.packages = {package.name, std::string(kTorch)};
  if (!version.empty()) {
    const std::string wanted =
        is_from_torch_index ? pinned_build(package.name, version, backend) : formatted("{}=={}", package.name, version);
    return add_all(finding.actions,
                   {tr("{torch} needs {package} {version}:",
                       {{"torch", torch.title()}, {"package", package.name}, {"version", replaced(version, ".*", "")}}),
                    change_packages(context.examined, {.wanted = {wanted}, .torch_backend = backend})});
  }
  // With torch pinned, the installer finds the release that requires it.
  const std::string other_release =
      package.version.empty() ? package.name : formatted("{}!={}", package.name, package.version);
  ChangePackages change = change_packages(
      context.examined,
      {.wanted = {other_release, formatted("{}=={}", kTorch, release_of(torch.version))}, .torch_backend = backend});
  change.is_for_repair = package.is_from_an_index;
  add_all(finding.actions, {tr("Install the release of {package} that was built for {torch}, or rebuild it:",
                               {{"package", package.name}, {"torch", torch.title()}}),
                            std::move(change)});
  const auto on_torch = std::ranges::find(package.requirements, kTorch, &Requirement::name);
  if (torch.cuda.empty() && on_torch != package.requirements.end())
    finding.alternatives.push_back({.wanted = {on_torch->text()}});
}

void advise_for_cpp_runtime(const CheckContext& context, const std::string& runtime, int minor, Finding& finding) {
  const ExaminedEnvironment& examined = context.examined;
  if (examined.files->is_part_of_windows(runtime)) return advise_redistributable(finding);
  const Distribution* owner = examined.owner_of(runtime);
  const bool is_condas = owner != nullptr
                             ? !owner->conda_name.empty()
                             : examined.manager.is_conda() && is_within(runtime, examined.environment.path);
  if (!is_condas)
    return add_once(
        finding.actions,
        tr("Update the software that installed {path}, or remove that file so that Windows' own copy is used.",
           {{"path", runtime}}));
  finding.actions.emplace_back(change_packages(examined, {.conda_wanted = {conda_cpp_runtime(minor)}}));
}

void advise_redistributable(Finding& finding) {
  add_once(finding.actions, tr("Ask an admin to install the latest Microsoft Visual C++ Redistributable (x64)."));
  finding.who = Who::admin;
}

void advise_to_reinstall(const CheckContext& context, const Distribution& package, Finding& finding) {
  add_once(finding.subjects.packages, package.name);
  if (!package.is_from_an_index)
    return add_once(finding.actions, tr("Reinstall {package} from the file, folder or URL that it came from.",
                                        {{"package", package.title()}}));
  add_once(finding.actions, tr("Reinstall {package}:", {{"package", package.name}}));
  add_once(finding.actions, change_packages(context.examined, reinstalling(package)));
}

void advise_to_reinstall(const CheckContext& context, const std::string& library, Finding& finding) {
  const ExaminedEnvironment& examined = context.examined;
  const Distribution* owner = examined.owner_of(library);
  const Framework* framework = examined.framework_of(library);
  if (owner == nullptr && framework != nullptr) owner = examined.distribution_of(*framework);
  if (owner != nullptr) return advise_to_reinstall(context, *owner, finding);
  add_once(finding.actions, tr("Reinstall {package}.", {{"package", package_title(context, library)}}));
}

void add_subject(const CheckContext& context, const Framework& framework, Finding& finding) {
  if (const Distribution* package = context.examined.distribution_of(framework))
    add_once(finding.subjects.packages, package->name);
  add_once(finding.subjects.modules, std::string(framework.profile->modules.front()));
}

std::string module_of(const CheckContext& context, const std::string& library) {
  if (const Framework* framework = context.examined.framework_of(library))
    return std::string(framework->profile->modules.front());
  for (const std::string& folder : context.examined.python.module_folders) {
    const std::optional<std::string_view> below = relative_to(folder, library);
    if (below && !below->empty() && folder != context.examined.environment.path)
      return std::string(split(*below, "/\\").front());
  }
  return std::string(name_of(library));
}

std::string package_title(const CheckContext& context, const std::string& library) {
  if (const Framework* framework = context.examined.framework_of(library)) return framework->title();
  if (const Distribution* owner = context.examined.owner_of(library)) return owner->title();
  return module_of(context, library);
}

}  // namespace nvpe
