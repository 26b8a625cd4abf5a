#include "repair/managers/managers.h"

namespace nvpe::repair {

WheelInstaller* Managers::installer(Source source, const std::string& torch_backend) {
  const Context& context = tools.context;
  const bool has_uv = context.runner.find_program("uv").has_value();
  const bool prefers_uv = has_uv && context.original.examined.environment.kind == EnvironmentKind::uv;
  const std::string backend = source == Source::torch_index ? torch_backend : "";
  if (backend.empty() && !prefers_uv && pip() != nullptr) return pip_or_its_stand_in();
  if (!has_uv && pip() == nullptr) {
    if (tools.obstacle().empty()) tools.refuse(tr("This environment has no pip, and uv is not on PATH."));
    return nullptr;
  }
  if (!uvs_.contains(backend)) uvs_[backend] = Uv::find(tools, has_uv ? nullptr : pip(), backend);
  return uvs_[backend].get();
}

Conda* Managers::conda() {
  if (!conda_) conda_ = Conda::find(tools);
  return conda_->get();
}

Pip* Managers::pip() {
  if (!pip_) pip_ = Pip::find(tools, need_ == Need::light_dry_runs);
  return pip_->get();
}

WheelInstaller* Managers::pip_or_its_stand_in() {
  if (need_ != Need::many_dry_runs) return pip();
  if (!stand_in_) {
    const std::optional<UvSettings> settings = pip()->settings_for_uv();
    stand_in_ = settings ? Uv::find(tools, pip(), "", *settings) : nullptr;
    tools.refuse({});  // pip can do the work too
  }
  return *stand_in_ ? static_cast<WheelInstaller*>(stand_in_->get()) : pip();
}

}  // namespace nvpe::repair
