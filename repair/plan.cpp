#include "repair/plan.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/base/versions.h"
#include "python/installed/requirements.h"

namespace nvpe::repair {

Goal combined(Goal earlier, const Goal& later) {
  PackageRequest& all = earlier.request;
  const PackageRequest& more = later.request;
  const auto is_wanted_again = [&](const std::string& name) {
    return std::ranges::find(more.wanted, name, name_in_requirement) != more.wanted.end();
  };
  // An exact pin would leave the later request no room.
  std::erase_if(all.wanted, [&](const std::string& wanted) {
    const std::string name = name_in_requirement(wanted);
    return (contains(wanted, "==") && is_wanted_again(name)) || std::ranges::count(more.remove, name) > 0;
  });
  all.add(more);
  for (const std::string& folder : later.dll_folders) add_once(earlier.dll_folders, folder);
  for (const EnvironmentVariable& variable : later.variables) add_once(earlier.variables, variable);
  if (later.compiler) earlier.compiler = later.compiler;
  all.is_guess = more.is_guess;
  earlier.reasons.insert(later.reasons.begin(), later.reasons.end());
  return earlier;
}

std::string CondaBuild::text() const { return formatted("{}::{}", channel.substr(channel.rfind('/') + 1), build); }

bool PackageChange::is_downgrade() const { return Version::parse(to) < Version::parse(from); }

std::string_view PackageChange::action() const {
  if (from.empty() || to.empty()) return from.empty() ? "install" : "remove";
  if (from == to) return "reinstall";
  return is_downgrade() ? "downgrade" : "upgrade";
}

std::string PackageChange::result() const {
  return source == Source::conda ? formatted("{}-{}-{}", name, to, to_build.build) : formatted("{}=={}", name, to);
}

const PackageChange* Plan::change_of(std::string_view name) const {
  const auto found = std::ranges::find(changes, name, &PackageChange::name);
  return found == changes.end() ? nullptr : &*found;
}

bool Plan::overrides_a_pin() const {
  return !std::ranges::all_of(changes, &std::string::empty, &PackageChange::overridden_pin);
}

std::vector<std::string> Plan::results() const {
  std::vector<std::string> all = dll_folders();
  for (const PackageChange& change : changes) all.push_back(change.result());
  for (const EnvironmentVariable& variable : goal.variables)
    all.push_back(formatted("{}={}", variable.name, variable.value));
  if (goal.compiler) all.push_back("MSVC " + goal.compiler->toolset);
  std::ranges::sort(all);
  return all;
}

}  // namespace nvpe::repair
