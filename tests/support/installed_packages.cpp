// Prints what nvpe reads of an environment's packages, for tests that compare it with Python's own answer.
#include <iostream>

#include "core/base/json.h"
#include "platform/files.h"
#include "python/installed/distributions.h"

int main(int argc, char** argv) try {
  using namespace nvpe;
  if (argc != 2) throw std::runtime_error("usage: installed_packages ENVIRONMENT");
  const auto disk = platform::open_disk(Links::follow);
  const Environment environment{platform::real_path(argv[1]), EnvironmentKind::venv};
  const Python python = find_python(*disk, {.variable = [](const std::string&) { return ""; }}, environment);
  Json packages = Json::array();
  for (const Distribution& package : read_distributions(*disk, environment, python)) {
    Json requirements = Json::array();
    for (const Requirement& requirement : package.requirements) {
      if (!requirement.is_conditional) requirements.push_back(requirement.text());
    }
    packages.push_back({{"name", package.name},
                        {"version", package.version},
                        {"requirements", requirements},
                        {"libraries", package.libraries},
                        {"modules", package.modules},
                        {"source_folders", package.source_folders}});
  }
  std::cout << json_text(packages, 1) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
