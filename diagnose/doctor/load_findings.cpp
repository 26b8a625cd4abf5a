#include "diagnose/doctor/load_findings.h"

#include <algorithm>
#include <map>

#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "python/catalog/packages.h"
#include "python/catalog/torch_builds.h"
#include "python/frameworks/cuda.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

using Kind = LoadFault::Kind;

constexpr NameTable<LoadEffect, 4, Translatable> kLoadEffects{
    {{{LoadEffect::no_import, tr_later("{package} cannot be imported: {cause}")},
      {LoadEffect::some_modules, tr_later("{package} cannot load all its modules: {cause}")},
      {LoadEffect::no_modules, tr_later("{package} cannot load its modules: {cause}")},
      {LoadEffect::no_gpu, tr_later("{package} cannot use a GPU: {cause}")}}}};

Message summary_of(const FailedLoad& load, const Message& cause) {
  return tr(kLoadEffects.name(load.effect), {{"package", load.subject}, {"cause", cause}});
}

bool comes_with_driver(std::string_view name) { return name == "nvcuda.dll" || name == "nvml.dll"; }
bool is_python_dll(std::string_view name) { return glob_matches("python3?*.dll", name); }

// The first file by its path, and the others by their names.
Message chain_line(const LoadFault& fault) {
  Lines steps;
  for (const std::string& path : fault.chain) steps.emplace_back(steps.empty() ? path : name_of(path));
  steps.push_back(fault.name);
  return verbatim(joined(steps, " -> "));
}

Lines folders_outside(const CheckContext& context) {
  Lines folders = installed_nvidia_folders(context.disk, context.machine);
  if (context.machine.is_windows) add_all(folders, search_path(context.machine, "PATH"));
  return folders;
}

// A usable copy that the search does not reach.
std::optional<std::string> copy_elsewhere(const ExaminedEnvironment& examined, const Lines& outside,
                                          const std::string& name) {
  const auto is_usable = [&](const std::string& path) {
    const LibraryImage& image = examined.files->image(path);
    return !image.damage && image.processor == examined.python.assumed_processor();
  };
  Lines copies;
  std::map<std::string_view, int> nvidia_libraries;  // by folder
  for (const Library& library : examined.libraries) {
    if (is_nvidia_library(name_of(library.path))) ++nvidia_libraries[parent_of(library.path)];
    if (equal_folded(name_of(library.path), name) && is_usable(library.path)) copies.push_back(library.path);
  }
  // Some packages bring only cuDNN's front DLL, which is of no use without its parts.
  const auto company = [&](const std::string& path) { return nvidia_libraries[parent_of(path)]; };
  if (!copies.empty()) return std::ranges::max(copies, {}, company);
  for (const std::string& folder : outside) {
    if (auto path = examined.files->find(folder, name); path && is_usable(*path)) return path;
  }
  return std::nullopt;
}

// One of a framework's builds for several CUDA versions, which this release of it does not have.
bool is_unshipped_build(const FailedLoad& load, const LoadFault& fault) {
  return load.framework != nullptr && fault.chain.empty() &&
         glob_matches(load.framework->profile->alternatives, fault.name);
}

bool is_put_on_path_by_activation(const CheckContext& context, std::string_view folder) {
  const ExaminedEnvironment& examined = context.examined;
  return examined.manager.is_conda() && equal_folded(folder, join_path(examined.environment.path, "Library/bin"));
}

void advise_to_use_copy(const CheckContext& context, const FailedLoad& load, const LoadFault& fault,
                        const std::string& copy, Finding& finding) {
  const std::string folder(parent_of(copy));
  const Framework* torch = context.examined.torch();
  if (fault.searched_path && is_put_on_path_by_activation(context, folder)) {
    add_once(finding.actions, tr("Activate the environment, which adds that folder to PATH:"));
    return add_once(finding.actions,
                    EnvironmentCommand{activation_line(context.disk, context.examined.environment.path)});
  }
  add_once(finding.actions, AddDllFolder{folder, fault.searched_path});
  if (torch != nullptr && load.framework != torch && is_within(copy, torch->folder))
    add_once(finding.actions,
             tr("Or import torch first, which loads its own copy from {folder}.", {{"folder", folder}}));
}

// Older editions of Windows 10, its N editions and Windows Server lack some of these.
bool comes_with_windows(const std::string& name) {
  const auto matches = [&](std::string_view pattern) { return glob_matches(pattern, name); };
  return std::ranges::any_of(std::array{"dxcore.dll", "d3d*.dll", "dxgi.dll", "mf*.dll", "avicap32.dll"}, matches) &&
         !name.starts_with("mfc");
}

void advise_where_to_get(const CheckContext& context, const LoadFault& fault, Finding& finding) {
  const std::string& name = fault.name;
  const PackageManager& manager = context.examined.manager;
  if (name.starts_with(kTorchWithoutOpenMp.dll_prefix)) {
    add_once(finding.actions,
             tr("Some builds of torch 2.4.0 need this file but do not include it. Install torch 2.4.1 or later."));
    const Framework* torch = context.examined.torch();
    if (torch != nullptr && torch->cuda.empty() && torch->is_among(kTorchWithoutOpenMp.versions))
      add_once(finding.actions,
               change_packages(context.examined, {.wanted = {std::string(kTorchWithoutOpenMp.fixed_by)}}));
  } else if (is_cpp_runtime(name)) {
    advise_redistributable(finding);
  } else if (comes_with_driver(name) || comes_with_windows(name)) {
    add_once(finding.actions, comes_with_driver(name)
                                  ? tr("The DLL comes with the NVIDIA driver. Ask an admin to install the driver.")
                                  : tr("The DLL is part of Windows, and no package provides it. Ask an admin to update "
                                       "Windows, and on an N edition to add the Media Feature Pack."));
    finding.who = Who::admin;
  } else if (name == "zlibwapi.dll" && manager.is_conda()) {
    add_once(finding.actions, change_packages(context.examined, {.conda_wanted = {"libzlib-wapi"}}));
  } else if (name == "zlibwapi.dll") {
    add_once(finding.actions, tr("Upgrade to cuDNN 8.9.4 or later, which does not need zlibwapi.dll, or put a 64-bit "
                                 "zlibwapi.dll in cuDNN's folder."));
  } else if (fault.chain.empty()) {
    add_once(finding.actions, tr("Reinstall the package that needs this DLL."));
  } else if (const Distribution* owner = context.examined.owner_of(fault.chain.front());
             owner != nullptr && !is_python_dll(name)) {
    add_once(finding.actions, tr("{package} does not include this DLL, so reinstalling will not help. Its "
                                 "documentation says what else must be installed.",
                                 {{"package", owner->title()}}));
  } else {
    advise_to_reinstall(context, fault.chain.front(), finding);
  }
}

// All that is missing makes one finding, since one step usually brings it all.
Finding missing_finding(const CheckContext& context, const FailedLoad& load, const LoadFaults& faults) {
  Finding finding{FindingId::dll_missing, load.severity, {}, {}, {}};
  Lines names;
  Lines by_name;
  Lines from_nvidia;
  bool needs_only_activation = true;
  const Lines outside = folders_outside(context);
  for (const LoadFault& fault : faults) {
    names.push_back(fault.name);
    if (fault.chain.empty()) by_name.push_back(fault.name);
    if (!fault.chain.empty()) finding.evidence.push_back(chain_line(fault));
    const std::optional<std::string> gone = gone_file_named(context, fault.name);
    const std::optional<std::string> copy =
        is_cpp_runtime(fault.name) ? std::nullopt : copy_elsewhere(context.examined, outside, fault.name);
    needs_only_activation =
        needs_only_activation && copy && fault.searched_path && is_put_on_path_by_activation(context, parent_of(*copy));
    if (copy)
      finding.evidence.push_back(tr("{path} exists, but Windows does not search that folder.", {{"path", *copy}}));
    if (gone) {
      finding.evidence.push_back(tr("{package} installed {path}, but the file is missing.",
                                    {{"package", package_title(context, *gone)}, {"path", *gone}}));
      advise_to_reinstall(context, *gone, finding);
    } else if (copy) {
      advise_to_use_copy(context, load, fault, *copy, finding);
    } else if (is_nvidia_library(fault.name)) {
      from_nvidia.push_back(fault.name);
    } else if (is_unshipped_build(load, fault)) {
      advise_for_gpu(context, *load.framework, 0, finding);
    } else {
      advise_where_to_get(context, fault, finding);
    }
  }
  if (!from_nvidia.empty()) advise_for_cuda_libraries(context, load.framework, from_nvidia, finding);
  finding.further_advice.push_back(tr("Do not get a DLL from a download site."));
  if (!by_name.empty())
    finding.evidence.insert(finding.evidence.begin(), tr("These DLLs are loaded by name at run time: {files}.",
                                                         {{"files", joined(by_name, ", ")}}));

  const bool is_unsure =
      std::ranges::all_of(faults, [&](const LoadFault& fault) { return may_be_out_of_sight(context, fault); });
  if (is_unsure) finding.evidence.emplace_back(tr("The system folder and PATH cannot be checked from Linux."));
  if ((is_unsure || needs_only_activation) && load.severity == Severity::error) finding.severity = Severity::warning;
  finding.summary = summary_of(load, tr_count("{files} is missing (error 126).", "{files} are missing (error 126).",
                                              names.size(), {{"files", some_of(names)}}));
  return finding;
}

void advise_to_replace(const CheckContext& context, const std::string& path, Finding& finding) {
  if (is_cpp_runtime(folded(name_of(path))) && context.examined.owner_of(path) == nullptr)
    return advise_redistributable(finding);
  if (context.examined.owner_of(path) != nullptr || context.examined.framework_of(path) != nullptr)
    return advise_to_reinstall(context, path, finding);
  finding.actions.emplace_back(
      tr("Replace or remove {path}. No package in this environment installed it.", {{"path", path}}));
}

Message flaw_of(const LibraryImage& image, const std::string& file) {
  if (image.damage) return tr("{file} is damaged (error 193).", {{"file", file}});
  if (image.processor == Processor::x86) return tr("{file} is 32-bit (error 193).", {{"file", file}});
  return image.processor == Processor::x64 ? tr("{file} is 64-bit (error 193).", {{"file", file}})
                                           : tr("{file} is for another processor (error 193).", {{"file", file}});
}

Message evidence_of_flaw(const LibraryImage& image, const std::string& path) {
  if (image.damage) return tr("{path}: {damage}.", {{"path", path}, {"damage", *image.damage}});
  if (image.processor == Processor::x86) return tr("{path} is 32-bit, but Python is not.", {{"path", path}});
  return image.processor == Processor::x64 ? tr("{path} is 64-bit, but Python is not.", {{"path", path}})
                                           : tr("{path} is for a different processor than Python.", {{"path", path}});
}

Finding bad_image_finding(const CheckContext& context, const FailedLoad& load, const LoadFault& fault) {
  const LibraryImage& image = context.examined.files->image(fault.path);

  Messages evidence{evidence_of_flaw(image, fault.path)};
  if (!fault.chain.empty()) evidence.push_back(chain_line(fault));
  Finding finding{FindingId::dll_bad_image, load.severity, summary_of(load, flaw_of(image, fault.name)), evidence, {}};
  advise_to_replace(context, fault.path, finding);
  if (image.damage)
    finding.further_advice.push_back(tr("A full disk, an interrupted install or an antivirus can damage a file."));
  return finding;
}

Finding symbols_finding(const CheckContext& context, const FailedLoad& load, const LoadFault& fault) {
  const ExaminedEnvironment& examined = context.examined;
  const std::string& user = fault.chain.back();
  Finding finding{FindingId::dll_symbol_missing,
                  load.severity,
                  summary_of(load, tr("{file} is the wrong version (error 127).", {{"file", fault.name}})),
                  {tr_count("{path} lacks {count} function.", "{path} lacks {count} functions.", fault.symbols.size(),
                            {{"path", fault.path}}),
                   tr("{path} needs {functions}.", {{"path", user}, {"functions", some_of(fault.symbols, 2)}})},
                  {}};
  const Framework* torch = examined.torch();
  // A package that was built against torch is the one that is out of step, not torch.
  if (torch != nullptr && examined.framework_of(fault.path) == torch && examined.framework_of(user) != torch) {
    finding.summary = tr("{package} was built for a torch version other than {version} (error 127).",
                         {{"package", package_title(context, user)}, {"version", torch->version}});
    finding.subjects.modules = {module_of(context, user), "torch"};
    const Distribution* package = examined.owner_of(user);
    if (package != nullptr) advise_to_match_torch(context, *package, *torch, finding);
    if (package == nullptr)
      finding.actions = {tr("Rebuild {package} against {torch}.",
                            {{"package", package_title(context, user)}, {"torch", torch->title()}})};
    return finding;
  }
  advise_to_replace(context, fault.path, finding);
  if (examined.owner_of(fault.path) != examined.owner_of(user) && !is_cpp_runtime(fault.name) &&
      is_within(fault.path, examined.environment.path)) {
    finding.further_advice.push_back(
        tr("If that does not help, {package} and {other} are not compatible.",
           {{"package", package_title(context, fault.path)}, {"other", package_title(context, user)}}));
  }
  return finding;
}

Finding old_runtime_finding(const CheckContext& context, const FailedLoad& load, const LoadFault& fault) {
  const Version& runtime = context.examined.files->version(fault.path);
  const Version& linker = context.examined.files->image(fault.chain.back()).linker;
  // With 14.40 the layout of std::mutex changed. Other gaps are unsupported, but not known to crash.
  const bool crashes = runtime[1] < 40 && linker[1] >= 40;
  Finding finding{
      FindingId::dll_init_failed,
      crashes ? load.severity : Severity::warning,
      tr(crashes ? tr_later("msvcp140.dll is too old for {package}, which will crash or fail with error 1114.")
                 : tr_later("msvcp140.dll is too old for {package}, which may crash or fail with error 1114."),
         {{"package", load.subject}}),
      {tr("{path} is version {major}.{minor}; {file} was built with {built_major}.{built_minor}.",
          {{"path", fault.path},
           {"major", runtime[0]},
           {"minor", runtime[1]},
           {"file", name_of(fault.chain.back())},
           {"built_major", linker[0]},
           {"built_minor", linker[1]}})},
      {}};
  advise_for_cpp_runtime(context, fault.path, linker[1] / 10 * 10, finding);
  return finding;
}

Finding other_python_finding(const CheckContext& context, const FailedLoad& load, const LoadFault& fault) {
  Finding finding{FindingId::python_mismatch,
                  load.severity,
                  summary_of(load, tr("it was built for a Python version other than {version}.",
                                      {{"version", context.examined.python.version}})),
                  {chain_line(fault)},
                  {}};
  advise_where_to_get(context, fault, finding);
  return finding;
}

}  // namespace

bool may_be_out_of_sight(const CheckContext& context, const LoadFault& fault) {
  if (fault.kind != Kind::missing || gone_file_named(context, fault.name) || is_python_dll(fault.name)) return false;
  if (!context.machine.is_windows) return true;
  // NVIDIA's libraries are also found through variables such as CUDA_PATH.
  return !context.machine.knows_path() && !is_cpp_runtime(fault.name) &&
         (fault.searched_path || is_nvidia_library(fault.name));
}

bool is_unseen_need(const CheckContext& context, const LoadFault& fault) {
  return may_be_out_of_sight(context, fault) && (context.machine.is_windows || comes_with_a_package(fault.name));
}

std::optional<std::string> gone_file_named(const CheckContext& context, const std::string& name) {
  const auto [found, end] = context.examined.gone_libraries.equal_range(name);
  return found == end ? std::nullopt : std::optional(found->second);
}

void add_load_findings(const CheckContext& context, const FailedLoad& load, Findings& findings) {
  const std::size_t first = findings.size();
  LoadFaults missing;
  for (const LoadFault& fault : load.faults) {
    switch (fault.kind) {
      case Kind::missing:
        if (is_python_dll(fault.name)) {
          findings.push_back(other_python_finding(context, load, fault));
        } else if (!may_be_out_of_sight(context, fault) ||
                   (context.machine.is_users_shell && comes_with_a_package(fault.name))) {
          missing.push_back(fault);
        }
        break;
      case Kind::damaged:
      case Kind::other_processor: findings.push_back(bad_image_finding(context, load, fault)); break;
      case Kind::lacks_symbols: findings.push_back(symbols_finding(context, load, fault)); break;
      case Kind::old_runtime: findings.push_back(old_runtime_finding(context, load, fault)); break;
    }
  }
  if (!missing.empty()) findings.push_back(missing_finding(context, load, missing));
  if (first == findings.size()) return;
  const std::vector<std::string>& chain = load.faults.front().chain;
  const Distribution* package = load.framework != nullptr ? context.examined.distribution_of(*load.framework)
                                : chain.empty()           ? nullptr
                                                          : context.examined.owner_of(chain.front());
  for (Finding& finding : std::span(findings).subspan(first)) {
    if (package != nullptr) add_once(finding.subjects.packages, package->name);
    if (load.framework != nullptr) add_subject(context, *load.framework, finding);
    if (load.framework == nullptr && !chain.empty())
      add_once(finding.subjects.modules, module_of(context, chain.front()));
  }
}

}  // namespace nvpe
