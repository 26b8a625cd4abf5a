#pragma once

#include <optional>
#include <string>

#include "config/settings.h"
#include "core/machine/health.h"
#include "core/security/app_locker.h"

namespace nvpe::platform {

std::optional<std::string> variable(const std::string& name);
// For the paths in settings, which are Windows paths on either system.
std::optional<std::string> windows_variable(const std::string& name);

// As every user's shell starts with it. Empty if it is unset, and on Linux.
std::string machine_variable(const std::string& name);

std::string own_program();
std::string host_name();
// "22631.4317". Empty on Linux.
std::string windows_build();
bool is_elevated();
// For the rest of an elevated process: it has no privilege and starts no program. On Windows it also writes only
// through handles that it has already.
void give_up_all_but_reading();

// Profiles, volumes and application control, which are quick to read.
MachineFacts read_machine(MdmRules& mdm_rules);
inline MachineFacts read_machine() {
  MdmRules unread;
  return read_machine(unread);
}
// Those, and all that a diagnosis needs.
MachineFacts read_machine_and_shell();

// Without what the driver and the event logs tell. Throws IoError.
MachineState read_machine_state();
// Nothing if Windows' list of devices cannot be read.
std::optional<std::vector<NvidiaCard>> read_nvidia_cards();

// These can block for long, on a domain controller or while the driver starts.
std::string account_name(const Sid& sid);
std::string own_account_name();
Accounts look_up_accounts(const Settings& settings);
Driver read_driver();

}  // namespace nvpe::platform
