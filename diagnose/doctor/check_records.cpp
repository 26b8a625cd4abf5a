// Every package's list of its files: those that are gone, and those that another package lists too.
#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "diagnose/doctor/advice.h"
#include "diagnose/doctor/checks.h"
#include "python/catalog/packages.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

// No import needs these, so people delete them, and packages put them over each other with no harm.
bool is_accessory(std::string_view relative) { return std::ranges::any_of(split(relative, "/"), is_accessory_folder); }

void check_gone_modules(const CheckContext& context, const Distribution& package, Findings& findings) {
  Lines gone;
  for (const RecordedCode& file : package.code) {
    if (is_library_name(file.path)) continue;  // the check of DLLs tells of those
    const std::string path = join_path(package.folder, file.path);
    if (!context.examined.files->has(path) && !is_accessory(file.path) && !context.examined.files->has(path + 'c') &&
        (!gone.empty() || is_gone(context.disk, path)))
      gone.push_back(path);
  }
  if (gone.empty()) return;
  const Framework* framework = context.examined.framework_in(package);
  Finding finding{FindingId::module_missing,
                  Severity::error,
                  tr("{package} is partly uninstalled.",
                     {{"package", framework != nullptr ? framework->title() : package.title()}}),
                  {gone.size() == 1 ? tr("{path} is missing.", {{"path", gone.front()}})
                                    : tr("{count} of its modules are missing, such as {path}.",
                                         {{"count", gone.size()}, {"path", gone.front()}})},
                  {}};
  advise_to_reinstall(context, package, finding);
  findings.push_back(std::move(finding));
}

// The one with the most in it. Of two versions of one package, the later.
const Distribution& worth_keeping(const std::vector<const Distribution*>& owners) {
  return **std::ranges::max_element(owners, {}, [](const Distribution* owner) {
    return std::tuple(rank_among_builds(owner->name), Version::parse(owner->version));
  });
}

// Sets of packages, each with a folder that they share.
std::map<std::vector<const Distribution*>, std::string> overlaps_in(const ExaminedEnvironment& examined) {
  constexpr int kEnoughToHarm = 3;  // one library, or three modules
  struct Claim {
    const Distribution* package;
    const RecordedCode* file;
  };
  struct Overlap {
    int weight = 0;
    std::string folder;
  };
  std::map<std::pair<const Distribution*, const Distribution*>, Overlap> pairs;
  std::unordered_map<std::string_view, Claim> claims;
  for (const Distribution& package : examined.distributions) {
    for (const RecordedCode& file : package.code) {
      const Claim& first = claims.try_emplace(file.path, Claim{&package, &file}).first->second;
      const bool is_same_content = !file.hash.empty() && file.hash == first.file->hash;
      const bool is_same_package = are_builds_of_one_package(package.name, first.package->name);
      if (first.package == &package || first.package->folder != package.folder ||
          (is_same_content && !is_same_package) || is_accessory(file.path) ||
          (!package.conda_name.empty() && !first.package->conda_name.empty()))
        continue;
      Overlap& overlap = pairs[{first.package, &package}];
      overlap.weight += is_library_name(file.path) || is_same_package || contains(file.path, "/") ? 1 : 0;
      overlap.weight += is_library_name(file.path) || is_same_package ? kEnoughToHarm : 0;
      overlap.folder = join_path(package.folder, file.path.substr(0, file.path.find('/')));
    }
  }
  std::map<const Distribution*, std::pair<std::vector<const Distribution*>, std::string>> by_first;
  for (const auto& [pair, overlap] : pairs) {
    if (overlap.weight < kEnoughToHarm) continue;
    by_first.try_emplace(pair.first, std::vector{pair.first}, overlap.folder)
        .first->second.first.push_back(pair.second);
  }
  std::map<std::vector<const Distribution*>, std::string> overlaps;
  for (const auto& [first, overlap] : by_first) overlaps.insert(overlap);
  for (const Framework& framework : examined.frameworks) {
    const std::vector<const Distribution*> owners = owners_of(framework, examined.distributions);
    if (owners.size() > 1 && !framework.profile->has_several_parts) overlaps.try_emplace(owners, framework.folder);
  }
  return overlaps;
}

Finding overlap_finding(const CheckContext& context, const std::vector<const Distribution*>& owners,
                        const std::string& folder) {
  const Distribution& kept = worth_keeping(owners);
  Lines titles;
  PackageRequest request{.reinstall = {kept.name}};
  for (const Distribution* owner : owners) {
    titles.push_back(owner->title());
    request.remove.push_back(owner->name);
  }

  Finding finding{FindingId::package_conflict,
                  Severity::warning,
                  tr("These packages overwrote each other's files: {packages}.", {{"packages", joined(titles, ", ")}}),
                  {tr("They all install files into {folder}.", {{"folder", folder}})},
                  {tr("Uninstall them all, then install one:")}};
  finding.subjects.packages = request.remove;
  ChangePackages change = change_packages(context.examined, std::move(request));
  change.is_for_repair = kept.is_from_an_index;
  finding.actions.emplace_back(std::move(change));
  return finding;
}

}  // namespace

CheckOutcome check_records(const CheckContext& context) {
  const ExaminedEnvironment& examined = context.examined;
  if (examined.distributions.empty()) return kDoesNotApply;
  CheckOutcome outcome;
  std::set<const Distribution*> overlapping;
  for (const auto& [owners, folder] : overlaps_in(examined)) {
    outcome.findings.push_back(overlap_finding(context, owners, folder));
    overlapping.insert(owners.begin(), owners.end());
  }
  for (const Distribution& package : examined.distributions) {
    if (!overlapping.contains(&package)) check_gone_modules(context, package, outcome.findings);
    if (!context.machine.is_windows || !is_source_gone(context.disk, package)) continue;
    outcome.findings.push_back(
        {FindingId::module_missing,
         Severity::error,
         tr("{package} is an editable install, and its source folder is missing.", {{"package", package.title()}}),
         {tr("{path} is missing.", {{"path", package.source_folders.front()}})},
         {tr("Reinstall it from the folder where its source is now, with pip install -e.")},
         {.packages = {package.name}}});
  }
  return outcome;
}

}  // namespace nvpe
