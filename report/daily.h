// The daily check. Another process reads the users' files, with hardly any rights, and this one saves its report.
#pragma once

#include "core/base/runner.h"
#include "protocol/daily_result.h"
#include "report/health.h"

namespace nvpe {

struct DailyRun {
  Program report;  // nvpectl report --json
  std::string host;
  std::chrono::sys_seconds now;
  // Saves the report where report_to says. Throws std::runtime_error.
  std::function<void(const std::string& text)> deliver;
};

struct DailyOutcome {
  std::optional<DailyResult> result;  // nothing if there is no report to judge by
  Verdict verdict;                    // on the check itself, and not on what it found
};

// A report that failed is delivered as a failure, so that the merge does not go on showing the last good one.
DailyOutcome check_daily(Runner& runner, const DailyRun& run);

}  // namespace nvpe
