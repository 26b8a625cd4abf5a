#include "core/env/names.h"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

bool is_any(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

bool is_library_name(std::string_view name) { return ends_with_folded(name, ".dll") || ends_with_folded(name, ".pyd"); }

bool is_pip_leftover(std::string_view parent, std::string_view name) {
  return name.starts_with('~') && contains(folded(parent), "site-packages");
}

bool is_scratch_name(std::string_view parent, std::string_view name) {
  const std::string lower = folded(name);
  const bool is_uv_temporary = lower.size() == 10 && lower.starts_with(".tmp");
  return is_pip_leftover(parent, name) || is_uv_temporary || lower == ".trash" || lower == kRepairFolderName ||
         lower.ends_with(".c~") || contains(lower, ".conda_trash") || lower.ends_with(".mamba_trash") ||
         starts_with_any(lower, {"pip-uninstall-", "pip-install-", "pip-unpack-", "pip-target-", "pip-build-env-",
                                 "pip-req-build-"});
}

bool is_skipped_folder(std::string_view parent, std::string_view name) {
  const std::string lower = folded(name);
  if (parent_of(parent).empty()) {
    return is_any(lower, {"windows", "windows.old", "$recycle.bin", "system volume information", "recovery",
                          "$winreagent", "$windows.~bt", "config.msi"});
  }
  return is_any(lower, {".git", "node_modules", "__pycache__", "windowsapps"});
}

bool is_package_location(std::string_view folder) {
  static constexpr std::array<std::string_view, 7> kPlaces{
      "**/site-packages/**", "**/Library/bin",   "**/envs/*/**",     "**/anaconda*/**",
      "**/miniconda*/**",    "**/miniforge*/**", "**/mambaforge*/**"};
  return std::ranges::any_of(kPlaces, [&](std::string_view place) { return glob_matches(place, folder); });
}

bool is_in_scratch(std::string_view path) {
  return std::ranges::any_of(steps_to(path),
                             [](std::string_view step) { return is_scratch_name(parent_of(step), name_of(step)); });
}

bool is_in_recycle_bin(std::string_view path) { return glob_matches("?:/$Recycle.Bin/**", path); }

// These programs put their folder at the top of a profile or a volume. Further down, such a name is a package's.
std::string_view synced_folder_of(std::string_view path) {
  static constexpr std::array<std::string_view, 14> kNames{
      "OneDrive", "OneDrive - *", "Dropbox",     "Dropbox (*)", "* Dropbox", "Google Drive", "My Drive",
      "Box",      "Box Sync",     "iCloudDrive", "Nextcloud",   "ownCloud",  "Nutstore",     "BaiduSyncdisk"};
  constexpr std::size_t kDeepest = 4;
  for (const std::string_view step : steps_to(parent_of(path))) {
    if (depth_of(step) > kDeepest || equal_folded(name_of(step), "site-packages")) break;
    // "box" is a common name for other things.
    const bool may_be_box = glob_matches("?:/Users/*/*", step) || !equal_folded(name_of(step), "Box");
    const auto is_its_name = [&](std::string_view pattern) { return glob_matches(pattern, name_of(step)); };
    if (may_be_box && std::ranges::any_of(kNames, is_its_name)) return step;
  }
  return {};
}

bool is_closed_by_windows(std::string_view folder) {
  static constexpr std::array<std::string_view, 14> kPlaces{"?:/System Volume Information/**",
                                                            "?:/$*/**",
                                                            "?:/Recovery/**",
                                                            "?:/Config.Msi/**",
                                                            "?:/PerfLogs/**",
                                                            "?:/Windows/**",
                                                            "?:/Windows.old/**",
                                                            "?:/ProgramData/Microsoft/**",
                                                            "?:/ProgramData/Packages/**",
                                                            "?:/Program Files*/Windows*/**",
                                                            "**/AppData/Local/Microsoft/**",
                                                            "**/AppData/Local/Packages/**",
                                                            "**/AppData/Local/ElevatedDiagnostics/**",
                                                            "**/AppData/Local/Temp/**"};
  return std::ranges::any_of(kPlaces, [&](std::string_view place) { return glob_matches(place, folder); });
}

bool is_nvidia_library(std::string_view name) {
  const std::string lower = folded(name);
  return lower.ends_with(".dll") &&
         starts_with_any(lower,
                         {"cublas",    "cudart",   "cudnn",    "cufft", "cufile", "cuinj",       "cupti",   "curand",
                          "cusolver",  "cusparse", "cutensor", "nccl",  "npp",    "nvblas",      "nvgraph", "nvinfer",
                          "nvjitlink", "nvjpeg",   "nvperf",   "nvrtc", "nvvm",   "nvonnxparser"});
}

bool is_cudnn_or_cublas(std::string_view name) {
  return starts_with_folded(name, "cudnn") || starts_with_folded(name, "cublas");
}

std::string cudnn_version_of(std::string_view name) {
  if (!glob_matches("cudnn*64_*.dll", name)) return {};
  const std::optional<int> major = leading_number(name.substr(name.rfind('_') + 1));
  return major ? std::to_string(*major) : "";
}

bool looks_like_short_name(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find('.'));
  const std::size_t tilde = stem.rfind('~');
  return stem.size() <= 8 && name.size() <= stem.size() + 4 && tilde != std::string_view::npos && tilde > 0 &&
         tilde + 1 < stem.size() && stem.find_first_not_of("0123456789", tilde + 1) == std::string_view::npos;
}

}  // namespace nvpe
