// What to install for a project on one Python, and how that differs from what its files say.
#pragma once

#include "python/project/project.h"
#include "python/project/project_imports.h"
#include "setup/resolver.h"

namespace nvpe::setup {

struct Wishes {
  std::vector<ProjectRequirement> requirements{};  // from an index
  std::vector<ProjectRequirement> addresses{};
  Arguments constraints{};
  Messages changes{};
  std::vector<std::string> loosened{};  // as the project wrote them
  std::vector<std::string> left_out{};
  bool allows_prereleases = false;
  std::string python_of_code{};  // if the code shows which Python it needs

  const Requirement* on(std::string_view name) const;
  Query query(const std::string& python, const std::string& as_of) const;
  // Drops a helper such as pip that the refusal is about, since an index of a few wheels may lack it.
  bool drop_helper(const Refusal& refusal);
  // The least change that may get past the refusal: a pin becomes a lower bound and then goes, and a package that
  // cannot be had at all is left out. False if nothing is left to give.
  bool give_way_to(const Refusal& refusal);
};

Wishes wishes_of(const Context& context, const ProjectImports& imports, const std::string& python);

}  // namespace nvpe::setup
