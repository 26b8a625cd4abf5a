// The MSI's custom actions. A property's text is only ever parsed as a setting: no command is built from it.
#include "platform/windows/api.h"

#include <boost/algorithm/hex.hpp>
#include <msiquery.h>
#include <shlobj.h>

#include <array>
#include <utility>

#include "config/msi_properties.h"
#include "config/settings_file.h"
#include "core/base/path.h"
#include "core/base/replacement.h"
#include "core/base/text.h"
#include "core/patch/data_folder.h"
#include "platform/files.h"
#include "platform/installed.h"
#include "platform/machine.h"
#include "platform/processes.h"
#include "platform/windows/idle_mark.h"
#include "platform/windows/installation.h"
#include "platform/windows/siblings.h"
#include "platform/windows/token.h"
#include "platform/windows/wine.h"
#include "wix/daily_task.h"

namespace nvpe::win {
namespace {

std::string property(MSIHANDLE session, const std::string& name) {
  return filled_text([&](wchar_t* text, DWORD size) {
    const UINT result = MsiGetPropertyW(session, wide(name).c_str(), text, &size);
    if (result != ERROR_SUCCESS && result != ERROR_MORE_DATA) throw error_from(result, "read the property", name);
    return size;
  });
}

// The text is a field of the record, never its template, so brackets in it stay text.
void log_message(MSIHANDLE session, INSTALLMESSAGE kind, std::string_view text) {
  PMSIHANDLE record = MsiCreateRecord(1);
  MsiRecordSetStringW(record, 0, L"nvpe: [1]");
  MsiRecordSetStringW(record, 1, wide(printable(text)).c_str());
  MsiProcessMessage(session, kind, record);
}

enum class Importance { essential, optional };

template <class Work>
UINT action(MSIHANDLE session, Work work, Importance importance = Importance::essential) {
  try {
    work();
    return ERROR_SUCCESS;
  } catch (const std::exception& error) {
    log_message(session, INSTALLMESSAGE_INFO, error.what());
    if (importance == Importance::essential) log_message(session, INSTALLMESSAGE_ERROR, error.what());
    return ERROR_INSTALL_FAILURE;
  }
}

// Not from a property, which the caller could point elsewhere.
std::string program_folder() {
  std::array<wchar_t, MAX_PATH> programs{};
  check(SUCCEEDED(SHGetFolderPathW(nullptr, CSIDL_PROGRAM_FILES, nullptr, SHGFP_TYPE_CURRENT, programs.data())), "find",
        "Program Files");
  return join_path(narrow(programs.data()), "nvpe");
}

std::string settings_path() { return join_path(program_folder(), kSettingsFileName); }

// What a deferred action is to make of nvpe.toml: nothing, "delete", or "=" and its bytes in hex.
void order_settings(MSIHANDLE session, const wchar_t* deferred_action, const std::optional<std::string>& bytes) {
  MsiSetPropertyW(session, deferred_action, wide(bytes ? '=' + boost::algorithm::hex(*bytes) : "delete").c_str());
}

// Rewriting keeps the settings but not the admin's comments, so no earlier copy is ever overwritten.
void keep_previous_settings() {
  const std::optional<std::string> current = read_trusted_file(settings_path());
  for (int number = 1; current; ++number) {
    const std::string copy = settings_path() + ".previous" + (number > 1 ? formatted(".{}", number) : "");
    const std::optional<std::string> kept = read_trusted_file(copy);
    if (!kept) return replace_file(*platform::open_disk(Links::follow), copy, *current);
    if (kept == current || *current == rewritten_settings_file(*current, {}, platform::variable)) return;
  }
}

void replace_settings(const std::string& bytes) {
  keep_previous_settings();
  replace_file(*platform::open_disk(Links::follow), settings_path(), bytes);
  close_to_users(settings_path());
}

using ServiceHandle = Owned<SC_HANDLE, CloseServiceHandle>;

ServiceHandle open_service() {
  const ServiceHandle manager(OpenSCManagerW(nullptr, nullptr, SC_MANAGER_CONNECT));
  ServiceHandle service(
      manager ? OpenServiceW(manager.get(), kServiceName, SERVICE_CHANGE_CONFIG | SERVICE_START | SERVICE_QUERY_STATUS)
              : nullptr);
  check(service, "open", "the service");
  return service;
}

void set_recovery() {
  const ServiceHandle service = open_service();
  std::array<SC_ACTION, 3> restarts{
      {{SC_ACTION_RESTART, 10'000}, {SC_ACTION_RESTART, 60'000}, {SC_ACTION_RESTART, 600'000}}};
  SERVICE_FAILURE_ACTIONSW actions{24 * 60 * 60, nullptr, nullptr, static_cast<DWORD>(restarts.size()),
                                   restarts.data()};
  check(ChangeServiceConfig2W(service.get(), SERVICE_CONFIG_FAILURE_ACTIONS, &actions), "set the recovery of",
        "the service");
  SERVICE_FAILURE_ACTIONS_FLAG also_without_crash{TRUE};
  check(ChangeServiceConfig2W(service.get(), SERVICE_CONFIG_FAILURE_ACTIONS_FLAG, &also_without_crash) ||
            running_under_wine(),
        "set the recovery of", "the service");
}

struct Ending {
  DWORD code = 0;
  std::string last_line{};
};

// Copies the output to the installer's log.
Ending run_logged(MSIHANDLE session, const std::string& program, std::wstring command_line) {
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  HANDLE read_end = nullptr;
  HANDLE write_end = nullptr;
  check(CreatePipe(&read_end, &write_end, &inherited, 0), "create", "a pipe");
  const Handle reader(read_end);
  Handle writer(write_end);
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdOutput = startup.hStdError = writer.get();
  PROCESS_INFORMATION started{};
  const std::wstring path = wide(program);
  check(CreateProcessW(path.c_str(), command_line.data(), nullptr, nullptr, TRUE, CREATE_NO_WINDOW, nullptr, nullptr,
                       &startup, &started),
        "start", program);
  const Handle process(started.hProcess);
  const Handle thread(started.hThread);
  writer.reset();

  std::string output;
  std::array<char, 4096> piece{};
  for (DWORD count = 0; ReadFile(reader.get(), piece.data(), static_cast<DWORD>(piece.size()), &count, nullptr);)
    output.append(piece.data(), count);
  Ending ending;
  for (const std::string_view line : split(output, "\r\n")) {
    log_message(session, INSTALLMESSAGE_INFO, line);
    ending.last_line = line;
  }
  check(
      WaitForSingleObject(process.get(), INFINITE) == WAIT_OBJECT_0 && GetExitCodeProcess(process.get(), &ending.code),
      "wait for", program);
  return ending;
}

// The uninstall has just told it to stop, and it cannot be started until it has done so.
void start_service() {
  constexpr int kMostTries = 60;
  const auto service = open_service();
  SERVICE_STATUS status{};
  for (int tries = 0; tries < kMostTries; ++tries) {
    check(QueryServiceStatus(service.get(), &status), "query", "the service");
    if (status.dwCurrentState == SERVICE_RUNNING) return;
    if (status.dwCurrentState == SERVICE_STOPPED) StartServiceW(service.get(), 0, nullptr);
    Sleep(500);
  }
  throw std::runtime_error("the service does not start");
}

// The service then keeps trying, and patches nothing again. Returns a sentence on the result.
std::string stay_in_restore_mode() {
  try {
    const std::string origin = "property RESTORE";
    const std::vector<Assignment> change{{"mode", {{"restore", origin}}, origin}};
    replace_settings(
        rewritten_settings_file(read_trusted_file(settings_path()).value_or(""), change, platform::variable));
    // Rolling back the uninstall starts it only if it was running.
    start_service();
    if (resolve_settings(change, platform::variable, platform::read_policy()).settings.mode != Mode::restore)
      return "Group Policy sets the mode, so the service may patch the files again. Set that policy to restore.";
    return "The service is now in restore mode, and restores each file as soon as it can.";
  } catch (const std::exception& error) {
    return formatted("Restore mode could not be turned on: {}.", error.what());
  }
}

// Only if it runs from the install folder. Returns whether it did.
bool end_if_installed(DWORD id, std::string_view name) {
  const Handle process(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_TERMINATE | SYNCHRONIZE, FALSE, id));
  std::array<wchar_t, MAX_PATH> path{};
  auto length = static_cast<DWORD>(path.size());
  if (!process || !QueryFullProcessImageNameW(process.get(), 0, path.data(), &length)) return false;
  if (!equal_folded(narrow({path.data(), length}), join_path(program_folder(), name))) return false;
  return TerminateProcess(process.get(), 0) && WaitForSingleObject(process.get(), 5000) == WAIT_OBJECT_0;
}

}  // namespace

extern "C" {

// Immediate, so that a bad property fails the install before anything has changed.
UINT __stdcall plan_settings(MSIHANDLE session) {
  return action(session, [&] {
    const InstallerRequest request =
        read_msi_properties([&](const std::string& name) { return property(session, name); }, platform::variable);
    if (property(session, "REMOVE") == "ALL") return;
    if (request.restore)
      throw SettingsError(
          "property RESTORE: it applies only to uninstalling. Use MODE=restore to make the service undo its patches");
    if (request.changes.empty() && GetFileAttributesW(wide(settings_path()).c_str()) != INVALID_FILE_ATTRIBUTES) return;
    // This runs with the rights of whoever started msiexec, even if they then answer Windows' prompt for an admin's.
    if (stamp_of(settings_path()) && !own_caller().is_admin)
      throw SettingsError("only an admin can read nvpe.toml. To change settings, run msiexec from an elevated prompt");
    const std::optional<std::string> old = read_trusted_file(settings_path());
    order_settings(session, L"WriteSettings",
                   rewritten_settings_file(old.value_or(""), request.changes, platform::variable));
    order_settings(session, L"UndoSettings", old);
  });
}

// Both the change and its rollback.
UINT __stdcall write_settings(MSIHANDLE session) {
  return action(session, [&] {
    const std::string order = property(session, "CustomActionData");
    if (order == "delete") DeleteFileW(wide(settings_path()).c_str());
    if (order.starts_with('=')) replace_settings(boost::algorithm::unhex(order.substr(1)));
  });
}

UINT __stdcall configure_service(MSIHANDLE session) {
  return action(session, [] {
    prepare_data_folder(join_path(program_folder(), kDataFolderName), true);
    set_recovery();
  });
}

// It fails the uninstall if a recorded file on a mounted volume is still patched. Whatever else is left is only logged.
UINT __stdcall restore_files(MSIHANDLE session) {
  return action(session, [&] {
    const Ending ending =
        run_logged(session, join_path(program_folder(), "nvpesvc.exe"), L"nvpesvc --restore --uninstalling");
    if (ending.code == 0) return;
    throw std::runtime_error(
        formatted("not uninstalled, because {}: {}. {} Uninstall again once nvpectl status says that restoring has "
                  "finished, or uninstall "
                  "without RESTORE=1 to leave the patches in place.",
                  ending.code == 1 ? "these files could not be restored" : "restoring failed", ending.last_line,
                  stay_in_restore_mode()));
  });
}

// In every session, so that no file stays in use: each nvpenotify, and each nvpectl that runs a check for it or waits
// at the menu, and the daily check. One that is repairing or patching is left to finish. They start each other, hence
// the rounds.
UINT __stdcall end_idle_programs(MSIHANDLE session) {
  return action(session, [&] {
    bool has_ended_one = true;
    for (int round = 0; round < 5 && std::exchange(has_ended_one, false); ++round) {
      for (const RunningProcess& process : platform::list_processes()) {
        const bool is_idle = equal_folded(process.name, kNotifierName) ||
                             (equal_folded(process.name, kCtlName) && has_idle_mark(process.id));
        if (!is_idle || !end_if_installed(process.id, process.name)) continue;
        log_message(session, INSTALLMESSAGE_INFO, formatted("Ended {} (process {}).", process.name, process.id));
        has_ended_one = true;
      }
      if (has_ended_one) Sleep(500);  // for one that was just started to set its mark
    }
  });
}

// A stale metrics file would report a stopped service for ever.
UINT __stdcall remove_metrics(MSIHANDLE session) {
  return action(session, [] {
    DeleteFileW(wide(join_path(join_path(program_folder(), kDataFolderName), kMetricsFile)).c_str());
  });
}

UINT __stdcall add_task(MSIHANDLE session) {
  return action(session, [] { register_daily_task(join_path(program_folder(), kCtlName)); }, Importance::optional);
}

UINT __stdcall remove_task(MSIHANDLE session) { return action(session, delete_daily_task, Importance::optional); }

}  // extern "C"

}  // namespace nvpe::win
