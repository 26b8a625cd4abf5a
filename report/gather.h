// Diagnoses each environment of an inventory, and sums up its files.
#pragma once

#include <functional>

#include "core/security/disk_provider.h"
#include "report/report.h"

namespace nvpe {

// What the service knows, or what a search of the given paths found.
struct ReportInventory {
  std::vector<EnvironmentSummary> environments{};  // their files are summed up again, possibly for another GPU
  std::vector<FileStatus> files{};
  std::vector<std::string> roots{};
  bool is_from_given_paths = false;
};

// Everything that gathering needs from the system.
class ReportSource {
 public:
  using IsReported = std::function<bool(const std::string& path)>;

  virtual ~ReportSource() = default;
  virtual Disk& disk() = 0;
  virtual DiskProvider& owners() = 0;
  virtual Outcome inspect(const std::string& library) = 0;
  // Calls `read` with a disk that follows no link, stays on this machine and throws once an environment's time is up.
  // Returns the paths that it refused to follow and that may lead to libraries that are not reported otherwise.
  virtual std::vector<std::string> read_confined(const std::function<void(Disk&)>& read,
                                                 const IsReported& is_reported) = 0;
  // As every user's shell starts with it.
  virtual std::string machine_variable(const std::string& name) = 0;
  virtual bool is_out_of_time() = 0;
  virtual void show_progress(const Message& text) = 0;
};

// Fills in `report.environments` for `report.gpus`, and adds to `report.problems`.
void gather_environments(Report& report, const ReportInventory& inventory, const MachineFacts& machine,
                         ReportSource& source);

}  // namespace nvpe
