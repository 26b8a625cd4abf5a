// What the daily task found, as it leaves it for the service.
#pragma once

#include <chrono>

#include "core/machine/health.h"

namespace nvpe {

constexpr std::string_view kDailyResultFile = "state/health.json";

struct DailyResult {
  std::chrono::sys_seconds time{};
  std::uint64_t driver_reset_days = 0;
  HealthProblems problems{};  // without those that the service sees for itself
  std::vector<std::string> shared_environments{};
  bool operator==(const DailyResult&) const = default;
};

std::string daily_result_text(const DailyResult& result);
// Nothing if the text is damaged, or is from a later release.
std::optional<DailyResult> parse_daily_result(std::string_view text);

}  // namespace nvpe
