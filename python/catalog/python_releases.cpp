#include "python/catalog/python_releases.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace nvpe {
namespace {

// clang-format off
constexpr auto kPythonReleases = std::to_array<PythonRelease>({
    {"3.7", "2019-03-31"}, {"3.8", "2020-06-30"}, {"3.9", "2021-06-30"}, {"3.10", "2022-04-30"},
    {"3.11", "2023-05-31"}, {"3.12", "2024-04-30"}, {"3.13", "2025-04-30"}, {"3.14", "2026-04-30"}});
// clang-format on

}  // namespace

std::span<const PythonRelease> python_releases() { return kPythonReleases; }

std::string first_day_with_wheels(std::string_view series) {
  constexpr long long kYearOfPython30 = 2012;  // had they always come yearly
  const auto found = std::ranges::find(kPythonReleases, series, &PythonRelease::series);
  return found != kPythonReleases.end() ? std::string(found->has_wheels_from)
                                        : formatted("{}-04-30", kYearOfPython30 + Version::parse(series)[1]);
}

bool python_is_allowed(std::string_view series, std::string_view range) {
  constexpr int kLastPatch = 30;
  const Version version = Version::parse(series);
  for (int patch = 0; patch <= kLastPatch; ++patch) {
    if (Version{version[0], version[1], patch}.meets(range)) return true;
  }
  return false;
}

}  // namespace nvpe
