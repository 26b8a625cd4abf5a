#include "repair/command/build_tools.h"

#include <algorithm>

#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "diagnose/doctor/toolchain.h"

namespace nvpe::repair {
namespace {

// The paths come as variables, because cmd reads a batch file in the console's code page.
constexpr std::string_view kShowVariablesScript =
    "@call \"%NVPE_VCVARS%\" -vcvars_ver=%NVPE_TOOLSET% >nul || exit /b 1\r\n"
    "@\"%NVPE_PYTHON%\" -I -S -c \"import json, os; print(json.dumps([os.environ.get(name, '') for name in "
    "('PATH', 'INCLUDE', 'LIB', 'LIBPATH')]))\"\r\n";

bool suits_torch(Disk& disk, const Toolkit& toolkit, const Version& cuda) {
  return exists(disk, join_path(toolkit.folder, "bin/nvcc.exe")) && toolkit.version[0] == cuda[0];
}

// Of the same version as torch's CUDA if there is one, and else the newest of that major version.
std::optional<Toolkit> toolkit_for(const CheckContext& context, const Version& cuda) {
  std::vector<std::string> folders{context.examined.environment.path,
                                   join_path(context.examined.environment.path, "Library")};
  for (int minor = 0; minor < 10; ++minor)
    folders.push_back(context.machine.variable(formatted("CUDA_PATH_V{}_{}", cuda[0], minor)));
  add_all(folders, paths_matching(context.disk, join_path(context.machine.variable("ProgramFiles"),
                                                          "NVIDIA GPU Computing Toolkit/CUDA/v*")));
  std::optional<Toolkit> best;
  const auto merit = [&](const Toolkit& toolkit) {
    return std::pair(toolkit.version[1] == cuda[1], toolkit.version[1]);
  };
  for (const std::string& folder : folders) {
    if (folder.empty()) continue;
    Toolkit toolkit = toolkit_in(context.disk, folder);
    if (suits_torch(context.disk, toolkit, cuda) && (!best || merit(toolkit) > merit(*best))) best = std::move(toolkit);
  }
  return best;
}

std::optional<Compiler> newest_accepted_compiler(Disk& disk, Toolchain toolchain) {
  std::optional<Compiler> best;
  for (const std::string& script : toolchain.vcvars) {
    const std::string toolsets = resolved_path(parent_of(script), "../../Tools/MSVC");
    for (const Entry& entry : peek_entries(disk, toolsets)) {
      const Version version = Version::parse(entry.name);
      toolchain.msvc = 1900 + version[1];
      const bool is_complete = exists(disk, join_path(join_path(toolsets, entry.name), "bin/Hostx64/x64/cl.exe"));
      if (is_complete && compiler_mismatch(toolchain).empty() && (!best || version > Version::parse(best->toolset)))
        best = {script, entry.name};
    }
  }
  return best;
}

EnvironmentVariables variables_of(const Compiler& compiler, const Context& context, const Subject& subject) {
  // In a developer prompt, the script would say that it has run already.
  const Program script{subject.workspace.write("show-variables.bat", kShowVariablesScript),
                       {},
                       {{"NVPE_VCVARS", compiler.script},
                        {"NVPE_TOOLSET", compiler.toolset},
                        {"NVPE_PYTHON", subject.python.path},
                        {"VSCMD_VER", ""},
                        {"INCLUDE", ""},
                        {"LIB", ""},
                        {"LIBPATH", ""}},
                       subject.python.folder};
  const Json values = parse_json(Tools(context, subject.workspace).run(script, std::chrono::minutes(3)).output);
  if (!values.is_array() || values.size() != 4 || !std::ranges::all_of(values, &Json::is_string)) return {};
  const std::vector<std::string> inherited = search_path(context.original.machine, "PATH");
  const auto path = values[0].get<std::string>();
  std::vector<std::string> added;
  for (const std::string_view folder : split(path, ";")) {
    if (std::ranges::count(inherited, folder) == 0 || contains(folder, compiler.toolset)) added.emplace_back(folder);
  }
  return {{"PATH", joined(added, ";"), true},
          {"INCLUDE", values[1].get<std::string>()},
          {"LIB", values[2].get<std::string>()},
          {"LIBPATH", values[3].get<std::string>()},
          {"DISTUTILS_USE_SDK", "1"}};
}

void add_ninja(const CheckContext& context, Goal& goal) {
  const std::string scripts = join_path(context.examined.environment.path, "Scripts");
  const std::vector<std::string> path = search_path(context.machine, "PATH");
  if (!exists(context.disk, join_path(scripts, "ninja.exe"))) goal.request.wanted = {"ninja"};
  if (std::ranges::none_of(path, [&](const std::string& folder) { return relative_to(scripts, folder) == ""; }))
    goal.variables.push_back({"PATH", scripts, true});
}

}  // namespace

Goal missing_build_tools(const Context& context, const Subject& subject) {
  const CheckContext& checked = subject.context;
  Toolchain toolchain = find_toolchain(checked.disk, checked.machine);
  Goal goal;
  if (!toolchain.ninja) add_ninja(checked, goal);
  const Framework* torch = checked.examined.torch();
  const Version cuda = Version::parse(torch != nullptr ? torch->cuda : "");
  if (!cuda.is_known()) {
    toolchain.toolkit.reset();
  } else if (!toolchain.toolkit || !suits_torch(checked.disk, *toolchain.toolkit, cuda)) {
    toolchain.toolkit = toolkit_for(checked, cuda);
    if (toolchain.toolkit) goal.variables.push_back({"CUDA_HOME", toolchain.toolkit->folder});
  }
  const bool has_headers = find_in(checked.disk, search_path(checked.machine, "INCLUDE"), "vcruntime.h").has_value();
  if (toolchain.cl && has_headers && compiler_mismatch(toolchain).empty()) return goal;
  goal.compiler = newest_accepted_compiler(checked.disk, toolchain);
  if (goal.compiler) goal.compiler->variables = variables_of(*goal.compiler, context, subject);
  if (goal.compiler && goal.compiler->variables.empty()) goal.compiler.reset();
  return goal;
}

}  // namespace nvpe::repair
