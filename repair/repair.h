// A whole repair: plan, try in a trial, ask, apply as one transaction, and check again.
#pragma once

#include <optional>
#include <vector>

#include "repair/context.h"
#include "repair/judge.h"
#include "repair/transaction/transaction.h"

namespace nvpe::repair {

struct Proposal {
  Plan plan{};
  OwnFixes fixes{};
  std::vector<UserFile> user_files{};   // that it replaces, and keeps
  Findings left{};                      // the problems that a trial showed it does not fix
  std::optional<CommandRun> command{};  // how the user's command ended in that trial

  bool is_empty() const { return plan.is_empty() && fixes.is_empty(); }
};

class Dialogue {
 public:
  virtual ~Dialogue() = default;
  virtual void show_problems(const Findings& findings) = 0;
  // Before anything is downloaded or built.
  virtual bool may_try() = 0;
  virtual void show_attempt(const Plan& plan) = 0;
  virtual void report(const Message& news) = 0;
  // Where no trial is possible. The plan is rolled back unless it works.
  virtual bool may_try_in_place(const Proposal& proposal, const Message& reason) = 0;
  virtual bool may_apply(const Proposal& proposal) = 0;
};

struct Result {
  enum class Ending { unchanged, declined, applied };

  Health before;
  Health after;
  Ending ending = Ending::unchanged;
  Proposal proposal{};
  std::optional<Committed> backup{};
  KeptFiles kept{};
  Message obstacle{};  // why the last plan could not be made or tried
};

// These throw Interrupted, Failure and IoError, and have then rolled back whatever they began.

// Only finds the first plan. It builds nothing, and runs no downloaded code but pip or uv.
Result preview(const Context& context, Judge& judge, Dialogue& dialogue);
Result carry_out(const Context& context, RepairFolder& folder, Judge& judge, Dialogue& dialogue);

}  // namespace nvpe::repair
