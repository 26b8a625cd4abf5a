#include "python/installed/python.h"

#include <algorithm>

#include "core/base/encoding.h"
#include "core/base/path.h"
#include "core/base/path_key.h"
#include "core/base/text.h"
#include "core/image/linkage.h"
#include "python/installed/dll_folders.h"
#include "python/installed/lookup.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

constexpr std::size_t kMostModuleFolders = 256;

std::string venv_setting(std::string_view settings, std::string_view name) {
  for (const std::string_view line : split(settings, "\r\n")) {
    const std::size_t equals = line.find('=');
    if (equals != std::string_view::npos && equal_folded(trimmed(line.substr(0, equals)), name))
      return std::string(trimmed(line.substr(equals + 1)));
  }
  return {};
}

// python39.dll tells both the version and the processor.
void read_interpreter(Disk& disk, Python& python) {
  for (const std::string& path : paths_matching(disk, join_path(python.home, "python3?*.dll"))) {
    const std::optional<int> minor = leading_number(name_of(path).substr(std::string_view("python3").size()));
    if (!minor) continue;
    python.version = formatted("3.{}", *minor);
    if (const auto headers = peek_headers(disk, path)) python.processor = processor_of(*headers);
  }
}

class ModuleFolders {
 public:
  explicit ModuleFolders(Disk& disk) : disk_(disk) {}

  void add(const std::string& folder) {
    if (!seen_.insert(folder).second) return;
    named_.push_back(folder);
    if (folders_.size() < kMostModuleFolders && exists(disk_, folder)) folders_.push_back(folder);
  }

  // A line that starts with "import" is code, which only Python could follow.
  void add_listed_in(const std::string& file) {
    const std::string text = decoded_text(peek_text(disk_, file));
    for (std::string_view line : split(text, "\r\n")) {
      line = trimmed(line);
      if (!line.empty() && !line.starts_with('#') && !line.starts_with("import ") && !line.starts_with("import\t"))
        add(resolved_path(parent_of(file), line));
    }
  }

  void add_site(const std::string& prefix, std::string_view relative) {
    const std::optional<std::string> site = find_below(disk_, prefix, relative);
    if (!site) return;
    add(*site);
    for (const std::string& file : paths_matching(disk_, join_path(*site, "*.pth"))) add_listed_in(file);
  }

  void move_into(Python& python) {
    python.module_folders = std::move(folders_);
    python.named_folders = std::move(named_);
  }

 private:
  Disk& disk_;
  PathSet seen_;
  std::vector<std::string> folders_;
  std::vector<std::string> named_;
};

std::string user_site_of(const MachineFacts& machine, const Python& python) {
  const std::string roaming = machine.variable("APPDATA");
  if (roaming.empty() || python.version.empty() || !machine.variable("PYTHONNOUSERSITE").empty()) return {};
  const bool is_32_bit = python.processor == Processor::x86 && is_in_range(python.version, ">=3.10");
  return join_path(
      roaming, formatted("Python/Python{}{}/site-packages", replaced(python.version, ".", ""), is_32_bit ? "-32" : ""));
}

}  // namespace

std::string Python::tag() const { return version.empty() ? "" : "cp" + replaced(version, ".", ""); }

bool Python::searches_safely() const { return is_in_range(version, ">=3.8"); }

Python find_python(Disk& disk, const MachineFacts& machine, const Environment& environment) {
  const std::string& top = environment.path;
  const std::string settings = decoded_text(peek_text(disk, join_path(top, "pyvenv.cfg")));
  const std::string base = venv_setting(settings, "home");
  Python python;
  python.program = find_in(disk, {join_path(top, "Scripts"), top}, "python.exe").value_or("");
  python.home = base.empty() ? top : resolved_path(top, base);
  python.is_conda = exists(disk, join_path(python.home, "conda-meta"));
  python.version = series_of(venv_setting(settings, "version"));
  if (python.version.empty()) python.version = series_of(venv_setting(settings, "version_info"));  // as uv writes it
  read_interpreter(disk, python);

  // A ._pth file makes a Python deaf to variables and to the user's packages.
  const std::vector<std::string> fixed_paths = paths_matching(disk, join_path(top, "python*._pth"));
  const bool is_isolated = !fixed_paths.empty() || environment.kind == EnvironmentKind::pyinstaller;
  const bool is_venv = exists(disk, join_path(top, "pyvenv.cfg"));
  const bool sees_base = is_venv && equal_folded(venv_setting(settings, "include-system-site-packages"), "true");
  if (!is_isolated && (!is_venv || sees_base)) python.user_site = user_site_of(machine, python);

  python.is_embedded = !fixed_paths.empty();
  python.dll_folders =
      dll_folders_added_by(top, peek_text(disk, join_path(join_path(top, "Lib/site-packages"), kDllFoldersFile)));

  ModuleFolders folders(disk);
  for (const std::string& file : fixed_paths) folders.add_listed_in(file);
  if (!is_isolated && machine.is_windows) {
    for (const std::string& folder : search_path(machine, "PYTHONPATH"))
      folders.add(resolved_path(machine.working_folder, folder));
  }
  // The user's packages come after a venv's, and before a plain Python's own.
  if (is_venv) folders.add_site(top, "Lib/site-packages");
  if (!python.user_site.empty()) folders.add_site(std::string(parent_of(python.user_site)), "site-packages");
  if (sees_base) folders.add_site(python.home, "Lib/site-packages");
  for (const std::string_view relative : {"Lib/site-packages", "site-packages", "_internal", ""})
    folders.add_site(top, relative);
  folders.move_into(python);
  return python;
}

bool has_module(Disk& disk, const Python& python, std::string_view module) {
  const std::string relative = replaced(std::string(module), ".", "/");
  return std::ranges::any_of(python.module_folders, [&](const std::string& folder) {
    const std::string path = join_path(folder, relative);
    return exists(disk, path) || exists(disk, path + ".py") || !paths_matching(disk, path + ".*pyd").empty();
  });
}

bool is_for_another_python(std::string_view path, const Python& python) {
  const std::string name = folded(name_of(path));
  if (!glob_matches("*.cp3*-win*.pyd", name)) return false;
  const std::string_view platform = platform_tag(python.assumed_processor());
  return !glob_matches(formatted("*.{}-{}.pyd", python.version.empty() ? "*" : python.tag(), platform), name);
}

std::string_view platform_tag(Processor processor) {
  if (processor == Processor::x86) return "win32";
  return processor == Processor::arm64 ? "win_arm64" : "win_amd64";
}

std::vector<std::string> conda_dll_folders(const std::string& environment) {
  std::vector<std::string> folders{environment};
  for (const std::string_view relative : {"Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin"})
    folders.push_back(join_path(environment, relative));
  return folders;
}

}  // namespace nvpe
