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
  Managers(const Context& context, Workspace& workspace, bool avoids_downloads)
      : tools(context, workspace), avoids_downloads_(avoids_downloads) {}

  // `torch_backend` matters for Source::torch_index.
  WheelInstaller* installer(Source source, const std::string& torch_backend = {});
  Conda* conda();

  Tools tools;

 private:
  Pip* pip();

  bool avoids_downloads_;
  std::optional<std::unique_ptr<Pip>> pip_;
  std::optional<std::unique_ptr<Conda>> conda_;
  std::map<std::string, std::unique_ptr<Uv>> uvs_;  // by torch backend
};

}  // namespace nvpe::repair
