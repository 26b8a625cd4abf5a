// conda, mamba or micromamba.
#pragma once

#include <memory>
#include <optional>

#include "repair/managers/conda_records.h"
#include "repair/managers/tools.h"

namespace nvpe::repair {

class Conda {
 public:
  // Null if there is none.
  static std::unique_ptr<Conda> find(Tools& tools);
  Conda(Tools& tools, std::string program) : tools_(tools), program_(std::move(program)) {}

  // Each adds to the plan, and is false if that cannot be done.
  bool add_installs(const Arguments& specs, Plan& plan);
  bool add_reinstall(const std::string& name, Plan& plan);

  // Into conda's cache, unless they are there.
  bool download(const Plan& plan);
  std::optional<CachedPackage> cached(const PackageChange& change);

  // The one step that changes the user's environment, so it belongs in a transaction. No solver runs, so conda does
  // exactly what the plan says.
  bool apply(const Plan& plan);

 private:
  Program command(std::string_view verb, const std::string& prefix) const;
  const std::string& prefix_for_planning();
  const Arguments& cache_folders();

  Tools& tools_;
  std::string program_;
  std::string prefix_for_planning_;
  std::optional<Arguments> cache_folders_;
};

}  // namespace nvpe::repair
