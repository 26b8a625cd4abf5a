#pragma once

#include <memory>

#include "repair/managers/pip.h"

namespace nvpe::repair {

class Uv final : public WheelInstaller {
 public:
  // The one on PATH, or else one that `pip` fetches, or null. With a backend such as "cu126", it takes torch and its
  // companions from PyTorch's index.
  static std::unique_ptr<Uv> find(Tools& tools, Pip* pip, std::string torch_backend = {}, UvSettings settings = {});
  Uv(Tools& tools, std::string program, std::string torch_backend, UvSettings settings)
      : tools_(tools),
        program_(std::move(program)),
        torch_backend_(std::move(torch_backend)),
        settings_(std::move(settings)) {}

  std::optional<PackageChanges> resolve(const Question& question) override;
  bool install(const Arguments& pins, const std::string& prefix) override;
  void add_sizes(PackageChanges& changes) override;

 private:
  Program command(std::string_view verb) const;
  Arguments build_constraints();
  bool is_usable();

  Tools& tools_;
  std::string program_;
  std::string torch_backend_;
  UvSettings settings_;
};

}  // namespace nvpe::repair
