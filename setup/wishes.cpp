#include "setup/wishes.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "python/catalog/packages.h"
#include "python/catalog/project_lines.h"
#include "python/installed/versions.h"
#include "python/project/usable_requirements.h"

namespace nvpe::setup {
namespace {

// nvpe added it, and no file lists it.
bool is_helper(const ProjectRequirement& line) { return line.file.empty(); }

std::string loosened_range(const std::string& range) {
  static const Pattern lower_bound(R"((?:^|,)(?:===?|~=|>=?)(\d[\d.]*\d|\d))");
  const std::string least(lower_bound.first(range));
  return least.empty() || range == ">=" + least ? "" : ">=" + least;
}

void add_imported_packages(const Request& request, const ProjectImports& imports, Wishes& wishes) {
  if (request.script.empty() && !wishes.requirements.empty()) return;
  std::vector<std::string> added;
  for (const std::string& name : imports.packages) {
    const auto provides_it = [&](const ProjectRequirement& line) {
      return line.requirement.name == name || are_builds_of_one_package(line.requirement.name, name);
    };
    if (std::ranges::any_of(wishes.requirements, provides_it) || std::ranges::any_of(wishes.addresses, provides_it) ||
        is_only_for_other_systems(name))
      continue;
    wishes.requirements.push_back({{name, ""}, request.project});
    added.push_back(name);
  }
  if (!added.empty())
    wishes.changes.push_back(
        tr("Add what the code imports and no file lists: {names}.", {{"names", joined(added, ", ")}}));
}

// Only where the requirements leave the choice open.
void choose_tensorflow_1(Wishes& wishes) {
  for (ProjectRequirement& line : wishes.requirements) {
    Requirement& wanted = line.requirement;
    if (!(wanted.name == "tensorflow" || are_builds_of_one_package(wanted.name, "tensorflow")) ||
        !is_in_range("1.15.5", wanted.range) || !is_in_range("2.0.0", wanted.range))
      continue;
    wanted.range += formatted("{}{}", wanted.range.empty() ? "" : ",", kTensorflow1);
    wishes.python_of_code = kPythonOfTensorflow1;
  }
  if (!wishes.python_of_code.empty())
    wishes.changes.push_back(tr("Prefer TensorFlow 1, because the code uses names that TensorFlow 2 removed."));
}

}  // namespace

const Requirement* Wishes::on(std::string_view name) const {
  const auto found = std::ranges::find_if(requirements, [&](const ProjectRequirement& line) {
    return line.requirement.name == name && !line.requirement.is_conditional;
  });
  return found == requirements.end() ? nullptr : &found->requirement;
}

Query Wishes::query(const std::string& python, const std::string& as_of) const {
  Query query{.python = python, .constraints = constraints, .as_of = as_of, .allows_prereleases = allows_prereleases};
  for (const ProjectRequirement& line : requirements) {
    // Unlike setuptools, pip serves the user and not the project, so it has no date.
    if (as_of.empty() || !is_helper(line) || line.requirement.name != kPip) query.requirements.push_back(line.text());
  }
  return query;
}

bool Wishes::drop_helper(const Refusal& refusal) {
  return std::erase_if(requirements, [&](const ProjectRequirement& line) {
           return is_helper(line) && std::ranges::count(refusal.mentioned, line.requirement.name) > 0;
         }) > 0;
}

bool Wishes::give_way_to(const Refusal& refusal) {
  std::vector<std::string> names(refusal.unavailable.begin(), refusal.unavailable.end());
  add_all(names, refusal.mentioned);
  // In a conflict, the framework decides more of what the code can do than the package that it conflicts with.
  std::stable_partition(names.begin(), names.end(), [&](const std::string& name) {
    return refusal.unavailable.contains(name) || !is_a_framework(name);
  });
  for (const std::string& name : names) {
    for (ProjectRequirement& line : requirements) {
      Requirement& wanted = line.requirement;
      if (wanted.name != name || wanted.is_conditional || wanted.range.empty()) continue;
      if (std::ranges::count(loosened, name, name_in_requirement) == 0) loosened.push_back(wanted.text());
      wanted.range = loosened_range(wanted.range);
      return true;
    }
  }
  for (const std::string& name : refusal.unavailable.empty() ? std::vector<std::string>{} : names) {
    if (on(name) == nullptr) continue;
    if (is_a_framework(name)) return false;
    std::erase_if(requirements, [&](const ProjectRequirement& line) { return line.requirement.name == name; });
    std::erase_if(loosened, [&](const std::string& pin) { return name_in_requirement(pin) == name; });
    left_out.push_back(name);
    return true;
  }
  return false;
}

Wishes wishes_of(const Context& context, const ProjectImports& imports, const std::string& python) {
  Python version_only;
  version_only.version = python;
  const Project project = read_project_files(context.disk, context.request.project, version_only);
  UsableRequirements usable = usable_requirements(project);
  Wishes wishes{.changes = std::move(usable.changes), .allows_prereleases = project.allows_prereleases};
  for (ProjectRequirement& line : usable.requirements) {
    if (line.address.empty() || !line.requirement.is_conditional)
      (line.address.empty() ? wishes.requirements : wishes.addresses).push_back(std::move(line));
  }
  for (const ProjectRequirement& line : project.constraints) {
    if (line.address.empty()) wishes.constraints.push_back(line.text());
  }
  for (const ProjectIndex& index : project.indexes) {
    if (is_public_mirror(index.address))
      wishes.changes.push_back(tr("Use your own index instead of the mirror {address}.", {{"address", index.address}}));
  }
  add_imported_packages(context.request, imports, wishes);
  if (imports.needs_tensorflow_1) choose_tensorflow_1(wishes);
  for (const std::string_view tool : kToolsOfAnEnvironment) {
    const std::string name = name_in_requirement(tool);
    if (wishes.on(name) == nullptr) wishes.requirements.push_back({{name, std::string(tool.substr(name.size()))}, ""});
  }
  return wishes;
}

}  // namespace nvpe::setup
