#include "setup/pythons.h"

#include <algorithm>
#include <tuple>

#include "core/base/failure.h"
#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "python/catalog/python_releases.h"
#include "python/installed/known_environments.h"
#include "python/installed/lookup.h"

namespace nvpe::setup {
namespace {

// conda's Python lies beside this file, which is written last.
constexpr std::string_view kPythonIsComplete = ".nvpe-complete";
constexpr int kDaysInUse = 3 * 365;

std::string folder_for_condas_python(const Context& context, std::string_view series) {
  return join_path(context.machine.variable("LOCALAPPDATA"), formatted("nvpe/python-{}", series));
}

std::vector<std::string> usual_python_folders(const Context& context) {
  const MachineFacts& machine = context.machine;
  std::vector<std::string> folders = search_path(machine, "PATH");
  for (const auto& [variable, pattern] : {std::pair{"LOCALAPPDATA", "Programs/Python/Python3*"},
                                          {"ProgramFiles", "Python3*"},
                                          {"APPDATA", "uv/python/cpython-3*"},
                                          {"UV_PYTHON_INSTALL_DIR", "cpython-3*"},
                                          {"USERPROFILE", ".pyenv/pyenv-win/versions/3*"}}) {
    for (const std::string& top : search_path(machine, variable))
      add_all(folders, paths_matching(context.disk, join_path(top, pattern)));
  }
  for (const std::string& volume : machine.volumes)
    add_all(folders, paths_matching(context.disk, join_path(volume, "Python3*")));
  add_all(folders, conda_bases(machine));
  for (const std::string& folder : paths_matching(context.disk, folder_for_condas_python(context, "3*"))) {
    if (exists(context.disk, join_path(folder, kPythonIsComplete))) folders.push_back(folder);
  }
  return folders;
}

std::optional<std::string> find_conda(const Context& context) {
  Arguments places{context.machine.variable("CONDA_EXE"), context.machine.variable("MAMBA_EXE"), "conda", "mamba",
                   "micromamba"};
  for (const std::string& base : conda_bases(context.machine)) places.push_back(join_path(base, "Scripts/conda.exe"));
  for (const std::string& place : places) {
    if (auto program = place.empty() ? std::nullopt : context.runner.find_program(place)) return program;
  }
  return std::nullopt;
}

BasePythons pythons_to_download(const Context& context) {
  if (context.builds_for_others()) return {};
  const std::optional<std::string> conda = find_conda(context);
  const std::string downloads = context.machine.variable("UV_PYTHON_DOWNLOADS");
  const bool may_use_uv = downloads.empty() || downloads == "automatic" || downloads == "auto";
  BasePythons pythons;
  for (const PythonRelease& release : python_releases()) {
    const std::string series(release.series);
    if (conda) {
      pythons.push_back({series, BasePython::Source::conda, *conda});
    } else if (may_use_uv && Version::parse(series) > kOldestUsablePython) {
      pythons.push_back({series, BasePython::Source::uv});
    }
  }
  return pythons;
}

}  // namespace

std::string days_after(const std::string& day, int days) {
  return iso_day(parse_iso_time(day + "T12:00:00Z").value() + std::chrono::days(days));
}

BasePythons pythons_on_machine(const Context& context) {
  BasePythons pythons;
  for (const std::string& folder : usual_python_folders(context)) {
    if (!exists(context.disk, join_path(folder, "python.exe"))) continue;
    const std::string top(equal_folded(name_of(folder), "Scripts") ? parent_of(folder) : folder);
    const Python python = find_python(context.disk, context.machine, {top, EnvironmentKind::python});
    const std::string program = join_path(python.home, "python.exe");
    // A named conda environment is somebody's work, and may be deleted any day.
    const bool lasts = !equal_folded(name_of(parent_of(python.home)), "envs") && exists(context.disk, program);
    const bool is_private = context.builds_for_others() && is_within(program, context.machine.variable("USERPROFILE"));
    if (lasts && !is_private && !python.is_embedded && python.assumed_processor() == Processor::x64 &&
        !python.version.empty() && Version::parse(python.version) >= kOldestUsablePython &&
        std::ranges::count(pythons, python.version, &BasePython::series) == 0)
      pythons.push_back({python.version, BasePython::Source::machine, program});
  }
  std::ranges::sort(pythons, std::ranges::greater{}, [](const BasePython& one) { return Version::parse(one.series); });
  return pythons;
}

bool is_too_new(const BasePython& python, const Project& project, const std::string& day) {
  return python.series != project.python_series && first_day_with_wheels(python.series) > day;
}

BasePythons candidate_pythons(const Context& context, const BasePythons& on_machine, const Project& project,
                              const std::string& day) {
  BasePythons pythons = on_machine;
  for (BasePython& other : pythons_to_download(context)) {
    if (std::ranges::count(on_machine, other.series, &BasePython::series) == 0) pythons.push_back(std::move(other));
  }
  const std::string& wanted = context.request.python;
  std::erase_if(pythons, [&](const BasePython& python) {
    return wanted.empty() ? !python_is_allowed(python.series, project.python_range) : python.series != wanted;
  });
  std::ranges::sort(pythons, {}, [&](const BasePython& python) {
    const Version version = Version::parse(python.series);
    if (is_too_new(python, project, day)) return std::tuple(3, false, version[1]);
    // The packages may resolve, but the project's own code may need newer syntax.
    const bool is_too_old = project.python_series.empty()
                                ? days_after(first_day_with_wheels(python.series), kDaysInUse) < day
                                : version < Version::parse(project.python_series);
    return std::tuple(is_too_old ? 2 : static_cast<int>(!python.is_on_machine()),
                      python.series != project.python_series, -version[1]);
  });
  return pythons;
}

std::string get_python(const Context& context, const BasePython& python) {
  if (python.source == BasePython::Source::uv) return python.series;
  if (python.is_on_machine()) {
    context.require_trust(Context::Trusted::python, std::string(parent_of(python.program)));
    return python.program;
  }
  const std::string folder = folder_for_condas_python(context, python.series);
  if (exists(context.disk, join_path(folder, kPythonIsComplete))) return join_path(folder, "python.exe");
  context.require_trust(Context::Trusted::conda, python.program);
  context.show_progress(tr("Downloading Python {version}...", {{"version", python.series}}));
  try_to_delete_tree(context.disk, folder);
  const Program create{python.program,
                       {"create", "--prefix", folder, "--yes", "--json", "python=" + python.series, "pip"},
                       {},
                       context.scratch};
  const repair::ToolOutput ended = repair::run_tool(context.runner, create, repair::kLongestInstall);
  if (!ended.has_succeeded) throw Failure(Exit::needs_attention, ended.failure);
  repair::write_new_text(context.disk, join_path(folder, kPythonIsComplete), "");
  return join_path(folder, "python.exe");
}

}  // namespace nvpe::setup
