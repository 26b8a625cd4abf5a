// The faults that `explain` knows by name. They are written in rules/*.toml, which the build turns into these tables.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "diagnose/finding.h"

namespace nvpe {

// Letter case, spaces, line breaks, quotes and commas in a phrase are ignored. Four other characters must remain.
using Phrases = std::span<const std::string_view>;

// A sentence, a command to paste, or a sentence that ends in one.
struct RuleAdvice {
  Translatable say;
  std::string_view run;
};

// In TOML, a rule also has an `example` that it must explain, and a `counterexample` that it must not.
struct LogRule {
  enum class Crash { none, in_package, anywhere };

  std::string_view name;
  FindingId id{};
  Phrases any;       // one of these sets the rule off, as does a number in `winerror` or an exit code in `status`,
  Phrases nearby;    // provided that one of these is within a few lines (`near` in TOML, which windows.h defines),
  Phrases not_near;  // and none of these,
  Phrases after;     // and one of these came anywhere before,
  std::span<const std::string_view> through;  // and the traceback leads through one of these packages,
  std::string_view stated;                    // and the log states such a version, as "tensorflow>=2.11"
  // For a program that nvpe started: the exit codes in `status`, and the crashes that set it off whatever their code.
  std::span<const std::uint32_t> statuses;
  Crash crash = Crash::none;
  // The causes beneath this one. Its own id stands for the rules before it.
  std::span<const FindingId> hidden_by;
  bool at_end = false;                // the log stops at the phrase
  bool whole_name = false;            // the name that ends the phrase stops there: torch, not torchvision
  bool wrapper = false;               // it only says that something before it failed
  bool only_if_silent = false;        // and says so only if the log has no traceback of that
  bool blames_caller = false;         // {package} is the one that called the package which raised the error
  bool needs_listed_version = false;  // pip listed a version that meets the requirement which it could not meet
  Severity severity = Severity::error;
  Severity survived = Severity::info;  // if the program went on; a warning where that cost it the GPU
  Who who = Who::user;
  std::span<const std::string_view> about;   // the frameworks that it concerns, for a log with no traceback
  Translatable summary;                      // this and the advice can name facts of the log, as log_facts.h says
  std::span<const RuleAdvice> fix;           // the next step
  std::span<const RuleAdvice> otherwise;     // what else to try, which --verbose shows
  std::span<const std::string_view> wanted;  // requirements that `repair` may try, one at a time
  // A variable that `repair` may set, as "NAME=value". Never one that hides a wrong result or turns off a check.
  std::string_view sets;
};

struct FactPattern {
  std::string_view name;
  std::string_view pattern;
};

// Where several with one id hold at one place, the first is reported. So the particular ones stand before the general.
std::span<const LogRule> log_rules();
std::span<const FactPattern> fact_patterns();

}  // namespace nvpe
