#include "service/engine/policy_grace.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/text.h"

namespace nvpe {
namespace {

bool names(const std::vector<Assignment>& values, const std::string& name) {
  return std::ranges::any_of(values, [&](const Assignment& value) { return equal_folded(value.name, name); });
}

}  // namespace

PolicyGrace::PolicyGrace(const std::optional<std::vector<Assignment>>& remembered)
    : in_force_(remembered.value_or(std::vector<Assignment>{})), has_memory_(remembered.has_value()) {}

void PolicyGrace::observe(const std::vector<Assignment>& values, Time now) {
  const auto is_in_force = [&](const Assignment& value) {
    return std::ranges::find(in_force_, value) != in_force_.end();
  };
  if (observed_ != values) {
    const bool can_start = !observed_ && (!has_memory_ || std::ranges::all_of(values, is_in_force));
    quiet_at_ = can_start ? now : now + kPolicyQuietTime;
    observed_ = values;
  }

  if (quiet_at_ && now >= *quiet_at_) {
    std::erase_if(in_force_, [&](const Assignment& value) { return names(values, value.name); });
    add_all(in_force_, values);
    quiet_at_.reset();
    is_ready_ = true;
  }

  std::map<std::string, Time> expiries;
  std::erase_if(in_force_, [&](const Assignment& value) {
    if (names(values, value.name)) return false;
    const Time expiry = expiries_.try_emplace(folded(value.name), now + kPolicyLingerTime).first->second;
    if (expiry > now) expiries[folded(value.name)] = expiry;
    return expiry <= now;
  });
  expiries_ = std::move(expiries);
}

void PolicyGrace::accept_as_observed() {
  in_force_ = observed_.value_or(in_force_);
  quiet_at_.reset();
  expiries_.clear();
  is_ready_ = true;
}

std::optional<Time> PolicyGrace::next_check() const {
  std::optional<Time> next = quiet_at_;
  for (const auto& [name, expiry] : expiries_) next = std::min(next.value_or(expiry), expiry);
  return next;
}

}  // namespace nvpe
