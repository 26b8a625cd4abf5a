#include "platform/windows/api.h"

#include <psapi.h>

#include <algorithm>
#include <mutex>
#include <thread>

#include "config/paths.h"
#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/machine/nvml.h"
#include "core/security/app_locker.h"
#include "platform/files.h"
#include "platform/machine.h"
#include "platform/processes.h"
#include "platform/windows/installation.h"
#include "platform/windows/machine_keys.h"
#include "platform/windows/nt.h"
#include "platform/windows/registry.h"
#include "platform/windows/sync_roots.h"
#include "platform/windows/token.h"
#include "platform/windows/volumes.h"
#include "platform/windows/wine.h"

namespace nvpe::platform {
namespace {

using win::RegistryKey;

// Local, domain and Entra accounts, logged on or not.
std::vector<Profile> user_profiles() {
  std::vector<Profile> profiles;
  for (const std::string& name : RegistryKey(win::kProfileListKey).subkeys()) {
    // After a logon with a temporary profile, the real one is under "S-1-5-21-….bak", and keeps its holds and
    // exclusions.
    const std::optional<Sid> sid = Sid::parse(name.substr(0, name.find('.')));
    if (!sid || !sid->is_account()) continue;
    try {
      const std::string path = RegistryKey(formatted(R"({}\{})", win::kProfileListKey, name)).text("ProfileImagePath");
      const Profile profile{
          *sid, normal_root(expanded(path, variable), [](const std::string& left) { return '%' + left + '%'; })};
      add_once(profiles, profile);
    } catch (const std::runtime_error&) {
      continue;  // half made or half deleted; the next change to the key brings it
    }
  }
  return profiles;
}

// A policy for drivers alone, which every Windows 11 has, sets neither of these bits.
bool is_app_control_enforced() {
  constexpr ULONG kUserMode = 0x04;
  constexpr ULONG kUserModeAuditOnly = 0x08;
  return (win::code_integrity_options().value_or(0) & (kUserMode | kUserModeAuditOnly)) == kUserMode;
}

// Group Policy comes before MDM, and both before a local setting. "Warn" blocks too, until the user lifts that.
bool does_defender_block_rare_files() {
  const std::string rule = "01443614-cd74-433a-b99e-2ecdc07bfc25";
  const auto text_of = [](const std::string& key, const std::string& name) {
    try {
      return RegistryKey(key).text(name);
    } catch (const IoError&) {
      return std::string();  // Defender closes some of its keys to users
    }
  };
  const std::string rules = R"(\Microsoft\Windows Defender\Windows Defender Exploit Guard\ASR\Rules)";
  std::string action = text_of(win::kPoliciesKey + rules, rule);
  const std::string by_mdm =
      folded(text_of(formatted(R"({}\Microsoft\Windows Defender\Policy Manager)", win::kPoliciesKey), "ASRRules"));
  if (const std::size_t at = by_mdm.find(rule + '='); action.empty() && at != std::string::npos)
    action = by_mdm.substr(at + rule.size() + 1, 1);
  if (action.empty()) action = text_of("Software" + rules, rule);
  return trimmed(action) == "1" || trimmed(action) == "6";
}

std::optional<std::string> app_control_in_registry() {
  const std::string smart = RegistryKey(win::kCodeIntegrityKey).text("VerifiedAndReputablePolicyState");
  if (smart == "1") return "Smart App Control is on";
  if (smart == "2") return "Smart App Control is in evaluation, after which it may turn itself on";
  if (is_app_control_enforced()) return "App Control is enforced in user mode";
  // Rules are enforced unless their collection is set to audit, which is 0.
  const RegistryKey rules(formatted(R"({}\Microsoft\Windows\SrpV2\Dll)", win::kPoliciesKey));
  if (!rules.subkeys().empty() && rules.text("EnforcementMode") != "0") return "AppLocker enforces DLL rules";
  if (does_defender_block_rare_files()) return "Defender blocks programs that fail its rule on prevalence and age";
  return std::nullopt;
}

}  // namespace

std::optional<Commit> read_commit() {
  PERFORMANCE_INFORMATION memory{};
  if (!GetPerformanceInfo(&memory, sizeof memory)) return std::nullopt;
  Commit commit{memory.PhysicalTotal * memory.PageSize, memory.CommitLimit * memory.PageSize,
                memory.CommitTotal * memory.PageSize, 0};
  const auto volume_size = [&](char drive) {
    ULARGE_INTEGER size{};
    ULARGE_INTEGER free_bytes{};
    const std::string root = formatted(R"({}:\)", drive == '?' ? win::system_folder().front() : drive);
    GetDiskFreeSpaceExW(win::wide(root).c_str(), nullptr, &size, &free_bytes);
    commit.page_file_room += free_bytes.QuadPart;
    return std::uint64_t{size.QuadPart};
  };
  const RegistryKey settings(R"(System\CurrentControlSet\Control\Session Manager\Memory Management)");
  commit.page_file_ceiling = page_file_ceiling(settings.lines("PagingFiles"), commit.ram, volume_size);
  return commit;
}

std::optional<std::string> variable(const std::string& name) {
  const std::wstring wide_name = win::wide(name);
  std::string value = win::filled_text(
      [&](wchar_t* text, DWORD size) { return GetEnvironmentVariableW(wide_name.c_str(), text, size); });
  if (value.empty()) return std::nullopt;
  return value;
}

std::optional<std::string> windows_variable(const std::string& name) { return variable(name); }

std::string own_program() { return win::program_path(); }

// Not COMPUTERNAME, which is cut to 15 characters and so can be the same on two machines.
std::string host_name() {
  std::array<wchar_t, 256> name{};
  auto length = static_cast<DWORD>(name.size());
  win::check(GetComputerNameExW(ComputerNamePhysicalDnsHostname, name.data(), &length), "read", "this machine's name");
  return win::narrow({name.data(), length});
}

// The revision, UBR, is what the monthly updates raise.
std::string windows_build() {
  const RegistryKey version(R"(Software\Microsoft\Windows NT\CurrentVersion)");
  const std::string revision = version.text("UBR");
  return version.text("CurrentBuildNumber") + (revision.empty() ? "" : '.' + revision);
}

MachineFacts read_machine(MdmRules& mdm_rules) {
  MachineFacts machine{.is_windows = true,
                       .profiles = user_profiles(),
                       .volumes = win::fixed_volumes(),
                       .sync_roots = win::read_sync_roots(),
                       .app_control = app_control_in_registry(),
                       .misses_changes_in_new_packages = win::running_under_wine(),
                       .own_account = win::own_sid()};
  std::ranges::copy_if(machine.volumes, std::back_inserter(machine.external_volumes), win::is_external);
  if (machine.app_control) return machine;
  const MdmRules::Verdict mdm =
      mdm_rules.check(*open_disk(Links::follow), win::system_folder() + R"(\AppLocker\MDM)", win::stamp_of);
  if (mdm.are_enforced) {
    machine.app_control = "AppLocker enforces DLL rules from MDM";
  } else if (mdm.unreadable) {
    machine.app_control = formatted("AppLocker may enforce DLL rules in {}, which cannot be read", *mdm.unreadable);
    machine.unreadable_policy = mdm.unreadable;
  }
  return machine;
}

MachineFacts read_machine_and_shell() {
  ULARGE_INTEGER free_bytes{};
  GetDiskFreeSpaceExW(nullptr, &free_bytes, nullptr, nullptr);
  MachineFacts machine = read_machine();
  machine.driver = read_driver();
  // Listing the devices takes time, and tells a diagnosis nothing while the driver answers.
  if (machine.driver.gpus.empty()) machine.cards = read_nvidia_cards().value_or(std::vector<NvidiaCard>{});
  machine.variable = [](const std::string& name) { return variable(name).value_or(""); };
  machine.is_open = is_open;
  machine.is_elevated = is_elevated();
  machine.working_folder = real_path(".");
  machine.system_folder = win::system_folder();
  machine.commit = read_commit();
  machine.free_disk_bytes = free_bytes.QuadPart;
  machine.processors = std::thread::hardware_concurrency();
  return machine;
}

std::string account_name(const Sid& sid) {
  static std::mutex mutex;
  static std::map<Sid, std::string> names;
  const std::scoped_lock lock(mutex);
  const auto [known, is_new] = names.try_emplace(sid);
  if (is_new) known->second = win::account_of(sid).value_or(sid.text());
  return known->second;
}

bool is_elevated() { return win::own_caller().is_admin; }

void give_up_all_but_reading() {
  if (!is_elevated()) return;
  win::forbid_child_processes();
  win::drop_unneeded_privileges();
  win::drop_to_low_integrity();
}

std::string own_account_name() { return account_name(win::own_sid()); }

Accounts look_up_accounts(const Settings& settings) {
  Accounts accounts;
  for (const Root& root : settings.roots) {
    const std::string& name = root.act_as.account;
    if (root.act_as.kind == ActAs::Kind::account && !accounts.contains(name))
      accounts[name] = win::sid_of_account(name);
  }
  return accounts;
}

// Through NVIDIA's library in the system folder or, with older drivers, in Program Files. Only admins write there.
Driver read_driver() {
  const std::string programs = RegistryKey(R"(Software\Microsoft\Windows\CurrentVersion)").text("ProgramFilesDir");
  for (const std::string& folder :
       {win::system_folder(), programs.empty() ? "" : programs + R"(\NVIDIA Corporation\NVSMI)"}) {
    const std::wstring path = win::wide(folder + R"(\nvml.dll)");
    const win::Library nvml(folder.empty() ? nullptr
                                           : LoadLibraryExW(path.c_str(), nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32));
    if (nvml)
      return query_nvml([&](const char* name) { return reinterpret_cast<void*>(GetProcAddress(nvml.get(), name)); });
  }
  return {};
}

}  // namespace nvpe::platform
