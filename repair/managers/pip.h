#pragma once

#include <memory>

#include "repair/managers/index_settings.h"
#include "repair/managers/wheel_installer.h"

namespace nvpe::repair {

// pip's options that install below `prefix`, whatever its settings say.
Arguments pip_destination(const std::string& prefix);

class Pip final : public WheelInstaller {
 public:
  // The environment's own pip or its base Python's, or null. Before 25.3, a dry run downloads whole wheels, so with
  // `avoids_downloads` such a pip is first asked for a newer one.
  static std::unique_ptr<Pip> find(Tools& tools, bool avoids_downloads);
  Pip(Tools& tools, Arguments start) : tools_(tools), start_(std::move(start)) {}

  std::optional<PackageChanges> resolve(const Question& question) override;
  bool install(const Arguments& pins, const std::string& prefix) override;
  void add_sizes(PackageChanges& changes) override;

  // Installs a tool for our own use, and returns its prefix in the workspace.
  std::optional<std::string> fetch(std::string_view name, const std::string& requirement);
  std::optional<UvSettings> settings_for_uv();

 private:
  Program command() const;
  Program install_command(const std::string& prefix) const;

  Tools& tools_;
  Arguments start_;                          // what makes Python run pip
  std::map<std::string, std::string> urls_;  // by pin
};

}  // namespace nvpe::repair
