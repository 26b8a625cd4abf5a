// nvpesvc: wires the service together.
#include "platform/windows/api.h"

#include <CLI/CLI.hpp>

#include <sstream>

#include "config/settings_file.h"
#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/replacement.h"
#include "core/base/text.h"
#include "core/image/lief_check.h"
#include "core/patch/data_folder.h"
#include "core/version.h"
#include "platform/console.h"
#include "platform/files.h"
#include "platform/installed.h"
#include "platform/machine.h"
#include "platform/windows/disk.h"
#include "platform/windows/installation.h"
#include "platform/windows/restricted_disks.h"
#include "platform/windows/startup.h"
#include "platform/windows/token.h"
#include "protocol/json.h"
#include "protocol/requests.h"
#include "service/engine/restore_once.h"
#include "service/host/lasting_number.h"
#include "service/host/log.h"
#include "service/host/service_control.h"

namespace nvpe::win {
namespace {

constexpr int kExitNeedsAttention = 1;
constexpr int kExitBadUsage = 2;
constexpr int kExitDenied = 4;
constexpr int kExitFatal = 5;
constexpr std::size_t kMostFilesNamed = 5;  // in the installer's error; its log has them all

struct Arguments {
  bool console = false;
  bool restore = false;
  bool uninstalling = false;
  std::string config;
  std::string data_dir;
};

std::string beside_program(const std::string& given, std::string_view usual_name) {
  return given.empty() ? join_path(parent_of(program_path()), usual_name) : full_path(given);
}

void publish_settings(const Arguments& arguments, const std::string& bytes) {
  const auto disk = open_disk(Links::follow);
  const std::string copy = join_path(beside_program(arguments.data_dir, kDataFolderName), kPublishedSettingsFile);
  if (!disk->has_entry(copy) || peek_text(*disk, copy, kMaxSettingsSize + 1) != bytes) replace_file(*disk, copy, bytes);
  // An editor that saves by replacing the file has given it the folder's ACL again.
  const std::string own_file = beside_program("", kSettingsFileName);
  if (arguments.config.empty() && disk->has_entry(own_file)) close_to_users(own_file);
}

SettingsSource settings_source(const Arguments& arguments) {
  const std::string file = beside_program(arguments.config, kSettingsFileName);
  return {.file_name = file,
          .file_must_exist = !arguments.config.empty(),
          .read_file = [file] { return read_trusted_file(file); },
          .file_stamp = [file] { return stamp_of(file); },
          .read_policy = platform::read_policy,
          .was_policy_just_written = was_policy_just_written,
          .variables = platform::variable,
          .publish_file = [arguments](const std::string& bytes) { publish_settings(arguments, bytes); }};
}

// Runs `work` with a trusted data folder and a log, and turns whatever escapes it into an event.
int guarded(const Arguments& arguments, const std::function<int(const std::string& data_folder, Log& log)>& work) {
  Log log(arguments.console || arguments.restore);
  const auto fail = [&](EventId id, const std::exception& error, int code) {
    log.emit({id, formatted("nvpe cannot continue: {}", error.what())});
    return code;
  };
  try {
    drop_unneeded_privileges();
    forbid_child_processes();
    const std::string data_folder = beside_program(arguments.data_dir, kDataFolderName);
    prepare_data_folder(data_folder, arguments.data_dir.empty());
    log.open_file(join_path(data_folder, kLogFolderName));
    return work(data_folder, log);
  } catch (const SettingsError& error) {
    return fail(EventId::bad_settings, error, kExitBadUsage);
  } catch (const IoError& error) {
    return fail(EventId::fatal, error, error.fault() == Fault::denied ? kExitDenied : kExitFatal);
  } catch (const std::exception& error) {
    return fail(EventId::fatal, error, kExitFatal);
  }
}

int serve(const Arguments& arguments, Supervisor& supervisor) {
  return guarded(arguments, [&](const std::string& data_folder, Log& log) {
    const SettingsSource source = settings_source(arguments);
    if (arguments.console && platform::is_open(source.file_name) != true)
      read_settings_once(source);  // in a console, bad settings end the program; a service waits for a fix
    Host host({data_folder, source, supervisor.service()}, log);
    supervisor.run(host);
    return 0;
  });
}

// `--restore` records no holds.
bool would_service_patch_again() {
  try {
    const Json reply = parse_json(platform::call_service(request_line({Command::status})));
    if (!reply.is_object() || parse_refusal(reply)) return true;
    const Status status = parse_status(reply);
    const auto is_patched = [](const RootStatus& entry) { return entry.root.mode == Mode::patch; };
    return status.mode == Mode::patch || (status.mode == Mode::audit && std::ranges::any_of(status.roots, is_patched));
  } catch (const IoError&) {
    return false;
  }
}

int restore_everything(const Arguments& arguments) {
  return guarded(arguments, [&](const std::string& data_folder, Log& log) {
    const Settings settings = read_settings_once(settings_source(arguments)).settings;
    MachineFacts machine = platform::read_machine();
    machine.accounts = platform::look_up_accounts(settings);
    machine.token_check_failure = token_check_failure_in(data_folder);
    RestrictedDisks disks;
    const auto own_disk = open_disk(Links::follow);
    Ledgers ledgers(*own_disk, {data_folder});
    HistoryWriter history(*own_disk, data_folder);
    Reporter reporter(log);
    LastingNumber current_file(join_path(data_folder, "restoring.bin"));
    CrashGuard guard(*own_disk, data_folder, current_file.value());
    const RestoreResult result = restore_once(settings, machine, disks, ledgers, history, reporter, *own_disk, guard);
    for (const std::string& line : result.left) log.trace("Not restored: " + line);
    log.trace(formatted("Restored {}; {} left.", counted(result.restored, "file"), result.left.size()));
    if (arguments.uninstalling) {
      if (result.unfinished.empty()) return 0;
      const std::string files = some_of(result.unfinished, kMostFilesNamed);
      platform::write(platform::Stream::output, printable(files) + '\n');
      return kExitNeedsAttention;
    }
    if (would_service_patch_again()) {
      log.emit({EventId::not_restored,
                "The service is running, and will patch the files again. Stop it first, or set mode = \"restore\"."});
      return kExitNeedsAttention;
    }
    if (result.left.empty()) return 0;
    return !machine.token_check_failure || settings.allow_unconfined ? kExitNeedsAttention : kExitDenied;
  });
}

int run(std::vector<std::string> words) {
  Arguments arguments;
  CLI::App app("The nvpe service. Windows starts it; nvpectl controls it.", "nvpesvc");
  app.set_version_flag("--version", formatted("nvpesvc {} (LIEF {})", kVersion, lief_version()));
  auto* console = app.add_flag("--console", arguments.console, "Run in the foreground until Ctrl-C");
  auto* restore = app.add_flag("--restore", arguments.restore,
                               "Undo every patch once and exit, as uninstalling with RESTORE=1 does")
                      ->excludes(console);
  // For the installer. It fails only if a recorded file is left, and its last line then names those files.
  app.add_flag("--uninstalling", arguments.uninstalling)->needs(restore)->group("");
  app.add_option("--config", arguments.config, "Settings, in place of nvpe.toml beside this program")
      ->type_name("FILE");
  app.add_option("--data-dir", arguments.data_dir, "Where the ledger, logs and metrics go")->type_name("DIR");
  try {
    std::ranges::replace(words, "/?", "--help");
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    std::ostringstream text;
    const bool failed = app.exit(error, text, text) != 0;
    platform::write(failed ? platform::Stream::error : platform::Stream::output, text.str());
    return failed ? kExitBadUsage : 0;
  }

  if (arguments.restore) return restore_everything(arguments);
  const Program program = [&](Supervisor& supervisor) { return serve(arguments, supervisor); };
  if (arguments.console) return run_in_console(program);
  if (const std::optional<int> code = run_as_service(program)) return *code;
  platform::write(platform::Stream::error,
                  "nvpesvc is a service: start it with `sc start nvpe`, or run it here with --console.\n");
  return kExitBadUsage;
}

}  // namespace
}  // namespace nvpe::win

int wmain() {  // NOLINT(bugprone-exception-escape): only running out of memory escapes
  nvpe::win::restrict_image_loads();
  try {
    return nvpe::win::run(nvpe::win::start_program());
  } catch (const nvpe::IoError&) {
    return nvpe::win::kExitNeedsAttention;  // the output cannot be written, so there is nowhere to say so
  }
}
