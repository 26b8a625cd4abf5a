#include "platform/machine.h"

#include <dlfcn.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdlib>
#include <map>

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/machine/nvml.h"
#include "platform/files.h"

namespace nvpe::platform {

std::optional<std::string> variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<std::string> windows_variable(const std::string& name) {
  const std::map<std::string, std::string> usual{{"systemdrive", "C:"},
                                                 {"systemroot", R"(C:\Windows)"},
                                                 {"windir", R"(C:\Windows)"},
                                                 {"programdata", R"(C:\ProgramData)"},
                                                 {"allusersprofile", R"(C:\ProgramData)"},
                                                 {"programfiles", R"(C:\Program Files)"},
                                                 {"programfiles(x86)", R"(C:\Program Files (x86))"},
                                                 {"public", R"(C:\Users\Public)"}};
  const auto found = usual.find(folded(name));
  return found != usual.end() ? found->second : variable(name);
}

std::string own_program() { return real_path("/proc/self/exe"); }

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string windows_build() { return {}; }

MachineFacts read_machine(MdmRules& /*mdm_rules*/) { return {}; }

MachineFacts read_machine_and_shell() {
  MachineFacts machine;
  machine.variable = [](const std::string& name) { return variable(name).value_or(""); };
  machine.is_open = is_open;
  machine.working_folder = real_path(".");
  machine.driver = read_driver();
  return machine;
}

std::string machine_variable(const std::string& /*name*/) { return {}; }

MachineState read_machine_state() { return {}; }

std::optional<std::vector<NvidiaCard>> read_nvidia_cards() { return std::nullopt; }

std::string account_name(const Sid& sid) { return sid.text(); }

bool is_elevated() { return geteuid() == 0; }

void give_up_all_but_reading() { prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); }

std::string own_account_name() {
  const passwd* entry = getpwuid(geteuid());
  return entry != nullptr ? entry->pw_name : std::to_string(geteuid());
}

Accounts look_up_accounts(const Settings& /*settings*/) { return {}; }

// By full path, so that LD_LIBRARY_PATH has no say. The last two are where WSL and container runtimes put it.
Driver read_driver() {
  for (const char* folder :
       {"/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib", "/usr/lib/wsl/lib", "/usr/local/nvidia/lib64"}) {
    const std::unique_ptr<void, int (*)(void*)> nvml(dlopen(join_path(folder, "libnvidia-ml.so.1").c_str(), RTLD_NOW),
                                                     dlclose);
    if (nvml) return query_nvml([&](const char* name) { return dlsym(nvml.get(), name); });
  }
  return {};
}

}  // namespace nvpe::platform
