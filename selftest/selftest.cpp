#include "selftest/selftest.h"

namespace nvpe::selftest {

Verdict Selftest::verdict(bool is_strict) const {
  Verdict verdict;
  for (const Check& check : checks) {
    if (check.result == Result::fail) verdict.problems.push_back(check.detail);
    if (check.result == Result::cannot_tell && is_strict) verdict.unchecked.push_back(check.detail);
  }
  return verdict;
}

}  // namespace nvpe::selftest
