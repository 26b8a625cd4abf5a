// A trial environment: the staged packages, with the user's environment behind them. Making one or running its Python
// writes nothing to the user's environment.
#pragma once

#include <optional>
#include <string>

#include "repair/judge.h"
#include "repair/trial/overlay_disk.h"
#include "repair/trial/staging.h"

namespace nvpe::repair {

class Trial {
 public:
  // It is valid until the next plan is staged.
  Trial(Tools& tools, Staging& staging, const Plan& plan, const FileChanges& files);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  // Why a Python would not see all of the change, or nothing.
  const std::optional<Message>& blind_spot() const { return blind_spot_; }
  Disk& disk() { return disk_; }
  // The first call reads the trial, and patches its own libraries where the settings allow.
  Subject subject();
  // Whether a Python has really had the trial's packages.
  bool was_entered() const;
  // The libraries that the trial needed patched, by their paths in the user's environment.
  const std::vector<std::string>& patched() const { return patched_; }

 private:
  void mark_replaced(const PackageRecord& record);
  void carry_over(const std::string& unit, const PathSet& leaving);
  void describe(const Plan& plan);
  Outcome judge_library(const std::string& path);

  const Context& context_;
  Workspace& workspace_;
  Staging& staging_;
  Overlay overlay_;
  OverlayDisk disk_;
  std::vector<std::string> site_units_;
  std::optional<Message> blind_spot_;
  Program python_;
  std::vector<std::string> patched_;
  std::optional<ExaminedEnvironment> examined_;
};

// The same machine and questions, for another reading of the environment.
CheckContext context_like(const CheckContext& original, Disk& disk, const ExaminedEnvironment& examined);

}  // namespace nvpe::repair
