// Whether this shell can build a JIT extension.
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "diagnose/doctor/checks.h"
#include "diagnose/doctor/package_changes.h"
#include "diagnose/doctor/toolchain.h"
#include "python/catalog/torch_builds.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

Actions how_to_activate_msvc(const Toolchain& toolchain) {
  if (toolchain.vcvars.empty()) {
    return {
        tr("Install Visual Studio Build Tools with \"Desktop development with C++\", then use its x64 Native Tools "
           "prompt.")};
  }
  Actions lines{
      tr("Visual Studio is installed, but not set up in this shell. In cmd, run this before you start Python:")};
  for (const std::string& script : toolchain.vcvars) lines.emplace_back(UseCompiler{script});
  return lines;
}

void check_sdk(const CheckContext& context, const Toolchain& toolchain, Findings& findings) {
  Messages evidence;
  for (const auto& [variable, file] :
       {std::pair{"INCLUDE", "vcruntime.h"}, {"INCLUDE", "stdio.h"}, {"LIB", "kernel32.lib"}, {"LIB", "msvcrt.lib"}}) {
    const std::vector<std::string> folders = search_path(context.machine, variable);
    if (!find_in(context.disk, folders, file))
      evidence.push_back(tr(folders.empty() ? tr_later("{file} is not in {variable}, which is not set.")
                                            : tr_later("{file} is not in {variable}."),
                            {{"file", file}, {"variable", variable}}));
  }
  if (evidence.empty()) return;
  findings.push_back({FindingId::jit_missing_sdk,
                      Severity::warning,
                      tr("cl is on PATH, but its headers or libraries are not set up."),
                      evidence,
                      how_to_activate_msvc(toolchain),
                      {},
                      {tr("If that does not help, add the Windows SDK in the Visual Studio Installer.")}});
}

void check_nvcc(const CheckContext& context, const Framework& torch, const Toolchain& toolchain, Findings& findings) {
  const Message install = tr("Install CUDA Toolkit {cuda} and set CUDA_HOME to its folder.", {{"cuda", torch.cuda}});
  if (!toolchain.toolkit) {
    findings.push_back({FindingId::jit_no_compiler,
                        Severity::info,
                        tr("No CUDA Toolkit was found, so extensions with .cu files cannot be built."),
                        {tr("CUDA_HOME and CUDA_PATH are not set, and there is no nvcc on PATH or in Program Files.")},
                        {install}});
    return;
  }
  const Toolkit& toolkit = *toolchain.toolkit;
  const std::string nvcc = join_path(toolkit.folder, "bin/nvcc.exe");
  const Message choice =
      tr("torch uses {path}, which it finds through {source}.", {{"path", nvcc}, {"source", toolkit.found_by}});
  const Version wanted = Version::parse(torch.cuda);
  if (!exists(context.disk, nvcc)) {
    findings.push_back({FindingId::jit_no_compiler,
                        Severity::warning,
                        tr("The nvcc that torch would use does not exist."),
                        {choice},
                        {install}});
  } else if (const Message mismatch = compiler_mismatch(toolchain); !mismatch.empty()) {
    findings.push_back({FindingId::jit_compiler_mismatch,
                        Severity::warning,
                        tr("nvcc does not support this version of MSVC."),
                        {choice, tr("{statement}.", {{"statement", mismatch}})},
                        {tr("Add the MSVC v142 (14.29) tools in the Visual Studio Installer, and run vcvars64.bat "
                            "-vcvars_ver=14.29.")},
                        {},
                        {tr("Or upgrade to CUDA 12.4 or later, with a torch build to match.")}});
  } else if (toolkit.version.is_known() && wanted.is_known() && toolkit.version[0] != wanted[0]) {
    findings.push_back({FindingId::jit_compiler_mismatch,
                        Severity::warning,
                        tr("The toolkit is CUDA {toolkit}, but torch was built with CUDA {cuda}.",
                           {{"toolkit", toolkit.version[0]}, {"cuda", torch.cuda}}),
                        {choice},
                        {install}});
  }
}

void check_ninja(const CheckContext& context, const Toolchain& toolchain, const Message& use, Findings& findings) {
  if (toolchain.ninja) return;
  const bool is_installed = exists(context.disk, join_path(context.examined.environment.path, "Scripts/ninja.exe"));
  findings.push_back({FindingId::jit_no_ninja,
                      Severity::warning,
                      is_installed ? tr("ninja is installed but not on PATH.") : tr("ninja is not on PATH."),
                      {use},
                      {is_installed ? Action(tr("Activate the environment before you start its Python."))
                                    : change_packages(context.examined, {.wanted = {"ninja"}})}});
}

void check_python_headers(const CheckContext& context, Findings& findings) {
  const Python& python = context.examined.python;
  if (context.examined.environment.kind != EnvironmentKind::portable) return;
  if (exists(context.disk, join_path(python.home, "include/Python.h")) &&
      exists(context.disk, join_path(python.home, "libs")))
    return;
  findings.push_back(
      {FindingId::jit_no_python_headers,
       Severity::warning,
       tr("This embedded Python cannot build Triton's kernels or torch's extensions."),
       {tr(R"({folder} lacks include\Python.h or libs.)", {{"folder", python.home}})},
       {python.version.empty() ? tr("Copy the include and libs folders into it from a full Python of the same version.")
                               : tr("Copy the include and libs folders into it from a full Python {version}.",
                                    {{"version", python.version}})}});
}

}  // namespace

// Most environments never build anything, and lack nothing without a compiler.
CheckOutcome check_toolchain(const CheckContext& context) {
  const Framework* torch = context.examined.torch();
  const bool can_see_tools = torch != nullptr && context.machine.is_windows;
  const std::vector<std::string> extensions = can_see_tools ? extension_folders(context) : std::vector<std::string>{};
  const bool has_triton =
      context.examined.distribution(kTriton) != nullptr || context.examined.distribution(kTritonForWindows) != nullptr;
  if (extensions.empty() && !has_triton) return kDoesNotApply;
  Findings findings;
  check_python_headers(context, findings);
  if (extensions.empty()) return {findings};

  const Toolchain toolchain = find_toolchain(context.disk, context.machine);
  const Message use = tr("Extensions are built here: {folder}", {{"folder", extensions.front()}});
  check_ninja(context, toolchain, use, findings);
  if (toolchain.cl) {
    check_sdk(context, toolchain, findings);
  } else {
    findings.push_back({FindingId::jit_no_compiler,
                        Severity::warning,
                        tr("cl, the C++ compiler, is not on PATH."),
                        {use},
                        how_to_activate_msvc(toolchain),
                        {.detail = "cl"}});
    if (toolchain.vcvars.empty()) findings.back().who = Who::admin;
  }
  if (!torch->cuda.empty()) check_nvcc(context, *torch, toolchain, findings);
  return {findings};
}

Messages source_build_checklist(const CheckContext& context) {
  const Toolchain toolchain = context.machine.is_windows ? find_toolchain(context.disk, context.machine) : Toolchain{};
  const auto line = [&](const Message& need, const Message& state) {
    return tr("A source build needs {need}: {state}.",
              {{"need", need}, {"state", context.machine.is_windows ? state : tr("not checked on Linux")}});
  };
  const auto found = [](const std::optional<std::string>& path) { return path ? verbatim(*path) : tr("not found"); };
  const Message mismatch = compiler_mismatch(toolchain);
  return {line(tr("Ninja (Visual Studio's generator compiles CUDA on one thread)"), found(toolchain.ninja)),
          line(tr("a CUDA Toolkit that supports this GPU"),
               found(toolchain.toolkit ? std::optional(toolchain.toolkit->folder) : std::nullopt)),
          line(tr("an MSVC that the toolkit accepts"), mismatch.empty() ? found(toolchain.cl) : mismatch),
          line(tr("git, for `git submodule update --init --recursive`"),
               found(find_in(context.disk, search_path(context.machine, "PATH"), "git.exe"))),
          line(tr("about 31 GB of disk"),
               tr("{size} free on this volume", {{"size", human_size(context.machine.free_disk_bytes)}}))};
}

}  // namespace nvpe
