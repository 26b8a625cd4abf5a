// The part of a report that describes the machine itself.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>

#include "config/settings.h"
#include "core/machine/facts.h"
#include "core/patch/history.h"
#include "report/trouble.h"

namespace nvpe {

// A domain and %COMPUTERNAME% know only this much of a host name.
constexpr std::size_t kNetbiosLength = 15;

// An unknown value is empty.
struct MachineDescription {
  std::string driver{};
  std::optional<std::uint64_t> ram_bytes{};
  std::optional<std::uint64_t> page_file_bytes{};  // the current size, not the maximum
  std::optional<std::uint64_t> commit_limit_bytes{};
  std::string windows_build{};
  std::optional<Mode> mode{};                        // the service's effective mode
  std::string driver_cuda{};                         // the newest that it supports
  std::optional<std::uint64_t> driver_reset_days{};  // of the last seven

  void set_memory(const Commit& commit);
  bool lacks_page_file() const { return page_file_bytes == 0U; }
};

struct MachinePast {
  std::optional<std::chrono::sys_seconds> first_patch{};
  std::vector<TroubleWeek> weeks{};  // the last is the incomplete week of the report

  // Keeps the earliest time.
  void add_patch_time(std::optional<std::chrono::sys_seconds> time);
  // Reads only as far as the first patch. A history that cannot be read is ignored.
  void add_history(const std::function<HistoryPage(std::uint64_t start)>& read);
  // In the last two weeks, ignoring a week that began before the first patch.
  bool ran_out_of_commit_recently() const;
};

nlohmann::ordered_json machine_json(const MachineDescription& machine);
nlohmann::ordered_json first_patch_json(const MachinePast& past);
nlohmann::ordered_json weeks_json(const MachinePast& past);

}  // namespace nvpe
