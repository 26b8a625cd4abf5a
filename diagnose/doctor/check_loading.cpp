// Errors 126, 127, 193 and 1114, for the frameworks and for every other package's modules.
#include <algorithm>

#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "diagnose/doctor/checks.h"
#include "diagnose/doctor/load_findings.h"
#include "python/catalog/packages.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

using DllNames = std::set<std::string>;

// Each fault is reported once, for the first package that runs into it.
class ReportedFaults {
 public:
  LoadFaults unreported(const LoadFaults& faults) {
    LoadFaults fresh;
    for (const LoadFault& fault : faults) {
      // A DLL can be the wrong version for several packages, each in its own way.
      const std::string user =
          fault.kind == LoadFault::Kind::lacks_symbols ? std::string(parent_of(fault.chain.back())) : "";
      if (reported_.emplace(fault.kind, fault.name, user).second) fresh.push_back(fault);
      names_.insert(fault.name);
    }
    return fresh;
  }
  bool has(const std::string& name) const { return names_.contains(name); }

 private:
  std::set<std::tuple<LoadFault::Kind, std::string, std::string>> reported_;
  std::set<std::string> names_;
};

// The libraries of one package, by its record or, without one, by its folder.
struct Package {
  const Distribution* distribution = nullptr;
  std::vector<std::string> libraries;
};

std::map<std::string, Package> packages_with_libraries(const CheckContext& context) {
  std::map<std::string, Package> packages;
  const auto add = [&](const std::string& path) {
    Package& package = packages[package_title(context, path)];
    if (package.distribution == nullptr) package.distribution = context.examined.owner_of(path);
    package.libraries.push_back(path);
  };
  for (const Library& library : context.examined.libraries) {
    if (!library.is_outside && context.examined.owner_of(library.path) == nullptr) add(library.path);
  }
  for (const Distribution& distribution : context.examined.distributions) {
    for (const std::string& path : distribution.libraries) {
      if (context.examined.files->has(path)) add(path);
    }
  }
  return packages;
}

// Its .pyd files. A Python package that has none loads its DLLs through ctypes.
std::vector<std::string> modules_of(const CheckContext& context, const Package& package) {
  std::vector<std::string> modules;
  std::vector<std::string> plain_dlls;
  for (const std::string& path : package.libraries) {
    const bool is_module = ends_with_folded(path, ".pyd");
    if (is_module && !is_for_another_python(path, context.examined.python)) modules.push_back(path);
    if (!is_module && !context.examined.files->image(path).is_managed) plain_dlls.push_back(path);
  }
  const Distribution* distribution = package.distribution;
  const bool uses_ctypes = modules.empty() && distribution != nullptr && !distribution->packages.empty() &&
                           !only_provides_dlls(distribution->name) &&
                           context.examined.framework_of(package.libraries.front()) == nullptr;
  return uses_ctypes ? plain_dlls : modules;
}

// No file tells which folders a package adds. It is taken to reach its own DLLs, and those of what it requires.
void add_reachable_folders(const CheckContext& context, const Package& package, Process& process) {
  std::set<std::string> folders;
  for (const std::string& path : package.libraries) folders.emplace(parent_of(path));
  if (package.distribution == nullptr) {
    for (const std::string& site : context.examined.python.module_folders)
      folders.insert(join_path(site, package_title(context, package.libraries.front()) + ".libs"));
  }
  std::set<const Distribution*> seen{nullptr, package.distribution};
  for (std::vector waiting{package.distribution}; !waiting.empty() && waiting.back() != nullptr;) {
    const Distribution& next = *waiting.back();
    waiting.pop_back();
    for (const std::string& path : next.libraries) {
      if (ends_with_folded(path, ".dll")) folders.emplace(parent_of(path));
    }
    for (const Requirement& requirement : next.requirements) {
      const Distribution* required = context.examined.distribution(requirement.name);
      if (seen.insert(required).second) waiting.push_back(required);
    }
  }
  for (const std::string& folder : folders) process.add_dll_folder(folder);
}

Process process_for(const CheckContext& context, const Package& package) {
  const ExaminedEnvironment& examined = context.examined;
  const Framework* framework = examined.framework_of(package.libraries.front());
  const auto own = std::ranges::find(examined.startups, framework, &Startup::framework);
  Process process = own != examined.startups.end() ? own->process : examined.new_process();
  for (const Startup& startup : examined.startups) process.fall_back_on(startup.process);
  add_reachable_folders(context, package, process);
  return process;
}

void check_entry_point(const CheckContext& context, const std::string& title, const std::string& module,
                       Findings& findings) {
  if (!context.examined.files->image(module).lacks_entry_point) return;
  findings.push_back(
      {FindingId::dll_symbol_missing,
       Severity::error,
       tr("{file} of {package} is not a Python module.", {{"file", name_of(module)}, {"package", title}}),
       {tr("{path} has no PyInit function.", {{"path", module}})},
       {},
       {.modules = {module_of(context, module)}}});
  advise_to_reinstall(context, module, findings.back());
}

DllNames unseen_needs(const CheckContext& context, const LoadFaults& faults) {
  DllNames names;
  for (const LoadFault& fault : faults) {
    if (is_unseen_need(context, fault)) names.insert(fault.name);
  }
  return names;
}

// A DLL that was never shipped, and that only some modules need, is an optional plug-in's.
// Returns the DLLs that are out of sight, if no module loads without them.
DllNames check_package(const CheckContext& context, const std::string& title, const Package& package,
                       ReportedFaults& reported, Findings& findings) {
  const std::vector<std::string> modules = modules_of(context, package);
  if (modules.empty()) return {};
  const bool uses_ctypes = !ends_with_folded(modules.front(), ".pyd");
  Process process = process_for(context, package);
  LoadFaults certain;
  LoadFaults if_all_fail;
  DllNames unseen;
  bool do_all_fail = true;
  bool may_all_fail = true;
  for (const std::string& module : modules) {
    check_entry_point(context, title, module, findings);
    // Before 3.8 a package adds its folders in ways of its own.
    LoadFaults faults =
        process.load_file(module, context.examined.python.searches_safely() ? Search::safe : Search::safe_then_legacy);
    DllNames needed = unseen_needs(context, faults);
    std::erase_if(faults, [&](const LoadFault& fault) { return may_be_out_of_sight(context, fault); });
    do_all_fail = do_all_fail && !faults.empty();
    may_all_fail = may_all_fail && !(faults.empty() && needed.empty());
    unseen.merge(needed);
    for (LoadFault& fault : faults) {
      const bool is_basic = fault.name == "msvcp140.dll" || fault.name == "vcruntime140_1.dll";
      const bool was_never_there =
          fault.kind == LoadFault::Kind::missing && !is_basic && !gone_file_named(context, fault.name);
      // A package may carry DLLs for other machines and choose among them, but none that is damaged.
      const bool may_be_unused = uses_ctypes && fault.kind != LoadFault::Kind::damaged;
      (was_never_there || may_be_unused ? if_all_fail : certain).push_back(std::move(fault));
    }
  }
  add_load_findings(context,
                    {title, do_all_fail ? LoadEffect::no_import : LoadEffect::some_modules, Severity::error, nullptr,
                     reported.unreported(certain)},
                    findings);
  if (do_all_fail && certain.empty())
    add_load_findings(context,
                      {title, LoadEffect::no_modules, Severity::warning, nullptr, reported.unreported(if_all_fail)},
                      findings);
  return may_all_fail ? unseen : DllNames{};
}

// What no chain of imports has led to: a module itself, or a DLL that is loaded by path.
void check_gone_files(const CheckContext& context, const ReportedFaults& reported, Findings& findings) {
  std::map<std::string, std::vector<std::string>> by_package;
  for (const auto& [name, path] : context.examined.gone_libraries) {
    const bool is_reported = reported.has(name) && gone_file_named(context, name) == path;
    // People remove a second OpenMP runtime on purpose, and the other copy serves.
    if (!is_reported && name != "libiomp5md.dll") by_package[package_title(context, path)].push_back(path);
  }
  for (const auto& [title, paths] : by_package) {
    const bool has_module =
        std::ranges::any_of(paths, [](const std::string& path) { return ends_with_folded(path, ".pyd"); });
    findings.push_back({FindingId::dll_missing,
                        has_module ? Severity::error : Severity::warning,
                        paths.size() > 1
                            ? tr("{package} is incomplete: {file} and {count} more files are missing.",
                                 {{"package", title}, {"file", name_of(paths.front())}, {"count", paths.size() - 1}})
                            : tr("{package} is incomplete: {file} is missing.",
                                 {{"package", title}, {"file", name_of(paths.front())}}),
                        each_verbatim(paths),
                        {},
                        {.modules = {module_of(context, paths.front())}}});
    advise_to_reinstall(context, paths.front(), findings.back());
  }
}

bool needs_new_runtime(const CheckContext& context, const Startup& startup) {
  const auto is_new = [&](const std::string& path) {
    return is_within(path, startup.framework->folder) && context.examined.files->image(path).linker >= Version{14, 40};
  };
  return startup.framework->is_among(startup.framework->profile->needs_cpp_runtime_14_40) ||
         std::ranges::any_of(startup.loaded, is_new);
}

// The first msvcp140.dll in a process serves all. Qt brings an old one, which is taken unless Python has its own.
void check_first_runtime(const CheckContext& context, const Startup& startup, const ReportedFaults& reported,
                         Findings& findings) {
  const ExaminedEnvironment& examined = context.examined;
  if (!needs_new_runtime(context, startup)) return;
  const std::string title = startup.framework->title();
  const auto report_if_old = [&](const std::string& path, Severity severity, Translatable message) {
    const Version& version = examined.files->version(path);
    if (!version.is_known() || version >= Version{14, 40}) return false;
    findings.push_back({FindingId::dll_init_failed,
                        severity,
                        tr(message, {{"framework", title}}),
                        {tr("{path} is version {major}.{minor}; {framework} needs 14.40.",
                            {{"path", path}, {"major", version[0]}, {"minor", version[1]}, {"framework", title}})},
                        {},
                        {.modules = {std::string(startup.framework->profile->modules.front())}, .detail = path}});
    return true;
  };
  Process process = startup.process;
  process.load_by_name("msvcp140.dll", Search::safe);
  if (const auto first = process.loaded_as("msvcp140.dll"); first && !reported.has("msvcp140.dll")) {
    if (report_if_old(*first, Severity::error, tr_later("msvcp140.dll is too old for {framework}: error 1114.")))
      advise_for_cpp_runtime(context, *first, 40, findings.back());
  }
  if (examined.files->find(examined.python.home, "msvcp140.dll")) return;
  for (const Library& library : examined.libraries) {
    if (is_qts_cpp_runtime(library.path) &&
        report_if_old(library.path, Severity::warning,
                      tr_later("msvcp140.dll is too old for {framework}: error 1114 if Qt is imported first.")))
      findings.back().actions = {
          tr("Import {module} before Qt.", {{"module", startup.framework->profile->modules.front()}})};
  }
}

Message what_is_out_of_sight(const CheckContext& context, const DllNames& names) {
  if (!context.machine.is_windows)
    return tr("DLLs in Windows' system folder and on PATH were not checked, because that needs the Windows machine.");
  return names.empty() ? Message()
                       : tr("The user's PATH is not known, so nvpe could not check whether {files} can be found.",
                            {{"files", some_of(Lines(names.begin(), names.end()))}});
}

}  // namespace

CheckOutcome check_imports(const CheckContext& context) {
  const ExaminedEnvironment& examined = context.examined;
  if (examined.libraries.empty() && examined.gone_libraries.empty() && examined.frameworks.empty() &&
      examined.unreadable().empty())
    return kDoesNotApply;
  CheckOutcome outcome;
  ReportedFaults reported;
  DllNames unseen;
  for (const Startup& startup : examined.startups) {
    unseen.merge(unseen_needs(context, startup.import_faults));
    add_load_findings(context,
                      {startup.framework->title(), LoadEffect::no_import, Severity::error, startup.framework,
                       reported.unreported(startup.import_faults)},
                      outcome.findings);
    check_first_runtime(context, startup, reported, outcome.findings);
  }
  for (const Startup& startup : examined.startups)
    reported.unreported(startup.gpu_faults);  // the check of CUDA's libraries reports these
  for (const auto& [title, package] : packages_with_libraries(context))
    unseen.merge(check_package(context, title, package, reported, outcome.findings));
  check_gone_files(context, reported, outcome.findings);

  const Lines unreadable = examined.unreadable();
  outcome.not_checked = unreadable.empty() ? what_is_out_of_sight(context, unseen)
                                           : tr("{files} could not be read.", {{"files", some_of(unreadable)}});
  const bool is_python_unseen = context.machine.is_windows && !exists(context.disk, examined.python.home);
  outcome.may_hide_a_problem = !unseen.empty() || !unreadable.empty() || is_python_unseen;
  return outcome;
}

CheckOutcome check_cuda_libraries(const CheckContext& context) {
  DllNames unseen;
  for (const Startup& startup : context.examined.startups) unseen.merge(unseen_needs(context, startup.gpu_faults));
  CheckOutcome outcome{
      .not_checked = what_is_out_of_sight(context, unseen), .applies = false, .may_hide_a_problem = !unseen.empty()};
  for (const Startup& startup : context.examined.startups) {
    if (startup.framework->cuda.empty()) continue;
    outcome.applies = true;
    ReportedFaults reported;
    reported.unreported(startup.import_faults);
    const Severity severity = context.gpus.empty() ? Severity::warning : Severity::error;
    add_load_findings(context,
                      {startup.framework->title(), LoadEffect::no_gpu, severity, startup.framework,
                       reported.unreported(startup.gpu_faults)},
                      outcome.findings);
    if (!startup.import_faults.empty() && outcome.not_checked.empty())
      outcome.not_checked = tr("The CUDA libraries were not checked, because {framework} fails before it loads them.",
                               {{"framework", startup.framework->title()}});
  }
  return outcome;
}

}  // namespace nvpe
