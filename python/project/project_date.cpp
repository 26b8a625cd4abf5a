#include <algorithm>
#include <map>

#include "core/base/time.h"
#include "python/project/project_files.h"

namespace nvpe {
namespace {

std::optional<std::string> day_of(std::int64_t seconds) {
  constexpr std::int64_t kYear2008 = 1'199'145'600;
  constexpr std::int64_t kYear2100 = 4'102'444'800;
  if (seconds < kYear2008 || seconds > kYear2100) return std::nullopt;
  return iso_day(std::chrono::sys_seconds(std::chrono::seconds(seconds)));
}

// A stamp counts tenths of microseconds: since 1601 on Windows, and since 1970 on Linux.
std::int64_t seconds_of(const Stamp& stamp) {
  constexpr std::int64_t kFrom1601To1970 = 11'644'473'600;
  const std::int64_t seconds = stamp.modified / 10'000'000;
  return seconds > kFrom1601To1970 ? seconds - kFrom1601To1970 : seconds;
}

// GitHub gives every file in a zip the time of the commit. The user may have edited a few since.
std::optional<std::string> day_of_most_files(Disk& disk, const std::string& folder) {
  std::map<std::string, std::size_t> days;
  std::size_t files = 0;
  for (const Entry& entry : peek_entries(disk, folder)) {
    if (entry.kind != EntryKind::file) continue;
    ++files;
    if (const std::optional<std::string> day = day_of(seconds_of(entry.stamp))) ++days[*day];
  }
  const auto most = std::ranges::max_element(days, {}, [](const auto& day) { return day.second; });
  return most != days.end() && 2 * most->second >= files ? std::optional(most->first) : std::nullopt;
}

}  // namespace

std::optional<std::string> project_date(Disk& disk, const std::string& folder) {
  const std::optional<std::string> root = git_root_of(disk, folder);
  if (!root) return day_of_most_files(disk, folder);
  // A clone's files have the time of the clone.
  const std::optional<std::int64_t> seconds = commit_time(disk, *root);
  return seconds ? day_of(*seconds) : std::nullopt;
}

}  // namespace nvpe
