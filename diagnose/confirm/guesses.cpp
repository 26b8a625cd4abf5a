#include "diagnose/confirm/guesses.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "diagnose/doctor/package_changes.h"
#include "python/catalog/module_names.h"

namespace nvpe {
namespace {

constexpr int kMostStepsBack = 4;

// Such as setuptools, whose first number counts releases.
bool counts_releases(const Version& version) { return version[0] >= 10; }

std::optional<PackageRequest> step_back(const std::string& name, const Version& from, int step) {
  const int skipped = (1 << (step - 1)) - 1;
  const int major = counts_releases(from) ? from[0] - skipped : from[0];
  const int minor = counts_releases(from) ? 0 : std::max(from[1] - skipped, 0);
  if (step > kMostStepsBack || (major == 0 && minor == 0)) return std::nullopt;
  return PackageRequest{.wanted = {formatted("{}<{}.{}", name, major, minor)}, .is_guess = true, .steps_back = step};
}

// The least version that a package asks for was recent when it was released. Nothing else installed tells its time.
std::string from_the_time_of(const Distribution& caller, const Distribution& provider) {
  static const Pattern least(R"([>~]=?(\d[\d.]*))");
  for (const Requirement& requirement : caller.requirements) {
    const Version bound = Version::parse(least.first(requirement.range));
    if (requirement.name != provider.name || requirement.is_conditional || !bound.is_known()) continue;
    const Version next = bound[0] == 0 ? Version{0, bound[1] + 1} : Version{bound[0] + 1, 0};
    if (next <= Version::parse(provider.version)) return formatted("{}<{}", provider.name, next.series());
  }
  return {};
}

bool is_required_from_an_address(const std::string& name, const ExaminedEnvironment& examined) {
  const auto is_it = [&](const Requirement& wanted) { return wanted.is_from_an_address && wanted.name == name; };
  return std::ranges::any_of(examined.distributions, [&](const Distribution& package) {
    return std::ranges::any_of(package.requirements, is_it);
  });
}

class Guesser {
 public:
  explicit Guesser(const ExaminedEnvironment& examined) : examined_(examined) {}

  void want(std::vector<std::string> wanted) {
    const auto must_stay = [&](const std::string& requirement) {
      const Distribution* package = examined_.distribution(name_in_requirement(requirement));
      return requirement.empty() || (package != nullptr && !may_move(package));
    };
    std::erase_if(wanted, must_stay);
    if (!wanted.empty()) add_once(guesses, {.wanted = std::move(wanted), .is_guess = true});
  }

  void reinstall(const Distribution* package) {
    if (package != nullptr && package->is_from_an_index) add_once(guesses, reinstalling(*package));
  }

  void upgrade(const Distribution* package) {
    if (may_move(package)) want({formatted("{}>{}", package->name, package->version)});
  }

  void downgrade(const Distribution* package) {
    if (!may_move(package)) return;
    if (const auto remedy = step_back(package->name, Version::parse(package->version), 1)) add_once(guesses, *remedy);
  }

  void downgrade_requirements(const Distribution* package) {
    if (package == nullptr) return;
    std::vector<std::string> wanted;
    for (const Requirement& requirement : package->requirements) {
      if (const Distribution* needed = examined_.distribution(requirement.name))
        wanted.push_back(from_the_time_of(*package, *needed));
    }
    want(std::move(wanted));
  }

  std::vector<PackageRequest> guesses;

 private:
  bool may_move(const Distribution* package) const { return package != nullptr && examined_.may_move(*package); }

  const ExaminedEnvironment& examined_;
};

}  // namespace

std::vector<PackageRequest> guesses_for(const Cause& cause, const std::string& imported,
                                        const ExaminedEnvironment& examined) {
  Guesser guesser(examined);
  for (const PackageRequest& known : cause.alternatives) guesser.want(known.wanted);
  const auto package_at = [&](std::size_t index) {
    return index < cause.modules.size() ? examined.distribution_with_module(cause.modules[index]) : nullptr;
  };
  const Distribution* first = cause.modules.empty() ? examined.distribution(imported) : package_at(0);
  const Distribution* caller = package_at(1);
  if (const std::string name(distribution_with(cause.missing_module)); !name.empty()) {
    if (examined.distribution(name) == nullptr && !is_required_from_an_address(name, examined)) guesser.want({name});
    guesser.reinstall(examined.distribution(name));
  } else if (cause.handler == Handler::broken_install || cause.id == FindingId::dll_bad_image) {
    guesser.reinstall(first);
    guesser.upgrade(first);
  } else if (cause.handler == Handler::missing_name && first != nullptr) {
    guesser.upgrade(first);
    if (caller != nullptr) guesser.want({from_the_time_of(*caller, *first)});
    guesser.downgrade(first);
    guesser.upgrade(caller);
    guesser.downgrade(caller);
  } else if (cause.id == FindingId::package_mismatch || cause.id == FindingId::numpy_abi ||
             cause.id == FindingId::import_failed || cause.id == FindingId::python_mismatch ||
             cause.id == FindingId::module_missing || cause.id == FindingId::dll_symbol_missing) {
    guesser.downgrade_requirements(first);
    guesser.upgrade(first);
    guesser.upgrade(examined.distribution(imported));
    guesser.downgrade(first);
  }
  return std::move(guesser.guesses);
}

std::optional<PackageRequest> further_back(const PackageRequest& tried, const std::string& version) {
  if (tried.steps_back == 0) return std::nullopt;
  return step_back(name_in_requirement(tried.wanted.front()), Version::parse(version), tried.steps_back + 1);
}

}  // namespace nvpe
