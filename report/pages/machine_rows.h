// The parts that both pages share.
#pragma once

#include <span>

#include "core/base/verdict.h"
#include "report/machine.h"
#include "report/pages/page.h"

namespace nvpe {

// For the banner below the title.
PageData verdict_banner(const Verdict& verdict);
PageData machine_facts(const MachineDescription& machine);
// For weeks.html.
PageData trouble_table(std::span<const MachinePast> machines, std::chrono::sys_seconds now);
// "RTX 3060 (compute capability 8.6)"
Message gpu_title(const Gpu& gpu);

}  // namespace nvpe
