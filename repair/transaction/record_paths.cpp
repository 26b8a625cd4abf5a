#include "repair/transaction/record_paths.h"

#include <algorithm>
#include <utility>

#include "core/base/failure.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "python/installed/requirements.h"

namespace nvpe::backup {
namespace {

template <class... Suffixes>
bool ends_with_any(std::string_view text, Suffixes... suffixes) {
  return (ends_with_folded(text, suffixes) || ...);
}

// conda's are named like "cuda-version-12.4-h3060b56_3.json", and pip's like "opencv_python-4.9.0.dist-info".
std::pair<std::string_view, std::string_view> name_and_version_of(std::string_view record) {
  std::string_view stem = name_of(record);
  stem = stem.substr(0, stem.rfind(is_conda_record(record) ? '-' : '.'));
  const std::size_t dash = is_conda_record(record) ? stem.rfind('-') : stem.find('-');
  if (dash == std::string_view::npos || ends_with_folded(record, ".egg-link")) return {stem, {}};
  const std::string_view rest = stem.substr(dash + 1);
  return {stem.substr(0, dash), rest.substr(0, rest.find('-'))};
}

}  // namespace

std::string path_below(std::string_view folder, std::string_view name) {
  return folder.empty() ? std::string(name) : formatted("{}/{}", folder, name);
}

bool stays_inside(std::string_view path) {
  if (path.empty() || path.starts_with('/') || path.find_first_of("\\:") != std::string_view::npos) return false;
  const std::vector<std::string_view> names = split(path, "/");
  return is_valid_utf8(path) && !equal_folded(names.front(), kRepairFolderName) &&
         std::ranges::none_of(names, [](std::string_view name) { return name == "." || name == ".."; });
}

void require_inside(std::string_view path, std::string_view environment) {
  if (stays_inside(path)) return;
  throw Failure(Exit::needs_attention,
                tr("the change would affect {path}, which is outside {environment}. Change that package yourself, "
                   "and run the repair again",
                   {{"path", path}, {"environment", environment}}));
}

std::string_view record_of(std::string_view path) {
  if (is_conda_record(path)) return path;
  for (const std::string_view step : steps_to(path)) {
    // Deeper ones belong to packages that another one has vendored.
    if (!equal_folded(name_of(parent_of(step)), "site-packages")) continue;
    const bool is_record = ends_with_any(step, ".dist-info", ".egg-info", ".egg", ".egg-link");
    return is_record && !is_pip_leftover(parent_of(step), name_of(step)) ? step : std::string_view();
  }
  return {};
}

bool is_conda_record(std::string_view path) {
  return equal_folded(parent_of(path), "conda-meta") && ends_with_folded(path, ".json");
}

std::string package_name_of(std::string_view record) { return normal_name(name_and_version_of(record).first); }

std::string package_version_of(std::string_view record) { return std::string(name_and_version_of(record).second); }

bool is_file_list(std::string_view path) {
  const std::string_view record = record_of(path);
  return is_conda_record(path) || (!record.empty() && parent_of(path) == record &&
                                   ends_with_any(path, ".dist-info/record", ".egg-info/installed-files.txt"));
}

bool is_bytecode(std::string_view path) {
  return name_of(parent_of(path)) == "__pycache__" && ends_with_any(path, ".pyc", ".nbi", ".nbc");
}

std::string source_of_bytecode(std::string_view path) {
  const std::string_view name = name_of(path);
  return path_below(parent_of(parent_of(path)), formatted("{}.py", name.substr(0, name.find('.'))));
}

bool is_edited_in_place(std::string_view path) {
  return ends_with_folded(path, ".pth") || equal_folded(path, kCondaHistory);
}

}  // namespace nvpe::backup
