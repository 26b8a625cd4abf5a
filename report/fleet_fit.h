// One environment, judged for each kind of card and driver in a fleet.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "report/fleet.h"

namespace nvpe {

// From the worst to the best, which is how they are listed.
BOOST_DEFINE_ENUM_CLASS(FleetResult, fails, unknown, compiles_first, runs)

enum class TorchFit { serves, needs_other_build, has_no_build };

struct MachineKind {
  std::optional<Gpu> gpu{};  // nothing if the report names none
  Driver driver{};
  std::vector<std::string> hosts{};
  FleetResult result = FleetResult::runs;
  Messages reasons{};
  Messages fix{};
  TorchFit torch = TorchFit::serves;

  // The reason counts only if its result is as bad as any so far.
  void add(FleetResult its_result, const Message& reason, const Messages& its_fix = {});
};

struct BuildForCards {
  std::string build;                          // "torch 2.7.1+cu128"
  std::vector<std::string> gpus{};            // by name
  std::vector<std::string> needing_driver{};  // hosts whose driver is too old for it
  std::string environment{};                  // that has it already, if any
  Message command{};                          // if none has it
  bool is_new_environment = false;            // the command is `setup`
};

struct FleetFit {
  std::vector<MachineKind> kinds{};
  std::vector<BuildForCards> builds{};  // as few as serve all the cards, if the installed torch does not
  Findings findings{};                  // broken pins, and errors of this machine that need not occur on the others

  Verdict verdict() const;
};

// `context.gpus` and the local driver play no part.
FleetFit judge_for_fleet(const CheckContext& context, const Fleet& fleet, std::optional<Writers> writers,
                         const std::function<Diagnosis(const CheckContext&)>& diagnose_in_full);

nlohmann::ordered_json machine_kinds_json(const FleetFit& fit);
nlohmann::ordered_json fleet_builds_json(const FleetFit& fit);

}  // namespace nvpe
