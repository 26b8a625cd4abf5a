#include "python/project/usable_requirements.h"

#include <algorithm>
#include <map>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "python/catalog/project_lines.h"
#include "python/catalog/torch_builds.h"

namespace nvpe {
namespace {

enum class LineChange { renamed, build_label, local_path, linux_only, part_of_python, conda_only, elsewhere };

Translatable words_for(LineChange change) {
  switch (change) {
    case LineChange::renamed: return tr_later("Use the names that these packages have in the index: {names}.");
    case LineChange::build_label: return tr_later("Choose the build for this machine instead of: {names}.");
    case LineChange::local_path: return tr_later("Take these from the index, not from the author's disk: {names}.");
    case LineChange::linux_only: return tr_later("Leave out what is only for Linux or macOS: {names}.");
    case LineChange::part_of_python: return tr_later("Leave out what is part of Python: {names}.");
    case LineChange::conda_only: return tr_later("Leave out conda packages that have no known wheel: {names}.");
    case LineChange::elsewhere: break;
  }
  return tr_later("Leave out what lies on the author's disk: {names}.");
}

class LineFixer {
 public:
  explicit LineFixer(const Project& project)
      : project_(project), is_frozen_with_torch_(std::ranges::any_of(project.requirements, [](const auto& line) {
          return line.requirement.name == kTorch || line.requirement.name.starts_with("nvidia-nccl");
        })) {}

  UsableRequirements run() {
    for (ProjectRequirement line : project_.requirements) {
      const bool is_kept = line.requirement.is_conditional || (fix_name(line) && fix_address(line));
      if (!is_kept) continue;
      if (!line.requirement.is_conditional) fix_build_label(line.requirement);
      usable_.requirements.push_back(std::move(line));
    }
    for (const auto& [change, names] : changes_)
      usable_.changes.push_back(tr(words_for(change), {{"names", joined(names, ", ")}}));
    return std::move(usable_);
  }

 private:
  bool fix_name(ProjectRequirement& line) {
    Requirement& requirement = line.requirement;
    const std::string name = requirement.name;
    if (is_only_for_other_systems(name) || (is_frozen_with_torch_ && is_bundled_with_torch_on_windows(name)))
      return leave_out(LineChange::linux_only, name);
    if (is_a_name_within_python(name)) return leave_out(LineChange::part_of_python, name);
    if (is_condas_own(name)) return leave_out(LineChange::conda_only, name);
    const WrongName* wrong = line.address.empty() ? wrong_name(name, requirement.range) : nullptr;
    if (wrong != nullptr) {
      requirement.name = wrong->right;
      if (!wrong->keeps_version) requirement.range.clear();
      changes_[LineChange::renamed].push_back(formatted("{} ({})", wrong->right, name));
    }
    if (line.has_conda_name && wrong == nullptr && !is_known_package(name))
      return leave_out(LineChange::conda_only, name);
    line.has_conda_name = false;
    return true;
  }

  bool fix_address(ProjectRequirement& line) {
    static const Pattern other_systems_wheel(R"(-(\d[^-/]*?)(?:(?:%2[bB]|\+)[^-/]*)?-[^/]*(?:linux|macosx)[^/]*\.whl)");
    static const Pattern built_by_conda(R"(conda|croot|feedstock|/ci[/_]|/tmp/build/|/b/abs_|/work(?:/dist|$))");
    const std::string& name = line.requirement.name;
    const std::string version(other_systems_wheel.first(line.address));
    const bool is_elsewhere =
        line.address.starts_with("file:") ||
        (!line.address.empty() && !contains(line.address, "://") && !is_within(line.address, project_.folder));
    if (version.empty() && !is_elsewhere) return true;
    // A package of the author's own may have an unrelated namesake in the index.
    const bool is_public =
        is_known_package(name) || (line.address.starts_with("file:") && built_by_conda.is_in(line.address));
    if (name.empty() || !is_public)
      return leave_out(is_elsewhere ? LineChange::elsewhere : LineChange::linux_only,
                       name.empty() ? line.address : name);
    changes_[is_elsewhere ? LineChange::local_path : LineChange::build_label].push_back(is_elsewhere ? name
                                                                                                     : line.address);
    line = {{name, version.empty() ? "" : "==" + version}, line.file, line.extras, line.marker};
    return true;
  }

  void fix_build_label(Requirement& requirement) {
    static const Pattern label(R"(\+([^,]*))");
    const std::string build(label.first(requirement.range));
    // Only the index that the project names can have another package's own builds.
    if (build.empty() || (!is_on_torch_index(requirement.name) && !project_.indexes.empty())) return;
    changes_[LineChange::build_label].push_back(requirement.text());
    if (requirement.name == kTorch) usable_.torch_backend = build;
    requirement.range = replaced(replaced(requirement.range, "+" + build, ""), "===", "==");
  }

  bool leave_out(LineChange change, const std::string& name) {
    add_once(changes_[change], name);
    return false;
  }

  const Project& project_;
  bool is_frozen_with_torch_;
  UsableRequirements usable_;
  std::map<LineChange, std::vector<std::string>> changes_;
};

}  // namespace

UsableRequirements usable_requirements(const Project& project) { return LineFixer(project).run(); }

}  // namespace nvpe
