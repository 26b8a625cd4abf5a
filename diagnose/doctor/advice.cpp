#include "diagnose/doctor/advice.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "diagnose/doctor/checks.h"
#include "python/catalog/offers.h"
#include "python/catalog/torch_builds.h"
#include "python/frameworks/cuda.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

void advise_to_build_torch(const CheckContext& context, Capability gpu, Finding& finding) {
  add_all(
      finding.fix,
      {gpu < 50
           ? tr("No current torch build serves this GPU. Try a wheel from its own years first; a source build needs:")
           : tr("nvpe knows no torch build for this GPU and Python. Try the newest one first; a source build needs:"),
       formatted("set TORCH_CUDA_ARCH_LIST={}", capability_text(gpu))});
  add_all(finding.fix, source_build_checklist(context));
}

std::string pinned_build(std::string_view name, const std::string& version, const std::string& backend) {
  return version.ends_with('*') ? formatted("{}=={}", name, version) : formatted("{}=={}+{}", name, version, backend);
}

void advise_for_torch(const CheckContext& context, const Framework& torch, Capability gpu, Finding& finding) {
  const ExaminedEnvironment& examined = context.examined;
  // Course code may need its version. An old build with CUDA that fails here is better left behind.
  const bool keeps_version = torch.cuda.empty() || torch.is_among(">=2.7");
  const auto offer =
      torch_offer(gpu, context.machine.driver, examined.python.version, keeps_version ? torch.version : "");
  if (!offer) return advise_to_build_torch(context, gpu, finding);
  Remedy remedy{.wanted = {pinned_build("torch", offer->version, offer->backend)}, .torch_backend = offer->backend};
  Lines arguments = remedy.wanted;
  for (const std::string name : {"torchvision", "torchaudio"}) {
    if (examined.distribution(name) == nullptr) continue;
    const std::string version = companion_version(name, offer->version);
    add_all(arguments, {"--reinstall-package", name, formatted("{}=={}", name, version)});
    remedy.wanted.push_back(pinned_build(name, version, offer->backend));
  }
  finding.fix.push_back(tr("Install this build from PyTorch's own index:"));
  add_all(finding.fix, examined.manager.install_from_torch_index(arguments, offer->backend));
  const Distribution* present = examined.distribution_of(torch);
  if (present != nullptr && present->conda_name.empty()) finding.remedies.push_back(std::move(remedy));
}

void advise_to_take(const CheckContext& context, const Framework& framework, const GpuOffer& offer, Finding& finding) {
  const ExaminedEnvironment& examined = context.examined;
  const std::string_view wanted = offer.requirements.front();
  const std::vector<const Distribution*> owners = owners_of(framework, examined.distributions);
  Remedy remedy{.wanted = {offer.requirements.begin(), offer.requirements.end()}};
  if (owners.size() != 1 || owners.front()->name != name_in_requirement(wanted) ||
      !owners.front()->conda_name.empty()) {
    add_all(finding.fix, examined.manager.uninstall(owners));
    for (const Distribution* owner : owners) remedy.remove.push_back(owner->name);
  }
  Lines arguments = remedy.wanted;
  if (!contains(wanted, "==")) arguments.insert(arguments.begin(), "--upgrade");
  finding.fix.push_back(command_to_install(context, arguments));
  if (framework.cuda.empty() && offer.cuda_major > 0)
    finding.fix.push_back(tr("It also needs NVIDIA's libraries for CUDA {version}. Run nvpectl doctor again for those.",
                             {{"version", offer.cuda_major}}));
  const auto is_condas = [](const Distribution* owner) { return !owner->conda_name.empty(); };
  if (std::ranges::none_of(owners, is_condas)) finding.remedies.push_back(std::move(remedy));
}

// About the version that an installer would choose.
Version likely_version(std::string_view requirement) {
  static const Pattern bound(R"((<=?|==|~=)(\d[\d.]*))");
  constexpr int kLate = 999;
  const std::optional<Groups> groups = bound.find(requirement);
  if (!groups) return {kLate};
  Version version = Version::parse(groups->at(2));
  if (groups->at(1) != "<") return version;
  if (version[2] > 0) return {version[0], version[1], version[2] - 1};
  return version[1] > 0 ? Version{version[0], version[1] - 1, kLate} : Version{version[0] - 1, kLate};
}

// Those that the new version would not suit. They then move too, by who knows how much, and so on upward.
Lines packages_upset_by(const ExaminedEnvironment& examined, const Lines& wanted) {
  std::map<std::string, std::optional<Version>> moving;
  for (const std::string& word : wanted) {
    const Distribution* present = examined.distribution(name_in_requirement(word));
    if (present != nullptr)
      moving[present->name] = word == present->pinned() ? Version::parse(present->version) : likely_version(word);
  }
  Lines upset;
  for (std::size_t count = SIZE_MAX; count != upset.size();) {
    count = upset.size();
    for (const Distribution& package : examined.distributions) {
      const auto is_broken = [&](const Requirement& requirement) {
        const auto moved = moving.find(requirement.name);
        return moved != moving.end() && !requirement.is_conditional && !requirement.range.empty() &&
               (!moved->second || !moved->second->meets(requirement.range));
      };
      if (moving.contains(package.name) || std::ranges::none_of(package.requirements, is_broken)) continue;
      const bool must_stay = examined.is_gpu_build(package) || !package.is_from_an_index;
      upset.push_back(must_stay ? package.pinned() : package.name);
      moving[package.name] = must_stay ? std::optional(Version::parse(package.version)) : std::nullopt;
    }
  }
  return upset;
}

// cuDNN 9.11 and later need compute capability 7.5.
bool needs_early_cudnn_9(const CheckContext& context, std::string_view cudnn) {
  return cudnn == "9" && std::ranges::any_of(context.gpus, [](const Gpu& gpu) { return gpu.capability < 75; });
}

Lines conda_packages_for(const CheckContext& context, const std::string& cuda, const std::string& cudnn) {
  Lines wanted;
  if (is_in_range(cuda, ">=12"))
    wanted = {"cuda-libraries", formatted("cuda-version={}", leading_number(cuda).value_or(12))};
  if (is_in_range(cuda, "<12")) wanted = {"cudatoolkit=" + cuda};
  if (needs_early_cudnn_9(context, cudnn)) {
    wanted.emplace_back("cudnn>=9,<9.11");
  } else if (!cudnn.empty()) {
    wanted.push_back("cudnn=" + (cuda == "11.2" && cudnn == "8" ? "8.1" : cudnn));
  }
  return wanted;
}

}  // namespace

std::string describe(const Gpu& gpu) {
  return tr("{gpu} (compute capability {capability})",
            {{"gpu", tr_if_known(gpu.name)}, {"capability", capability_text(gpu.capability)}});
}

std::string command_to_install(const CheckContext& context, Lines wanted, const Distribution* present) {
  const bool is_solved_whole =
      context.examined.manager.has_lock_file() || (present != nullptr && !present->conda_name.empty());
  if (!is_solved_whole) add_all(wanted, packages_upset_by(context.examined, wanted));
  return context.examined.manager.install(wanted, present);
}

void advise_for_gpu(const CheckContext& context, const Framework& framework, Capability gpu, Finding& finding) {
  const FrameworkProfile& profile = *framework.profile;
  const ExaminedEnvironment& examined = context.examined;
  if (const Distribution* package = examined.distribution_of(framework)) add_once(finding.packages, package->name);
  if (profile.id == FrameworkId::torch) return advise_for_torch(context, framework, gpu, finding);
  const Framework* torch = examined.torch();
  const std::string& cuda = torch != nullptr && !torch->cuda.empty() ? torch->cuda : framework.cuda;
  const auto offer_for = [&](std::string_view python) {
    return gpu_offer(profile, gpu, context.machine.driver, python, cuda);
  };
  finding.fix.push_back(profile.gpu_advice.english.empty() ? tr("Install a release of it that was made for this GPU.")
                                                           : tr(profile.gpu_advice));
  if (const GpuOffer* offer = offer_for(examined.python.version)) {
    advise_to_take(context, framework, *offer, finding);
  } else if (const GpuOffer* other = offer_for("")) {
    finding.fix.push_back(tr(
        "This is Python {version}, so that takes a new environment: {package} needs python{range}.",
        {{"version", examined.python.version}, {"package", other->requirements.front()}, {"range", other->pythons}}));
  } else if (!profile.gpu_offers.empty()) {
    finding.fix.push_back(tr("nvpe knows no build of it on PyPI for this GPU."));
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
    return finding.fix.push_back(tr("Install the CUDA and cuDNN versions that the package was built for."));
  std::set<std::string> wheels;
  for (const std::string& name : names) {
    const std::string wheel = nvidia_wheel_with(name, cuda);
    const bool is_tensorrts = wheel.starts_with("tensorrt") && framework != nullptr && !framework->version.empty();
    wheels.insert(is_tensorrts                          ? formatted("{}=={}", wheel, framework->version)
                  : needs_early_cudnn_9(context, cudnn) ? replaced(wheel, "==9.*", ">=9,<9.11")
                                                        : wheel);
  }
  wheels.erase("");
  const PackageManager& manager = context.examined.manager;
  if (framework != nullptr && framework->profile->id == FrameworkId::tensorrt && !wheels.empty()) {
    add_all(finding.fix, {tr("TensorRT's own DLLs are in another package, which pip fetches from NVIDIA:"),
                          manager.install({wheels.begin(), wheels.end()})});
    return add_all(sole_remedy(finding).wanted, {wheels.begin(), wheels.end()});
  }
  finding.fix.push_back(cudnn.empty() ? tr("It needs CUDA {cuda}; no other major version serves.", {{"cuda", cuda}})
                                      : tr("It needs CUDA {cuda} and cuDNN {cudnn}; no other major version serves.",
                                           {{"cuda", cuda}, {"cudnn", cudnn}}));
  if (manager.is_conda()) {
    finding.fix.push_back(manager.install_from_conda(conda_packages_for(context, cuda, cudnn)));
    add_all(sole_remedy(finding).conda_wanted, conda_packages_for(context, cuda, cudnn));
  } else if (wheels.empty()) {
    finding.fix.push_back(tr("Have an admin install those from NVIDIA, and put their bin folders on PATH."));
    finding.needs_admin = true;
  } else {
    add_all(finding.fix, {tr("Have an admin install NVIDIA's toolkit, or take NVIDIA's wheels:"),
                          command_to_install(context, {wheels.begin(), wheels.end()}),
                          tr("Then run nvpectl doctor again, for the line that makes them found.")});
    add_all(sole_remedy(finding).wanted, {wheels.begin(), wheels.end()});
  }
}

void advise_to_match_torch(const CheckContext& context, const Distribution& package, const Framework& torch,
                           Finding& finding) {
  const PackageManager& manager = context.examined.manager;
  const std::string version = companion_version(package.name, torch.version);
  const bool is_from_torch_index =
      !torch.cuda.empty() && package.conda_name.empty() && package.name != "triton-windows";
  const std::string backend = "cu" + replaced(torch.cuda, ".", "");
  finding.packages = {package.name, "torch"};
  if (version.empty()) {
    // With torch pinned, the installer finds the release that asks for it.
    const Lines wanted{"--upgrade", package.name, "torch==" + release_of(torch.version)};
    finding.fix.push_back(tr("Install the {package} that was built for {torch}, or build it again:",
                             {{"package", package.name}, {"torch", torch.title()}}));
    add_all(finding.fix, is_from_torch_index && package.name == "xformers"
                             ? manager.install_from_torch_index(wanted, backend)
                             : Lines{manager.install(wanted)});
    if (package.is_from_an_index)
      finding.remedies.push_back({.wanted = {formatted("{}!={}", package.name, package.version), wanted.back()}});
    const auto on_torch = std::ranges::find(package.requirements, "torch", &Requirement::name);
    if (torch.cuda.empty() && on_torch != package.requirements.end())
      finding.remedies.push_back({.wanted = {on_torch->text()}});
    return;
  }
  const std::string pinned = formatted("{}=={}", package.name, version);
  finding.fix.push_back(
      tr("{torch} goes with {package} {version}:",
         {{"torch", torch.title()}, {"package", package.name}, {"version", replaced(version, ".*", "")}}));
  add_all(finding.fix, is_from_torch_index
                           ? manager.install_from_torch_index({"--reinstall-package", package.name, pinned}, backend)
                           : Lines{manager.install({pinned}, &package)});
  finding.remedies.push_back(
      is_from_torch_index ? Remedy{.wanted = {pinned_build(package.name, version, backend)}, .torch_backend = backend}
                          : Remedy{.wanted = {pinned}});
}

void advise_for_cpp_runtime(const CheckContext& context, const std::string& runtime, int minor, Finding& finding) {
  const ExaminedEnvironment& examined = context.examined;
  if (examined.files->is_part_of_windows(runtime)) return advise_redistributable(finding);
  const Distribution* owner = examined.owner_of(runtime);
  const bool is_condas = owner != nullptr
                             ? !owner->conda_name.empty()
                             : examined.manager.is_conda() && is_within(runtime, examined.environment.path);
  if (!is_condas)
    return finding.fix.push_back(
        tr("Update what brought {path}, or remove that file so that Windows' own is taken.", {{"path", runtime}}));
  sole_remedy(finding).conda_wanted = {formatted("vc14_runtime>=14.{}", minor)};
  finding.fix.push_back(examined.manager.install_from_conda(sole_remedy(finding).conda_wanted));
}

void advise_redistributable(Finding& finding) {
  add_once(finding.fix, tr("Have an admin install the current Microsoft Visual C++ Redistributable (x64)."));
  finding.needs_admin = true;
}

void advise_to_reinstall(const CheckContext& context, const Distribution& package, Finding& finding) {
  add_once(finding.packages, package.name);
  if (!package.is_from_an_index)
    return add_once(finding.fix, tr("Install {package} again, from the file, folder or address that it came from.",
                                    {{"package", package.title()}}));
  add_once(finding.fix, tr("Reinstall it: {command}", {{"command", context.examined.manager.reinstall(package)}}));
  add_once(sole_remedy(finding).reinstall, package.name);
  if (const std::string backend = reinstalling(package).torch_backend; !backend.empty())
    sole_remedy(finding).torch_backend = backend;
}

void advise_to_reinstall(const CheckContext& context, const std::string& library, Finding& finding) {
  const ExaminedEnvironment& examined = context.examined;
  const Distribution* owner = examined.owner_of(library);
  const Framework* framework = examined.framework_of(library);
  if (owner == nullptr && framework != nullptr) owner = examined.distribution_of(*framework);
  if (owner != nullptr) return advise_to_reinstall(context, *owner, finding);
  add_once(finding.fix, tr("Reinstall {package}.", {{"package", package_title(context, library)}}));
}

Remedy reinstalling(const Distribution& package) {
  const std::size_t plus = package.version.find('+');
  return {.reinstall = {package.name},
          .torch_backend = plus == std::string::npos ? "" : package.version.substr(plus + 1)};
}

Remedy& sole_remedy(Finding& finding) {
  return finding.remedies.empty() ? finding.remedies.emplace_back() : finding.remedies.front();
}

std::string package_title(const CheckContext& context, const std::string& library) {
  if (const Framework* framework = context.examined.framework_of(library)) return framework->title();
  if (const Distribution* owner = context.examined.owner_of(library)) return owner->title();
  for (const std::string& folder : context.examined.python.module_folders) {
    const std::optional<std::string_view> below = relative_to(folder, library);
    if (below && !below->empty() && folder != context.examined.environment.path)
      return std::string(split(*below, "/\\").front());
  }
  return std::string(name_of(library));
}

}  // namespace nvpe
