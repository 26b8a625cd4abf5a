// The guards that only real Windows enforces, tested with the service's own code in a scratch folder.
#include "platform/windows/api.h"

#include <winioctl.h>

#include <cstring>
#include <future>

#include "client/event_logs.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "platform/events.h"
#include "platform/files.h"
#include "platform/windows/disk.h"
#include "platform/windows/event_log.h"
#include "platform/windows/installation.h"
#include "platform/windows/pipe.h"
#include "platform/windows/restricted_disks.h"
#include "platform/windows/security.h"
#include "platform/windows/token.h"
#include "selftest/scratch_lease.h"
#include "selftest/scratch_tree.h"
#include "selftest/selftest.h"

namespace nvpe::selftest {
namespace {

using namespace std::chrono_literals;

Message yes_or_no(bool is_so) { return is_so ? tr("yes") : tr("NO"); }

std::string new_file(ScratchTree& scratch, const std::string& name) { return scratch.add_file(name, "", Bytes(16)); }

Check check_token(ScratchTree& scratch) {
  const std::string path = new_file(scratch, "token.bin");
  if (const auto failure = win::token_check_failure(path, path)) return {"", result_for(false), verbatim(*failure)};
  // In the middle of its work as a user, the service writes its ledger as itself and makes other users' tokens.
  try {
    const auto own = win::open_disk(Links::follow);
    win::RestrictedDisks disks;
    const auto confined = disks.open_as(Principal::users());
    confined->open(path, Access::read);
    own->open(path, Access::journal)->write(0, Bytes(16));
    disks.open_as(Principal::account(win::own_sid()))->open(path, Access::edit);
  } catch (const IoError& error) {
    return {"", result_for(false), verbatim(error.what())};
  }
  return {"", result_for(true), tr("a restricted token can write a private file only if it acts as the file's owner")};
}

Check check_junction(ScratchTree& scratch) {
  new_file(scratch, "target.bin");
  const std::string junction = scratch.add_junction("junction", scratch.top());
  const std::string through = join_path(scratch.top(), "junction/target.bin");
  win::open_disk(Links::follow)->open(through, Access::read);  // so the junction itself works
  if (!equal_folded(win::open_disk(Links::refuse)->target_of(junction).value_or(""), scratch.top()))
    return {"", result_for(false), tr("a junction's target could not be read")};
  try {
    win::open_disk(Links::refuse)->open(through, Access::edit);
  } catch (const IoError& error) {
    return {"", result_for(error.fault() == Fault::link),
            error.fault() == Fault::link ? tr("opening a file through a junction is refused") : verbatim(error.what())};
  }
  return {"", result_for(false), tr("a file was opened through a junction")};
}

Check check_oplock(ScratchTree& scratch) {
  const std::string path = new_file(scratch, "oplock.bin");
  std::future<DWORD> opener;  // outlives the file, which it may be waiting for
  auto file = win::open_disk(Links::refuse)->open(path, Access::edit);
  opener = std::async(std::launch::async, [name = win::wide(path)] {
    const win::Handle like_the_loader = win::own(CreateFileW(
        name.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, nullptr, OPEN_EXISTING, 0, nullptr));
    return like_the_loader ? DWORD{ERROR_SUCCESS} : GetLastError();
  });
  const bool has_waited = opener.wait_for(500ms) == std::future_status::timeout;
  bool was_noticed = false;
  try {
    file->info();
  } catch (const IoError& error) {
    was_noticed = error.fault() == Fault::busy;
  }
  file.reset();
  const DWORD error = opener.get();
  return {"", result_for(has_waited && was_noticed && error == ERROR_SUCCESS),
          tr("another open waited for nvpe: {waited}; nvpe noticed it: {noticed}; its result code: {code}",
             {{"waited", yes_or_no(has_waited)}, {"noticed", yes_or_no(was_noticed)}, {"code", error}})};
}

// As pip renames a package's folder while the scan is in it.
Check check_right_of_way(ScratchTree& scratch) {
  const std::string package = scratch.add_folder("package", "");
  const std::string first = scratch.add_folder("package/first", "");
  const std::string second = scratch.add_folder("package/second", "");
  new_file(scratch, "package/first/a.bin");
  const std::wstring name = win::wide(package);
  const std::wstring renamed = name + L"-renamed";
  bool has_waited = false;
  bool has_moved = false;
  scratch.with_folder_closed("package", [&] {
    const auto disk = win::open_disk(Links::refuse);
    std::future<bool> installer;
    const auto start_installer = [&](const Entry&) {
      installer = std::async(std::launch::async, [&] { return MoveFileW(name.c_str(), renamed.c_str()) != FALSE; });
      has_waited = installer.wait_for(300ms) == std::future_status::timeout;
    };
    try {
      disk->list(first, start_installer);
    } catch (const IoError&) {
      peek_entries(*disk, second);  // the scan has yielded, and continues with the next folder
    }
    has_moved = installer.valid() && installer.get();
    if (has_moved) MoveFileW(renamed.c_str(), name.c_str());
  });
  return {"", result_for(has_waited && has_moved),
          tr("renaming a parent of a folder that nvpe was listing waited: {waited}; it succeeded: {moved}",
             {{"waited", yes_or_no(has_waited)}, {"moved", yes_or_no(has_moved)}})};
}

// Opt-outs depend on a file's other names, and restoring finds moved files by their ids.
Check check_names(ScratchTree& scratch) {
  const std::string path = new_file(scratch, "named.bin");
  const std::string link = scratch.add_link("linked.bin", path);
  const auto disk = win::open_disk(Links::refuse);
  const FileId id = disk->open(path, Access::read)->info().id;
  const std::size_t names = platform::caller_disks()->pin(scratch.top())->names_of(path, id).size();
  const Whereabouts found = disk->whereabouts_of({id});
  const bool is_found = found.paths.contains(id) && found.is_mounted(id.volume, disk->tag_of_volume(link));
  return {"", result_for(names == 2 && is_found),
          tr(is_found ? tr_later("{count} of a file's 2 hard links were listed, and the file was found by its id")
                      : tr_later("{count} of a file's 2 hard links were listed, and the file was not found by its id"),
             {{"count", names}})};
}

DWORD run_self_as(HANDLE token, const std::wstring& command) {
  const std::wstring program = win::wide(win::program_path());
  std::wstring line = L"nvpectl " + command;
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;  // none, so it prints nothing and `status` exits with 1
  PROCESS_INFORMATION started{};
  win::check(CreateProcessAsUserW(token, program.c_str(), line.data(), nullptr, nullptr, FALSE, DETACHED_PROCESS,
                                  nullptr, nullptr, &startup, &started),
             "start", "a non-admin nvpectl");
  const win::Handle process(started.hProcess);
  const win::Handle thread(started.hThread);
  DWORD code = STILL_ACTIVE;
  WaitForSingleObject(process.get(), 20'000);
  GetExitCodeProcess(process.get(), &code);
  return code;
}

Check check_pipe(ScratchTree& /*scratch*/) {
  const win::Handle token = win::non_admin_token();
  const DWORD status = run_self_as(token.get(), L"status");
  if (status == 3) return {"", Result::cannot_tell, tr("the service is not running")};
  const DWORD rescan = run_self_as(token.get(), L"rescan");
  const win::Handle thread_token = win::non_admin_thread_token();
  const win::Impersonation as_non_admin(thread_token.get());
  const win::Handle instance =
      win::own(CreateNamedPipeW(win::kPipeName, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED, PIPE_REJECT_REMOTE_CLIENTS,
                                PIPE_UNLIMITED_INSTANCES, 0, 0, 0, nullptr));
  const bool is_kept_out = !instance && GetLastError() == ERROR_ACCESS_DENIED;
  return {"", status > 1 || rescan != 4 ? Result::fail : result_for(is_kept_out),
          tr(is_kept_out ? tr_later("for a non-admin, status exits with {status}, rescan with {rescan}, and creating "
                                    "the service's pipe is denied")
                         : tr_later("for a non-admin, status exits with {status}, rescan with {rescan}, and creating "
                                    "the service's pipe is not denied"),
             {{"status", status}, {"rescan", rescan}})};
}

std::wstring latest_events() {
  const win::Owned<HANDLE, CloseEventLog> log(OpenEventLogW(nullptr, L"Application"));
  win::check(log, "open", "the Application log");
  std::wstring records(128 << 10, L'\0');  // well below the 0x7ffff bytes that one call takes
  DWORD read = 0;
  DWORD needed = 0;
  win::check(ReadEventLogW(log.get(), EVENTLOG_SEQUENTIAL_READ | EVENTLOG_BACKWARDS_READ, 0, records.data(),
                           static_cast<DWORD>(records.size() * sizeof(wchar_t)), &read, &needed),
             "read", "the Application log");
  return records;
}

Check check_event(ScratchTree& scratch) {
  const std::string message = formatted("Test event from {}.", name_of(scratch.top()));
  win::check(win::EventLog().report({EventId::selftest, message}), "write", "an event");
  // Writing is not instant.
  bool is_there = false;
  for (int tries = 0; tries < 15 && !is_there; ++tries) {
    Sleep(tries == 0 ? 0 : 200);
    is_there = latest_events().find(win::wide(message)) != std::wstring::npos;
  }
  return {
      "", result_for(is_there),
      is_there ? tr("event 107 was written and read back") : tr("event 107 was written, but could not be read back")};
}

// A real failure cannot be staged, so this searches for check_event's event with a query of the same form.
Check check_event_counts(ScratchTree& /*scratch*/) {
  const auto is_dated = [](const std::string& xml) {
    const std::optional<WindowsEvent> event = parse_windows_event(xml);
    return event && parse_iso_time(event->time);
  };
  const EventLogs logs = read_event_logs();
  const bool are_read =
      logs.troubles.size() == kTroubleEvents.rows.size() &&
      std::ranges::all_of(logs.troubles, [&](const auto& log) { return is_dated(log.second.oldest); });
  const bool shows_uptime = !logs.uptime_events.empty() && is_dated(logs.uptime_events.front());
  const EventKind own{"Application", "nvpe", static_cast<int>(EventId::selftest)};
  const auto found = platform::newest_events(own.log, own.query(), 1);
  const bool has_passed = are_read && shows_uptime && found && !found->empty() && is_dated(found->front());
  return {"", result_for(has_passed),
          has_passed ? tr("a report can count events in the System and Application logs")
                     : tr("a report cannot count events in the System and Application logs")};
}

}  // namespace

std::vector<Check> check_guards() {
  const std::string temporary =
      platform::real_path(win::filled_text([](wchar_t* text, DWORD size) { return GetTempPathW(size, text); }));
  // Only we can write it, and Users can read it.
  ScratchTree scratch(temporary, "D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;" + win::own_sid().text() + ")(A;OICI;FRFX;;;BU)");
  const ScratchLease lease(scratch.top());
  std::vector<Check> checks;
  try {
    checks = check_effect_of_patch(scratch);
  } catch (const IoError& error) {
    for (const char* id : {"protection", "top-sum", "process-commit", "system-commit"})
      checks.push_back({id, result_for(false), verbatim(error.what())});
  }
  for (const auto& [id, check] : {std::pair{"restricted-token", &check_token},
                                  {"junction", &check_junction},
                                  {"oplock", &check_oplock},
                                  {"right-of-way", &check_right_of_way},
                                  {"names", &check_names},
                                  {"pipe", &check_pipe},
                                  {"event-log", &check_event},
                                  {"event-counts", &check_event_counts}}) {
    try {
      checks.push_back(check(scratch));
    } catch (const IoError& error) {
      checks.push_back({"", result_for(false), verbatim(error.what())});
    }
    checks.back().id = id;
  }
  scratch.remove();
  return checks;
}

}  // namespace nvpe::selftest
