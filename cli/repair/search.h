// Tries plans one after another, imports after each, and keeps only what has made the environment better.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "cli/repair/installer.h"
#include "cli/repair/way_back.h"
#include "client/examination.h"
#include "diagnose/repair/health.h"

namespace nvpe::cli {

struct RepairDialogue {
  std::function<bool(const Plan&)> may_carry_out;
  std::function<void(const Message& sentence)> tell;
};

class RepairSearch {
 public:
  RepairSearch(Examination& examination, RepairDialogue dialogue);

  const Health& at_start() const { return start_; }
  const Health& now() const { return best_; }
  const std::vector<Plan>& kept_plans() const { return kept_; }
  const std::string& last_complaint() const { return installer_.last_complaint(); }

  // What `run` would try first. It changes nothing.
  std::optional<Plan> first_plan();
  // However it ends, the environment is then as it was, or as the kept plans make it.
  void run(WayBack& way_back);
  void import_again();

 private:
  // Returns false when there is no more to be done.
  bool search_from(Health state, int depth);
  std::vector<Plan> plans_for(const std::vector<Remedy>& rivals);
  // Nothing if the package manager failed.
  std::optional<Health> try_plan(const Plan& plan, Health& state);
  Health examine(const std::set<std::string>& also);
  void return_to(const std::vector<Plan>& plans);

  Examination& examination_;
  RepairDialogue dialogue_;
  Installer installer_;
  WayBack* way_back_ = nullptr;
  Health start_;
  Health best_;
  std::vector<Plan> applied_;  // what the environment has had since it was saved
  std::vector<Plan> kept_;     // what leads to `best_`
  std::vector<PackageChanges> tried_;
  bool is_as_applied_ = true;
};

}  // namespace nvpe::cli
