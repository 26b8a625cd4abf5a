// Has an environment's own package manager check a remedy, and carry it out.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/importer.h"
#include "client/trust.h"
#include "diagnose/repair/resolving.h"

namespace nvpe::cli {

struct Plan {
  Remedy remedy;
  PackageChanges changes{};
  std::vector<Program> commands{};  // they install exactly those versions
  bool uses_torch_index = false;

  bool is_empty() const { return changes.empty() && remedy.dll_folders.empty(); }
};

// All its calls throw Interrupted.
class Installer {
 public:
  // By dry runs. Nothing if the remedy cannot be had.
  std::optional<Plan> plan_for(const Remedy& remedy, const CheckContext& context);
  bool carry_out(const Plan& plan, const CheckContext& context);
  // The package manager's own words for its last refusal or failure.
  const std::string& last_complaint() const { return complaint_; }

 private:
  struct Outcome {
    bool has_succeeded = false;
    std::string output;
    std::string errors;
  };

  bool plan_with_pip_or_uv(const Remedy& remedy, const CheckContext& context, Plan& plan);
  bool plan_torch_from_its_index(Remedy& remedy, const CheckContext& context, Plan& plan);
  bool plan_with_conda(const std::vector<std::string>& specs, bool is_reinstall, const CheckContext& context,
                       Plan& plan);
  std::optional<PackageChanges> least_changes(const Remedy& remedy, const CheckContext& context);
  std::optional<PackageChanges> dry_run(const Program& install, std::vector<std::string> arguments,
                                        const CheckContext& context);
  std::optional<Program> command(std::string_view verb, const CheckContext& context);
  std::optional<Program> pip(const CheckContext& context);
  std::optional<Program> uv(std::string_view verb, const CheckContext& context);
  void require_trust(Tool tool, const std::string& program, const CheckContext& context);
  std::string write_list(std::string_view name, const std::vector<std::string>& lines) const;
  Outcome run(const Program& program);

  ScratchFolder scratch_;
  std::optional<Program> pip_;
  std::set<Tool> trusted_;
  std::string uvs_new_lock_;  // even a dry run leaves this file in the environment
  std::string complaint_;
};

}  // namespace nvpe::cli
