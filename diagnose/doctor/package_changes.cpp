#include "diagnose/doctor/package_changes.h"

#include <algorithm>
#include <map>

#include "core/base/lists.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

using Requirements = std::vector<std::string>;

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

// The packages that the new versions would not satisfy. They change version too, and so do their own dependents.
Requirements dependents_broken_by(const ExaminedEnvironment& examined, const Requirements& wanted) {
  std::map<std::string, std::optional<Version>> moving;
  for (const std::string& word : wanted) {
    const Distribution* present = examined.distribution(name_in_requirement(word));
    if (present != nullptr)
      moving[present->name] = word == present->pinned() ? Version::parse(present->version) : likely_version(word);
  }
  Requirements broken;
  for (std::size_t count = SIZE_MAX; count != broken.size();) {
    count = broken.size();
    for (const Distribution& package : examined.distributions) {
      const auto is_broken = [&](const Requirement& requirement) {
        const auto moved = moving.find(requirement.name);
        return moved != moving.end() && !requirement.is_conditional && !requirement.range.empty() &&
               (!moved->second || !moved->second->meets(requirement.range));
      };
      if (moving.contains(package.name) || std::ranges::none_of(package.requirements, is_broken)) continue;
      const bool must_stay = !examined.may_move(package);
      broken.push_back(must_stay ? package.pinned() : package.name);
      moving[package.name] = must_stay ? std::optional(Version::parse(package.version)) : std::nullopt;
    }
  }
  return broken;
}

// A new package may require a newer torch, which pip would take from PyPI, without CUDA.
Requirements pin_of_cuda_torch(const ExaminedEnvironment& examined, const Requirements& wanted) {
  const Distribution* torch = examined.torch() != nullptr ? examined.distribution_of(*examined.torch()) : nullptr;
  if (torch == nullptr || !examined.is_gpu_build(*torch)) return {};
  if (std::ranges::find(wanted, torch->name, name_in_requirement) != wanted.end()) return {};
  return {formatted("{}=={}", torch->name, release_of(torch->version))};
}

Messages commands_to_install(const ExaminedEnvironment& examined, const PackageRequest& request) {
  const PackageManager& manager = examined.manager;
  Requirements for_conda = request.conda_wanted;
  Requirements for_pip;
  for (const std::string& wanted : request.wanted) {
    const Distribution* present = examined.distribution(name_in_requirement(wanted));
    const bool stays = present != nullptr && std::ranges::find(request.remove, present->name) == request.remove.end();
    if (stays && !present->conda_name.empty() && request.torch_backend.empty()) {
      for_conda.push_back(present->conda_name + wanted.substr(present->name.size()));
      continue;
    }
    // Without a suffix such as +cu126, the build that is installed may satisfy it.
    if (stays && !request.torch_backend.empty() && !contains(wanted, "+") && wanted != present->pinned())
      add_all(for_pip, {"--reinstall-package", present->name});
    for_pip.push_back(wanted);
  }
  Messages commands;
  if (!for_conda.empty()) commands.push_back(shell_command(manager.install_from_conda(for_conda)));
  if (for_pip.empty()) return commands;
  if (!request.torch_backend.empty()) {
    add_all(commands, manager.install_from_torch_index(for_pip, request.torch_backend));
    return commands;
  }
  if (!manager.has_lock_file()) {
    add_all(for_pip, dependents_broken_by(examined, for_pip));
    add_all(for_pip, pin_of_cuda_torch(examined, for_pip));
  }
  commands.push_back(shell_command(manager.install(for_pip)));
  return commands;
}

}  // namespace

ChangePackages change_packages(const ExaminedEnvironment& examined, PackageRequest request) {
  std::vector<const Distribution*> removed;
  for (const Distribution& package : examined.distributions) {
    if (std::ranges::find(request.remove, package.name) != request.remove.end()) removed.push_back(&package);
  }
  Messages commands;
  for (const std::string& line : examined.manager.uninstall(removed)) commands.push_back(shell_command(line));
  add_all(commands, commands_to_install(examined, request));
  for (const std::string& name : request.reinstall)
    add_all(commands, examined.manager.reinstall(*examined.distribution(name)));
  return {std::move(request), std::move(commands)};
}

PackageRequest reinstalling(const Distribution& package) {
  const std::size_t plus = package.version.find('+');
  return {.reinstall = {package.name},
          .torch_backend = plus == std::string::npos ? "" : package.version.substr(plus + 1)};
}

}  // namespace nvpe
