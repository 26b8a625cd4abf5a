#include "diagnose/repair/resolving.h"

#include <algorithm>
#include <map>

#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/text.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

bool add_change(PackageChanges& changes, std::string_view name, std::string_view version,
                const ExaminedEnvironment& examined) {
  if (!is_plain_word(name) || !is_plain_word(replaced(std::string(version), "!", ""))) return false;
  const std::string normal = normal_name(name);
  const Distribution* present = examined.distribution(normal);
  // A second build would go over the first, which serves as well.
  const auto is_sibling = [&](const Distribution& other) { return are_builds_of_one_package(normal, other.name); };
  if (present != nullptr || std::ranges::none_of(examined.distributions, is_sibling))
    changes.push_back({normal, present != nullptr ? present->version : "", std::string(version)});
  return true;
}

std::string text_at(const Json& object, const char* name) {
  return object.is_object() && object.contains(name) && object[name].is_string() ? object[name].get<std::string>() : "";
}

void add_to(Remedy& all, const Remedy& more) {
  all.add(more);
  for (const std::string& folder : more.dll_folders) add_once(all.dll_folders, folder);
}

}  // namespace

bool breaks_other_pins(const Remedy& remedy, const ExaminedEnvironment& examined) {
  const auto is_named = [&](const std::string& name) {
    return std::ranges::find(remedy.wanted, name, name_in_requirement) != remedy.wanted.end();
  };
  const auto is_other_unmet = [&](const Requirement& requirement) {
    const Distribution* present = examined.distribution(requirement.name);
    return !requirement.is_conditional && !is_named(requirement.name) &&
           (present == nullptr || !Version::parse(present->version).meets(requirement.range));
  };
  return std::ranges::any_of(examined.distributions, [&](const Distribution& package) {
    return std::ranges::any_of(package.requirements, is_other_unmet);
  });
}

std::vector<ResolverQuestion> questions_for(const Remedy& remedy, const ExaminedEnvironment& examined) {
  const auto is_named = [&](const std::string& name) {
    return std::ranges::find(remedy.wanted, name, name_in_requirement) != remedy.wanted.end() ||
           std::ranges::find(remedy.remove, name) != remedy.remove.end();
  };
  // One that came from a folder or an address may have a namesake in the index.
  const auto must_stay = [&](const Distribution& package) {
    return !package.is_from_an_index || examined.is_gpu_build(package);
  };
  ResolverQuestion pinned{remedy.wanted, remedy.bounds};
  for (const Distribution& package : examined.distributions) {
    if (!package.folder.empty() && examined.distribution(package.name) == &package && !is_named(package.name) &&
        must_stay(package))
      pinned.constraints.push_back(package.pinned());
  }
  ResolverQuestion loose = pinned;
  ResolverQuestion alone = pinned;
  for (const Distribution* package : examined.unrequired()) {
    if (is_named(package->name)) continue;
    pinned.requirements.push_back(package->pinned());
    loose.requirements.push_back(package->name);
  }
  for (const Distribution& package : examined.distributions) {
    for (const Requirement& requirement : package.requirements) {
      const Distribution* present = examined.distribution(requirement.name);
      const bool is_met = present != nullptr && Version::parse(present->version).meets(requirement.range);
      if (is_met && !is_named(package.name) && !requirement.is_conditional && !requirement.range.empty())
        add_once(alone.constraints, requirement.text());
    }
  }
  return {pinned, loose, alone};
}

std::string_view PackageChange::action() const {
  if (from.empty() || to.empty()) return from.empty() ? "install" : "remove";
  if (from == to) return "reinstall";
  return Version::parse(to) < Version::parse(from) ? "downgrade" : "upgrade";
}

std::optional<PackageChanges> changes_in_pip_report(std::string_view json, const ExaminedEnvironment& examined) {
  const Json report = parse_json(json);
  if (!report.is_object() || !report.contains("install")) return std::nullopt;
  PackageChanges changes;
  for (const Json& item : report["install"]) {
    const Json metadata = item.is_object() ? item.value("metadata", Json()) : Json();
    if (!add_change(changes, text_at(metadata, "name"), text_at(metadata, "version"), examined)) return std::nullopt;
  }
  return changes;
}

// Lines such as " + numpy==1.26.4".
std::optional<PackageChanges> changes_in_uv_output(std::string_view text, const ExaminedEnvironment& examined) {
  PackageChanges changes;
  for (const std::string_view line : split(text, "\r\n")) {
    const std::vector<std::string_view> words = split(line, " =");
    if (!line.starts_with(" + ") && !line.starts_with(" ~ ")) continue;
    if (words.size() != 3 || !add_change(changes, words[1], words[2], examined)) return std::nullopt;
  }
  return changes;
}

std::optional<PackageChanges> changes_in_conda_answer(std::string_view json) {
  const Json answer = parse_json(json.substr(std::min(json.find('{'), json.size())));
  if (!answer.is_object() || answer.value("success", Json()) != true) return std::nullopt;
  std::map<std::string, PackageChange> by_name;
  const Json actions = answer.value("actions", Json::object());
  for (const auto& [key, side] : {std::pair{"UNLINK", &PackageChange::from}, {"LINK", &PackageChange::to}}) {
    for (const Json& package : actions.is_object() ? actions.value(key, Json::array()) : Json::array()) {
      const std::string name = text_at(package, "name");
      by_name.try_emplace(name, PackageChange{name, "", "", true}).first->second.*side = text_at(package, "version");
    }
  }
  PackageChanges changes;
  for (const auto& [name, change] : by_name) changes.push_back(change);
  return changes;
}

std::vector<std::vector<Remedy>> remedies_to_try(const Findings& findings) {
  std::vector<std::vector<Remedy>> sure;
  std::vector<std::vector<Remedy>> guesses;
  for (const Finding& finding : findings) {
    if (!finding.is_problem()) continue;
    std::vector<Remedy> rivals;
    std::vector<Remedy> remedies;
    for (const PackageRequest& request : finding.package_requests()) remedies.push_back({request});
    for (const AddDllFolder& add : actions_of_kind<AddDllFolder>(finding.actions)) {
      if (remedies.empty() || remedies.front().is_guess) remedies.emplace(remedies.begin());
      add_once(remedies.front().dll_folders, add.folder);
    }
    for (const Remedy& remedy : remedies) {
      if (remedy.is_guess) add_once(guesses, {remedy});
      if (!remedy.is_guess) rivals.push_back(remedy);
    }
    if (!rivals.empty()) add_once(sure, rivals);
  }
  std::vector<std::vector<Remedy>> all;
  if (sure.size() > 1) {
    Remedy firsts;
    Remedy lasts;
    for (const std::vector<Remedy>& rivals : sure) {
      add_to(firsts, rivals.front());
      add_to(lasts, rivals.back());
    }
    all.push_back(firsts == lasts ? std::vector{firsts} : std::vector{firsts, lasts});
  }
  add_all(all, std::move(sure));
  add_all(all, std::move(guesses));
  return all;
}

}  // namespace nvpe
