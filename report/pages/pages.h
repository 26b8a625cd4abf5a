// Reports as self-contained web pages without scripts.
#pragma once

#include "report/fleet.h"
#include "report/report.h"

namespace nvpe {

std::string report_html(const Report& report, Language language);
std::string fleet_html(const Fleet& fleet, Language language);

}  // namespace nvpe
