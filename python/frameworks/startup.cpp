#include "python/frameworks/startup.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "python/frameworks/cuda.h"
#include "python/installed/lookup.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

class Starter {
 public:
  Starter(const StartupSetting& setting, const Framework& framework, Process process)
      : setting_(setting), framework_(framework), startup_{&framework, std::move(process)} {}

  Startup run() {
    const std::size_t loaded_before = startup_.process.loaded().size();
    for (const LoadStep& step : framework_.profile->steps) {
      if (applies(step)) take(step);
    }
    const std::vector<std::string>& all = startup_.process.loaded();
    startup_.loaded.assign(all.begin() + static_cast<std::ptrdiff_t>(loaded_before), all.end());
    return std::move(startup_);
  }

 private:
  bool applies(const LoadStep& step) const {
    if (!is_in_range(framework_.version, step.versions) || (step.stage != Stage::import && framework_.cuda.empty()))
      return false;
    return step.unless_file.empty() || matching(step.unless_file).empty();
  }

  void take(const LoadStep& step) {
    Process& process = startup_.process;
    for (const std::string_view pattern : step.added_folders) {
      for (const std::string& folder : matching(pattern)) process.add_dll_folder(folder);
    }
    for (const std::string_view pattern : step.path_folders) {
      for (const std::string& folder : matching(pattern)) process.put_on_path(folder);
    }
    for (const std::string_view pattern : step.files) {
      for (const std::string& path : files_to_load(pattern)) {
        startup_.loaded_by_path.push_back(path);
        keep(step.stage, process.load_file(path, step.search));
      }
    }
    const std::vector<std::string> first_folders =
        step.uses_pathfinder ? pathfinder_folders() : std::vector<std::string>{};
    for (const std::string_view library : step.names) {
      for (const std::string& name : file_names(library))
        keep(step.stage, process.load_by_name(name, step.search, first_folders));
    }
  }

  void keep(Stage stage, const LoadFaults& faults) {
    if (stage == Stage::optional) return;
    add_all(stage == Stage::import ? startup_.import_faults : startup_.gpu_faults, faults);
  }

  // A missing file is an error only if the build's record lists it, or its CUDA version requires it.
  std::vector<std::string> files_to_load(std::string_view pattern) const {
    const std::string path = expanded(pattern);
    if (contains(pattern, "{nearest_cuda}") || setting_.is_recorded(path)) return {path};
    std::vector<std::string> paths = matching(pattern);
    std::erase_if(paths, [&](const std::string& file) { return is_for_another_python(file, setting_.python); });
    return paths;
  }

  std::vector<std::string> file_names(std::string_view library) const {
    if (library.ends_with(".dll")) return {std::string(library)};
    if (library == "cudnn") return cudnn_library_names(framework_.cudnn);
    const std::string name = cuda_library_name(library, framework_.cuda);
    return name.empty() ? std::vector<std::string>{} : std::vector{name};
  }

  std::vector<std::string> pathfinder_folders() const {
    std::vector<std::string> folders;
    for (const std::string& site : setting_.python.module_folders)
      add_all(folders, nvidia_wheel_folders(setting_.disk, site));
    for (const char* relative : {"Library/bin", "Library/bin/x64"})
      folders.push_back(join_path(setting_.environment.path, relative));
    add_all(folders, installed_nvidia_folders(setting_.disk, setting_.machine));
    return folders;
  }

  std::vector<std::string> matching(std::string_view pattern) const {
    const std::string path = expanded(pattern);
    return path.empty() ? std::vector<std::string>{} : paths_matching(setting_.disk, path);
  }

  // Empty if it starts from a place that this machine does not have.
  std::string expanded(std::string_view pattern) const {
    if (contains(pattern, "{nearest_cuda}"))
      return join_path(framework_.folder, replaced(std::string(pattern), "{nearest_cuda}", nearest_cuda(pattern)));
    if (!pattern.starts_with('{')) return resolved_path(framework_.folder, pattern);
    const std::size_t end = pattern.find('}') + 1;
    const std::string start = place(pattern.substr(0, end));
    return start.empty() ? "" : resolved_path(start, pattern.substr(end + 1));
  }

  std::string place(std::string_view name) const {
    const MachineFacts& machine = setting_.machine;
    const auto variable_or = [&](const std::string& variable, const std::string& other, const std::string& relative) {
      if (std::string value = machine.variable(variable); !value.empty()) return value;
      return machine.variable(other).empty() ? "" : join_path(machine.variable(other), relative);
    };
    if (name == "{site}") return std::string(parent_of(framework_.folder));
    if (name == "{environment}") return setting_.environment.path;
    if (name == "{base}") return setting_.python.home;
    if (name == "{user_base}") return variable_or("PYTHONUSERBASE", "APPDATA", "Python");
    if (name == "{toolkit}") return toolkit_of_shell(setting_.disk, machine);
    if (name == "{nvtools}") return variable_or("NVTOOLSEXT_PATH", "ProgramFiles", "NVIDIA Corporation/NvToolsExt");
    if (name == "{own_toolkit}") {
      return variable_or("CUDA_PATH_V" + replaced(framework_.cuda, ".", "_"), "ProgramFiles",
                         "NVIDIA GPU Computing Toolkit/CUDA/v" + framework_.cuda);
    }
    throw std::logic_error(formatted("a profile names the unknown place {}", name));
  }

  // As bitsandbytes picks among its builds: the same version, the nearest lower of that major, then the nearest higher.
  std::string nearest_cuda(std::string_view pattern) const {
    if (std::string chosen = setting_.machine.variable("BNB_CUDA_VERSION"); is_plain_word(chosen)) return chosen;
    const int wanted = leading_number(replaced(framework_.cuda, ".", "")).value_or(0);
    const std::size_t start = pattern.find('{');
    std::optional<int> best;
    const auto distance = [&](int version) { return version <= wanted ? wanted - version : 10 + version - wanted; };
    for (const std::string& path : matching(formatted("{}???.dll", pattern.substr(0, start)))) {
      const int version = leading_number(name_of(path).substr(start)).value_or(0);
      if (version / 10 == wanted / 10 && (!best || distance(version) < distance(*best))) best = version;
    }
    return std::to_string(best.value_or(wanted));
  }

  const StartupSetting& setting_;
  const Framework& framework_;
  Startup startup_;
};

}  // namespace

Startup start_framework(const StartupSetting& setting, const Framework& framework, Process process) {
  return Starter(setting, framework, std::move(process)).run();
}

}  // namespace nvpe
