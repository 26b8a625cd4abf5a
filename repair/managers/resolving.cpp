#include "repair/managers/resolving.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/versions.h"
#include "python/catalog/project_lines.h"

namespace nvpe::repair {
namespace {

bool is_named_in(const Wish& wish, const std::string& name) {
  return wish.leaving.contains(name) || std::ranges::find(wish.wanted, name, name_in_requirement) != wish.wanted.end();
}

bool is_met(const Requirement& requirement, const ExaminedEnvironment& examined) {
  const Distribution* present = examined.distribution(requirement.name);
  return present != nullptr && Version::parse(present->version).meets(requirement.range);
}

bool breaks_other_pins(const Wish& wish, const ExaminedEnvironment& examined) {
  const auto is_other_unmet = [&](const Requirement& requirement) {
    return !requirement.is_conditional && (wish.is_guess || !is_named_in(wish, requirement.name)) &&
           !is_met(requirement, examined);
  };
  return std::ranges::any_of(examined.distributions, [&](const Distribution& package) {
    return std::ranges::any_of(package.requirements, is_other_unmet);
  });
}

Question basic_question(const Wish& wish, const ExaminedEnvironment& examined) {
  Question question{wish.wanted, wish.bounds};
  if (wish.may_build) question.wheels_only = native_packages(examined);
  for (const Distribution& package : examined.distributions) {
    if (!package.folder.empty() && examined.distribution(package.name) == &package &&
        !is_named_in(wish, package.name) && !examined.may_move(package))
      question.constraints.push_back(package.pinned());
  }
  return question;
}

// Asked for one package alone, pip breaks others without a word. So this names every package that nothing requires.
Question question_with_all(const Wish& wish, const ExaminedEnvironment& examined, bool keeps_versions) {
  Question question = basic_question(wish, examined);
  for (const Distribution* package : examined.unrequired()) {
    if (!is_named_in(wish, package->name))
      question.requirements.push_back(keeps_versions ? package->pinned() : package->name);
  }
  return question;
}

// For an environment that breaks a pin elsewhere, and works.
Question question_with_met_pins(const Wish& wish, const ExaminedEnvironment& examined) {
  Question question = basic_question(wish, examined);
  for (const Distribution& package : examined.distributions) {
    for (const Requirement& requirement : package.requirements) {
      if (is_met(requirement, examined) && !is_named_in(wish, package.name) && !requirement.is_conditional &&
          !requirement.range.empty())
        add_once(question.constraints, requirement.text());
    }
  }
  return question;
}

}  // namespace

std::vector<std::string> native_packages(const ExaminedEnvironment& examined) {
  std::vector<std::string> names;
  for (const Distribution& package : examined.distributions) {
    if (!package.libraries.empty() && !has_optional_native_code(package.name)) add_once(names, package.name);
  }
  return names;
}

std::optional<PackageChanges> least_changes(WheelInstaller& installer, const Wish& wish,
                                            const ExaminedEnvironment& examined) {
  std::optional<PackageChanges> least = installer.resolve(question_with_all(wish, examined, true));
  if (least && least->size() <= wish.wanted.size()) return least;
  if (!least) least = installer.resolve(question_with_all(wish, examined, false));
  if (least && !breaks_other_pins(wish, examined)) return least;
  std::optional<PackageChanges> alone = installer.resolve(question_with_met_pins(wish, examined));
  return alone && (!least || alone->size() < least->size()) ? alone : least;
}

}  // namespace nvpe::repair
