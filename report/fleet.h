// Many machines' reports, merged.
#pragma once

#include <chrono>

#include "report/health.h"

namespace nvpe {

struct UnusedFile {
  std::string file;
  Message reason;
};

struct Fleet {
  std::chrono::sys_seconds time;
  std::optional<Gpu> gpu{};
  std::vector<MachineHealth> machines{};              // those that need attention first
  std::vector<UnusedFile> skipped{};                  // unreadable or invalid
  std::vector<UnusedFile> superseded{};               // by another report with the same host name
  std::optional<std::vector<std::string>> missing{};  // the roster's machines without a report, if there is a roster

  std::vector<std::string> hosts() const;
  std::vector<std::string> missing_names() const { return missing.value_or(std::vector<std::string>{}); }
  Verdict verdict() const;
};

}  // namespace nvpe
