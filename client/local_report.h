// Makes the report of this machine, and reads those of others.
#pragma once

#include <chrono>
#include <functional>

#include "report/fleet.h"
#include "report/report.h"

namespace nvpe {

struct ReportRequest {
  std::string data_dir;
  std::vector<std::string> paths;  // as typed; without any, the report covers what the service knows
  std::optional<Gpu> gpu;
  std::chrono::seconds time_limit;
  Language language_of_reasons;  // a file's reason is stored as text, and a CSV file needs it in English
};

// Calls `before_reading` once nothing can stop the report, and before it reads any user's file.
Report make_report(const ReportRequest& request, const std::function<void()>& before_reading);

// Merges the reports at the paths that were typed, and warns of each file that it does not use.
Fleet read_saved_reports(const std::vector<std::string>& typed_paths, const std::optional<Gpu>& gpu);
// Throws Failure if there is none.
void require_reports(const Fleet& fleet);

}  // namespace nvpe
