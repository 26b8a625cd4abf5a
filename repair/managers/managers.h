// The package managers of one environment. Each is looked for when it is first needed, and is null if it is missing.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "repair/managers/conda.h"
#include "repair/managers/uv.h"

namespace nvpe::repair {

class Managers {
 public:
  enum class Need {
    nothing,
    light_dry_runs,  // that download no wheel
    many_dry_runs,   // and by date, so uv stands in for pip where it can be had
  };

  Managers(const Context& context, Workspace& workspace, Need need) : tools(context, workspace), need_(need) {}

  // `torch_backend` matters for Source::torch_index.
  WheelInstaller* installer(Source source, const std::string& torch_backend = {});
  Conda* conda();

  Tools tools;

 private:
  Pip* pip();
  WheelInstaller* pip_or_its_stand_in();

  Need need_;
  std::optional<std::unique_ptr<Uv>> stand_in_;
  std::optional<std::unique_ptr<Pip>> pip_;
  std::optional<std::unique_ptr<Conda>> conda_;
  std::map<std::string, std::unique_ptr<Uv>> uvs_;  // by torch backend
};

}  // namespace nvpe::repair
