// Checks that only a real Windows machine can make.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/verdict.h"

namespace nvpe::selftest {

class ScratchTree;

BOOST_DEFINE_ENUM_CLASS(Result, pass, fail, cannot_tell)
inline constexpr const auto& kResults = kEnumNames<Result>;

struct Check {
  std::string id;
  Result result = Result::cannot_tell;
  Message detail;
};

// What someone else needs to know to understand a failure.
struct SystemFacts {
  std::string windows_build;
  std::string file_system;  // of the system volume
  std::optional<std::uint32_t> code_integrity_bits;
  std::optional<std::string> app_control;
  std::string account;
  bool is_admin = false;
  bool is_wine = false;
};

struct Selftest {
  SystemFacts system;
  std::vector<Check> checks;

  // An inconclusive check counts only if `is_strict`, because some need an admin, or an idle machine.
  Verdict verdict(bool is_strict) const;
};

// Nothing on Linux.
std::optional<Selftest> run_checks();

// The Windows checks. The second loads generated DLLs from `scratch`, unpatched and patched, and measures them.
std::vector<Check> check_guards();
std::vector<Check> check_effect_of_patch(ScratchTree& scratch);
std::vector<Check> check_service();
// A check that did not pass has failed, except under Wine, which is known not to implement the feature.
Result result_for(bool has_passed);

}  // namespace nvpe::selftest
