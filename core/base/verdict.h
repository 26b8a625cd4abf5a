// A command's result. Its closing line and its exit code both come from this value, so they cannot disagree.
#pragma once

#include "core/base/failure.h"
#include "core/base/lists.h"
#include "core/base/message.h"

namespace nvpe {

struct Verdict {
  enum class Result { healthy, incomplete, has_problems };

  Messages problems{};
  Messages unchecked{};                 // what should have been checked and was not, so it may hide a problem
  bool is_service_unreachable = false;  // the reason for something in `unchecked`

  Result result() const {
    if (!problems.empty()) return Result::has_problems;
    return unchecked.empty() && !is_service_unreachable ? Result::healthy : Result::incomplete;
  }
  bool is_healthy() const { return result() == Result::healthy; }

  void add(Verdict other) {
    add_all(problems, std::move(other.problems));
    add_all(unchecked, std::move(other.unchecked));
    is_service_unreachable = is_service_unreachable || other.is_service_unreachable;
  }
};

// For every command that ran to its end, except `run`. A command that cannot go on throws Failure.
inline Exit exit_code_for(const Verdict& verdict) {
  if (verdict.is_service_unreachable) return Exit::unreachable;
  return verdict.is_healthy() ? Exit::ok : Exit::needs_attention;
}

}  // namespace nvpe
