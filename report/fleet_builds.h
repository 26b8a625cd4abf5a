// Which torch builds a fleet needs, and the command that gets each.
#pragma once

#include "report/fleet_fit.h"

namespace nvpe {

struct Repairability {
  bool can_repair = true;  // as opposed to a torch that conda installed, say
  std::optional<Writers> writers{};
};

// As few as serve all the cards, and none if the installed build does. Each kind that fails is told which is its own.
std::vector<BuildForCards> choose_builds(const CheckContext& context, Repairability repairability,
                                         std::vector<MachineKind>& kinds);

}  // namespace nvpe
