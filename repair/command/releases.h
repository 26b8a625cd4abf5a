// Turns "as of the project's date" and "below this version" into goals, by asking the resolver.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "repair/command/command_run.h"
#include "repair/judge.h"

namespace nvpe::repair {

class Releases {
 public:
  Releases(const Context& context, const SearchSteps& steps) : context_(context), steps_(steps) {}

  // Nothing if the project has no date, or the package then had no release for this Python.
  std::optional<std::string> at_project_date(const std::string& package);
  // The newest that is at least `floor`, if that is known, and below `limit`.
  std::optional<std::string> below(const std::string& package, const Version& limit, const Version& floor);
  // Empty if the package is installed in that release already.
  static std::string requirement_for(const Suspect& suspect, const std::string& release);
  // Those of the suspects that were in another release at the project's date.
  PackageRequest dated(const std::vector<Suspect>& suspects);
  // Those that have had a new major version since that date, each in the last release before it.
  PackageRequest previous_majors(const std::vector<Suspect>& suspects);
  // The project's date, or else the first later day on which packages had wheels for this Python. For an earlier day,
  // the resolver would build every old release of a source package in search of one that needs no wheels.
  std::string day_for_all() const;
  // Every installed package that is newer than it would have been on that day.
  PackageRequest all_dated();

 private:
  std::optional<std::string> newest(const std::string& requirement, const std::string& as_of);
  std::vector<std::string> chosen_packages() const;

  const Context& context_;
  const SearchSteps& steps_;
  std::map<std::string, std::optional<std::string>> dated_;
};

}  // namespace nvpe::repair
