// Asks uv what would be installed. A package's setup.py runs only after the user has agreed to that package.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "setup/uv.h"

namespace nvpe::setup {

struct Query {
  std::string python;  // its series
  Arguments requirements{};
  Arguments constraints{};
  Arguments overrides{};
  Arguments preferences{};  // pins that hold unless something else moves them
  std::string as_of{};
  std::string torch_backend{};  // for uv to take torch from PyTorch's own index
  bool allows_prereleases = false;

  auto operator<=>(const Query&) const = default;
};

// Why uv found no answer, or could not build a package.
struct Refusal {
  Message reason;
  std::vector<std::string> mentioned{};  // packages, in uv's order
  std::set<std::string> unavailable{};   // those that have no wheel, or are in no index
  std::set<std::string> need_source{};
  std::set<std::string> lack_source{};
  std::set<std::string> not_built{};
};

Refusal refusal_in(const repair::ToolOutput& ended);

struct Resolution {
  std::map<std::string, std::string> versions{};
  std::set<std::string> from_source{};
  std::optional<Refusal> refusal{};

  Arguments pins() const;
};

class Resolver {
 public:
  // `interpreter` is any Python of the machine. uv resolves for the other series without having them.
  Resolver(Uv& uv, std::string interpreter);

  // What a source package requires is left out until it may be built. Throws Failure if an index cannot be read.
  Resolution resolve(const Query& query);

  // With the environment's own Python.
  void allow_builds(const std::set<std::string>& packages, std::string interpreter);
  bool may_build(const std::string& package) const { return allowed_.contains(package); }
  void give_up_building(const std::string& package);

 private:
  struct Compilation {
    Query query;
    std::set<std::string> as_source;
    std::set<std::string> not_to_build;
    Arguments options;

    auto operator<=>(const Compilation&) const = default;
  };

  const Resolution& compile(const Query& query, const std::set<std::string>& as_source, const Arguments& options = {});
  Resolution ask_uv(const Compilation& compilation);
  // Those of its source packages that have a wheel after all.
  std::set<std::string> with_wheels(const Resolution& found, const std::string& python);

  Uv& uv_;
  std::string interpreter_;
  std::set<std::string> maybe_source_;
  std::set<std::string> allowed_;
  std::set<std::string> unbuildable_;
  std::map<Compilation, Resolution> answers_;
  std::set<std::tuple<std::string, std::string, std::string>> without_wheels_;  // Python, package and version
};

// The options with which uv takes wheels of everything but these packages.
Arguments source_options(const Uv& uv, const std::set<std::string>& as_source, const std::string& as_of);

}  // namespace nvpe::setup
