// A Group Policy refresh deletes the policy's values and writes them again, one GPO after another. In between, the
// defaults would patch everything. So a value that is set counts once the key is quiet, and one that vanishes lingers.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "config/settings.h"
#include "core/base/time.h"

namespace nvpe {

constexpr auto kPolicyQuietTime = std::chrono::seconds(2);
constexpr auto kPolicyLingerTime = std::chrono::seconds(30);

class PolicyGrace {
 public:
  // What was in force when the service last ran, if that is known.
  explicit PolicyGrace(const std::optional<std::vector<Assignment>>& remembered);

  void observe(const std::vector<Assignment>& values, Time now);
  void accept_as_observed();

  // False at a start, while values that are new to the service may still be changing.
  bool is_ready() const { return is_ready_; }
  const std::vector<Assignment>& in_force() const { return in_force_; }
  // When the key must be observed again, even if it does not change.
  std::optional<Time> next_check() const;

 private:
  std::vector<Assignment> in_force_;
  std::optional<std::vector<Assignment>> observed_;
  std::optional<Time> quiet_at_;
  std::map<std::string, Time> expiries_;  // of vanished values, by folded name
  bool has_memory_;
  bool is_ready_ = false;
};

}  // namespace nvpe
