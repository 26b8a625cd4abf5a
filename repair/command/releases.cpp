#include "repair/command/releases.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "python/catalog/python_releases.h"
#include "python/installed/versions.h"
#include "python/project/usable_requirements.h"
#include "repair/command/suspects.h"
#include "repair/torch_set.h"

namespace nvpe::repair {

std::optional<std::string> Releases::newest(const std::string& requirement, const std::string& as_of) {
  const auto found = steps_.look_up({.requirements = {requirement}, .is_exact = true, .as_of = as_of});
  if (!found || found->size() != 1 || !is_plain_word(found->front().to)) return std::nullopt;
  return release_of(found->front().to);
}

std::optional<std::string> Releases::at_project_date(const std::string& package) {
  if (!context_.project.date) return std::nullopt;
  const ProjectRequirement* listed = context_.project.requirement_for(package);
  if (!dated_.contains(package))
    dated_[package] = newest(listed != nullptr ? listed->requirement.text() : package, *context_.project.date);
  return dated_[package];
}

std::optional<std::string> Releases::below(const std::string& package, const Version& limit, const Version& floor) {
  return newest(formatted("{}<{}{}{}", package, limit.series(), floor.is_known() ? ",>=" : "", floor.series()), "");
}

// An upper bound leaves room for a later change. But with one, the resolver would prefer an ancient wheel to the
// source of a pure Python package.
std::string Releases::requirement_for(const Suspect& suspect, const std::string& release) {
  const Version wanted = Version::parse(release);
  const Version installed = Version::parse(release_of(suspect.version));
  if (wanted == installed) return {};
  if (wanted > installed)
    return formatted("{}{}{}", suspect.name, is_in_torch_set(suspect.name) ? ">=" : "==", release);
  // The last release of torch's series has the fewest known faults.
  if (is_in_torch_set(suspect.name) && wanted.series() != installed.series())
    return formatted("{}<{}.{}", suspect.name, wanted[0], wanted[1] + 1);
  return formatted("{}{}{}", suspect.name, suspect.has_native_code ? "<=" : "==", release);
}

PackageRequest Releases::dated(const std::vector<Suspect>& suspects) {
  PackageRequest request{.is_guess = true};
  for (const Suspect& suspect : suspects) {
    const std::optional<std::string> release = at_project_date(suspect.name);
    if (std::string wanted = release ? requirement_for(suspect, *release) : ""; !wanted.empty())
      request.wanted.push_back(std::move(wanted));
  }
  return request;
}

PackageRequest Releases::previous_majors(const std::vector<Suspect>& suspects) {
  PackageRequest request{.is_guess = true};
  for (const Suspect& suspect : context_.project.date ? suspects : std::vector<Suspect>{}) {
    const int major = Version::parse(suspect.version)[0];
    const std::optional<std::string> then = at_project_date(suspect.name);
    if (major == 0 || (then && Version::parse(*then)[0] >= major)) continue;
    if (const std::optional<std::string> release = below(suspect.name, {major, 0}, {}))
      request.wanted.push_back(requirement_for(suspect, *release));
  }
  return request;
}

std::vector<std::string> Releases::chosen_packages() const {
  const ExaminedEnvironment& examined = context_.original.examined;
  std::vector<std::string> chosen;
  for (const ProjectRequirement& listed : usable_requirements(context_.project).requirements) {
    if (!listed.requirement.is_conditional && as_suspect(examined.distribution(listed.requirement.name), examined))
      chosen.push_back(listed.requirement.text());
  }
  for (const Distribution* package : examined.unrequired()) {
    if (as_suspect(package, examined) && context_.project.requirement_for(package->name) == nullptr)
      chosen.push_back(package->name);
  }
  return chosen;
}

std::string Releases::day_for_all() const {
  return std::max(context_.project.date.value_or(""), first_day_with_wheels(context_.original.examined.python.version));
}

PackageRequest Releases::all_dated() {
  if (!context_.project.date) return {};
  Question question{.requirements = chosen_packages(), .ignores_installed = true, .as_of = day_for_all()};
  std::optional<PackageChanges> then = steps_.look_up(question);
  if (!then) {
    // Some of them did not exist yet, or had no wheel for this Python.
    std::erase_if(question.requirements, [&](const std::string& wanted) { return !newest(wanted, question.as_of); });
    if (!question.requirements.empty()) then = steps_.look_up(question);
  }
  const ExaminedEnvironment& examined = context_.original.examined;
  PackageRequest request{.is_guess = true};
  for (const PackageChange& old : then.value_or(PackageChanges{})) {
    const std::optional<Suspect> present = as_suspect(examined.distribution(old.name), examined);
    if (!is_plain_word(old.name) || !is_plain_word(old.to)) continue;
    if (examined.distribution(old.name) == nullptr) request.bounds.push_back(formatted("{}<={}", old.name, old.to));
    if (present && Version::parse(release_of(old.to)) < Version::parse(release_of(present->version)))
      request.wanted.push_back(requirement_for(*present, release_of(old.to)));
  }
  return request;
}

}  // namespace nvpe::repair
