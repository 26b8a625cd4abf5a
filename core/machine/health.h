// What keeps a machine from training. `status`, the events, the metrics and reports all take their verdict from here.
#pragma once

#include "core/base/enum_names.h"
#include "core/base/message.h"
#include "core/machine/facts.h"

namespace nvpe {

constexpr std::string_view kDailyTaskName = "nvpe daily check";

// The ids that concern the machine. An error in a shared environment has its finding's id.
BOOST_DEFINE_ENUM_CLASS(HealthId, driver_not_working, driver_too_old, page_file_too_small, runtime_too_old, not_checked,
                        report_not_saved)

// The text is English, because it is stored and crosses the pipe. The machine's sentences have no values in them, so
// that they can still be translated when they are shown.
struct HealthProblem {
  std::string id;
  std::string summary;
  std::string detail{};  // a name or a number that goes with the summary
  std::string fix{};
  std::string command{};  // ends the fix
  std::string environment{};
  bool is_error = true;

  bool is(HealthId wanted) const { return id == enum_name(wanted); }
  // With the environment and the detail.
  Message description() const;
  Message advice() const;
  bool operator==(const HealthProblem&) const = default;
};

using HealthProblems = std::vector<HealthProblem>;

struct PageFile {
  bool exists = false;
  bool is_managed_by_windows = false;
  Commit commit{};
};

// Whatever is absent was not examined, as on Linux.
struct MachineState {
  std::vector<NvidiaCard> cards{};
  bool is_device_list_unreadable = false;
  std::size_t answering_gpus = 0;
  std::uint64_t driver_reset_days = 0;  // of the last seven
  std::optional<PageFile> page_file{};
  bool lacks_cpp_runtime = false;
  Version cpp_runtime{};  // of msvcp140.dll in the system folder
  bool has_just_booted = false;
};

// From a PCI device's hardware ids. NVIDIA's cards also have audio and USB devices.
bool is_nvidia_card(const std::vector<std::string>& hardware_ids);
// From the lines of the PagingFiles registry value.
bool is_page_file_managed(const std::vector<std::string>& paging_files);

std::optional<HealthProblem> driver_problem(const std::vector<NvidiaCard>& listed, std::size_t answering_gpus);
HealthProblem missing_page_file();
HealthProblem old_cpp_runtime(const Version& installed);
HealthProblems machine_problems(const MachineState& machine);

std::string command_to_check_again();

}  // namespace nvpe
