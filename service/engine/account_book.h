// The accounts that roots name. One that was found keeps its SID while the domain is out of reach.
#pragma once

#include <algorithm>

#include "config/settings.h"
#include "core/machine/facts.h"

namespace nvpe {

class AccountBook {
 public:
  const Accounts& known() const { return accounts_; }

  bool has_questions(const Settings& settings) const {
    return std::ranges::any_of(settings.roots, [&](const Root& root) {
      const std::string& name = root.act_as.account;
      if (root.act_as.kind != ActAs::Kind::account || Sid::parse(name)) return false;
      const auto found = accounts_.find(name);
      return found == accounts_.end() || (!found->second && asks_again_);
    });
  }

  void learn(const Accounts& answers) {
    asks_again_ = false;
    for (const auto& [name, sid] : answers) {
      std::optional<Sid>& known = accounts_[name];
      if (sid) known = sid;
    }
  }

  void retry_missing() { asks_again_ = true; }

 private:
  Accounts accounts_;
  bool asks_again_ = false;
};

}  // namespace nvpe
