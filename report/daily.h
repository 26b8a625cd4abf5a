// The daily check. Another process reads the users' files, with hardly any rights, and this one saves its report.
#pragma once

#include "core/base/runner.h"
#include "protocol/daily_result.h"
#include "protocol/replies.h"
#include "report/health.h"

namespace nvpe {

// Why the service may not know every environment.
enum class ServiceGap { paused, scanning, not_covering };

std::optional<ServiceGap> gap_in(const Status& status);

struct DailyRun {
  Program report;  // nvpectl report --json
  std::string host;
  std::chrono::sys_seconds now;
  // Saves the report where report_to says, or returns false if it leaves that to the task. Throws std::runtime_error.
  std::function<bool(const std::string& text)> deliver;
  // After so many failures of `deliver`. Returns false at once if there is to be no other attempt.
  std::function<bool(int failures)> wait_to_retry{};
  std::optional<DailyResult> previous{};
  std::optional<ServiceGap> gap{};  // when the check began
};

struct DailyOutcome {
  DailyResult result;  // without a report, the previous one and the reason
  bool has_report = false;
  Verdict verdict;  // on the check itself, and not on what it found
};

// A report that failed is delivered as a failure, so that the merge does not go on showing the last good one.
DailyOutcome check_daily(Runner& runner, const DailyRun& run);

}  // namespace nvpe
