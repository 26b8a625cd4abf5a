// Reads the command line and runs one command.
#include <CLI/CLI.hpp>

#include <array>
#include <sstream>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/output/output.h"
#include "cli/output/parser_words.h"
#include "client/feedback.h"
#include "config/paths.h"
#include "core/base/message.h"
#include "core/base/text.h"
#include "core/base/translations.h"
#include "core/base/versions.h"
#include "core/image/gpu_names.h"
#include "core/image/lief_check.h"
#include "core/version.h"
#include "platform/console.h"
#include "platform/display_language.h"
#include "platform/programs.h"

namespace nvpe::cli {
namespace {

// A command, and the options that its arguments go into.
template <class Options>
struct Subcommand {
  CLI::App& app;
  Options& options;
};

void add_gpu_option(CLI::App& command, std::optional<Gpu>& gpu) {
  const auto take = [&gpu](const std::string& text) {
    if (const auto capability = parse_capability(text)) gpu = {tr("a GPU").english(), *capability};
    if (const auto capability = capability_of_card(text)) gpu = {std::string(trimmed(text)), *capability};
    if (gpu) return;
    const Version version = Version::parse(text);
    const bool is_cuda_version = version.numbers().size() >= 2 && version[0] >= 10;
    const Message what = is_cuda_version ? tr(R"("{value}" is a CUDA version, not a GPU)", {{"value", text}})
                                         : tr(R"("{value}" is not a GPU that nvpe knows)", {{"value", text}});
    throw Failure(Exit::bad_usage,
                  tr(R"({problem}. --gpu takes a name such as "RTX 4090", or a compute capability such as 8.6. To see )"
                     "yours, run: nvidia-smi --query-gpu=compute_cap --format=csv",
                     {{"problem", what}}));
  };
  command.add_option_function<std::string>("--gpu", take, tr("Assume this GPU or compute capability"))
      ->type_name("\"RTX 4090\"|8.9");
}

// Commands inherit these from the program.
void translate_headings(CLI::App& app) {
  app.group(tr("SUBCOMMANDS"));
  app.option_defaults()->group(tr("OPTIONS"));
  app.set_help_flag("-h,--help", tr("Print this help message and exit"));
  for (const Translatable label : {tr_later("POSITIONALS"), tr_later("OPTIONS"), tr_later("SUBCOMMAND"),
                                   tr_later("REQUIRED"), tr_later("Excludes")})
    app.get_formatter()->label(std::string(label.english), tr(label));
  // CLI11 wraps by bytes, and a Chinese character has three for its two columns.
  if (language() == Language::chinese) {
    app.get_formatter()->right_column_width(75);
    app.get_formatter()->footer_paragraph_width(120);
  }
}

// A command gets its help flag before it inherits the heading.
void group_help_flags(CLI::App& app) {
  app.get_help_ptr()->group(tr("OPTIONS"));
  for (CLI::App* command : app.get_subcommands({})) group_help_flags(*command);
}

void describe_language_option(CLI::App& command) {
  command.add_option("--lang")
      ->description(tr("Output language (default: your display language)"))
      ->type_name("en|zh-CN");
}

class CommandLine {
 public:
  CommandLine(Language language, std::size_t argument_count) : language_(language) {
    run_options_.own_words = std::max<std::size_t>(argument_count, 1) - 1;
    translate_headings(app_);
    describe_language_option(app_);
    app_.allow_windows_style_options(false)->require_subcommand(0, 1);
    app_.set_version_flag("--version", formatted("nvpectl {} (LIEF {})", kVersion, lief_version()),
                          tr("Print the version and exit"));
    app_.footer(
        tr("Exit codes: 0 success, 1 problems found or checks incomplete, 2 invalid usage or settings, "
           "3 service unavailable, 4 access denied."));
    add_service_commands();
    add_file_commands();
    add_diagnosis_commands();
    add_notice_commands();
    group_help_flags(app_);
  }

  Exit run(Arguments arguments) {
    command_ = take_command(arguments);
    refuse_swallowed_arguments(arguments);
    normalize_help(arguments);
    refuse_unknown_command(arguments);
    normalize_backup_flag(arguments);
    try {
      std::ranges::reverse(arguments);
      app_.parse(arguments);
    } catch (const CLI::Success& request) {
      std::ostringstream text;
      app_.exit(request, text, text);
      print_text(text.str());
      return exit_code_for({});
    } catch (const CLI::ParseError& error) {
      throw Failure(Exit::bad_usage,
                    tr("{problem}. See nvpectl --help", {{"problem", translated_parser_error(error.what())}}));
    }
    if (!may_start_programs()) platform::promise_to_start_nothing();
    if (action_) return action_();
    platform::write(platform::Stream::error, app_.help());
    // After a double click, the window would close before anyone could read it.
    if (platform::has_console_to_itself()) {
      platform::write(
          platform::Stream::error,
          formatted("\n{}\n{}", tr("Run nvpectl from cmd or PowerShell, for example: nvpectl doctor").text(),
                    tr("Press Enter to close this window.").text()));
      platform::read_input();
    }
    return Exit::bad_usage;
  }

 private:
  bool may_start_programs() const {
    const auto is_chosen = [&](const char* command) { return app_.got_subcommand(command); };
    return std::ranges::any_of(std::array{"run", "repair", "setup", "menu", "notices", "selftest"}, is_chosen) ||
           app_.get_subcommand("doctor")->count("--run") > 0 || app_.get_subcommand("report")->count("--daily") > 0;
  }

  CLI::App& add_command(CLI::App& parent, const std::string& name, const std::string& help, CommonOptions& options,
                        const std::function<Exit()>& action) {
    CLI::App& command = *parent.add_subcommand(name, help)->callback([this, action] { action_ = action; });
    command.add_flag("--json", options.json, tr("Print the result as JSON"));
    command.add_option("--data-dir", options.data_dir, tr("Folder that holds the ledger of patches"))->type_name("DIR");
    describe_language_option(command);
    options.language = language_;
    return command;
  }

  template <class Options>
  Subcommand<Options> add(CLI::App& parent, const std::string& name, const std::string& help,
                          Exit (*command)(const Options&)) {
    const auto options = std::make_shared<Options>();
    return {add_command(parent, name, help, *options, [options, command] { return command(*options); }), *options};
  }

  void add_service_commands() {
    const auto status = add(app_, "status", tr("Show the machine's health and its environments"), run_status);
    status.app.add_flag("--brief", status.options.brief, tr("Print the verdict as one line"))->excludes("--json");
    const auto list = add(app_, "list", tr("List the files that the service has checked"), run_list);
    list.app.add_flag("--all", list.options.all, tr("Include files without GPU code"));
    const auto events = add(app_, "events", tr("Show recent events"), run_events);
    events.app.add_flag("--follow", events.options.follow, tr("Keep showing new events"));
    const auto history = add(app_, "history", tr("List patches, restores and repairs, and who made them"), run_history);
    history.app.add_option("PATH", history.options.path, tr("Only changes to this file or folder"));
    history.app.add_option("--since", history.options.since, tr("Only changes within this period, or since this date"))
        ->type_name("30d|2026-09-01");
    for (const auto& entry : {std::pair{Command::rescan, tr("Scan everything again (admin only)")},
                              {Command::reload, tr("Reload the settings (admin only)")},
                              {Command::pause, tr("Pause the service until it is resumed or restarted (admin only)")},
                              {Command::resume, tr("Resume the paused service (admin only)")}}) {
      const auto options = std::make_shared<CommonOptions>();
      add_command(app_, std::string(kCommands.name(entry.first)), entry.second, *options,
                  [command = entry.first, options] { return run_control(command, *options); });
    }
  }

  void add_file_commands() {
    const std::string paths_help = tr("Files, or folders to search for .dll and .pyd files");
    const auto inspect =
        add(app_, "inspect", tr("Show whether files need the patch, without changing them"), run_inspect);
    inspect.app.add_option("PATH", inspect.options.paths, paths_help)->required();
    add_gpu_option(inspect.app, inspect.options.gpu);

    const auto patch = add(app_, "patch", tr("Make GPU code read-only, to save memory"), run_patch);
    patch.app.add_option("PATH", patch.options.paths, paths_help);
    patch.app.add_flag("--dry-run", patch.options.dry_run, tr("Show what would be patched, and change nothing"));
    patch.app.add_flag("--clear-aslr", patch.options.clear_aslr, tr("Also turn off ASLR, as fixNvPe.py did"));
    patch.app.add_flag("--signed", patch.options.patch_signed,
                       tr("Also patch signed files, which invalidates their signatures"));
    patch.app.add_flag("--backup", patch.options.backup, tr("Keep a _bak copy (restore does not need it)"));
    patch.app.add_option("--input", patch.options.input, tr("Select files by pattern, as in fixNvPe.py"))
        ->type_name("GLOB");
    patch.app.add_flag("-r,--recursive", patch.options.recursive, tr("With --input, also search subfolders"));

    const auto restore =
        add(app_, "restore", tr("Undo the patch, and stop the service from reapplying it"), run_restore);
    CLI::Option* paths = restore.app.add_option("PATH", restore.options.paths, paths_help);
    CLI::Option* all = restore.app.add_flag("--all", restore.options.all,
                                            tr("Restore every file that the service covers and you can write"));
    all->excludes(paths);
    restore.app
        .add_option("--give-up", restore.options.give_up,
                    tr("Stop waiting for a missing volume (its records are kept)"))
        ->type_name("SERIAL")
        ->excludes(paths)
        ->excludes(all);
    restore.app.add_flag("--unrecorded", restore.options.unrecorded,
                         tr("Also restore files that are in no ledger, if the result matches the package's hash"));

    const auto report = add(app_, "report", tr("Report on GPU environments, for one machine or many"), run_report);
    report.app.add_option("PATH", report.options.paths,
                          tr("Folders to report on (default: everything the service found)"));
    report.app.add_option("--html", report.options.html, tr("Write a self-contained web page"))->type_name("FILE");
    report.app.add_option("--csv", report.options.csv, tr("Write a CSV file"))->type_name("FILE");
    report.app.add_flag("--merge", report.options.merge,
                        tr("Merge the saved output of report --json; each PATH is a file or folder"));
    report.app
        .add_option("--time-limit", report.options.time_limit_seconds,
                    tr("Stop after this time, and list what was not checked (default: 1800)"))
        ->type_name("SECONDS")
        ->check(CLI::Range(0, 1'000'000));
    report.app
        .add_option("--roster", report.options.roster,
                    tr("With --merge, list the machines in FILE that have no report"))
        ->type_name("FILE");
    add_gpu_option(report.app, report.options.gpu);
    report.app
        .add_flag("--daily", report.options.daily, tr("Run the daily check now, which updates status (admin only)"))
        ->excludes("PATH", "--html", "--csv", "--merge", "--time-limit", "--roster", "--gpu");
  }

  void take_users_command(CLI::App& command, RepairOptions& options) {
    command
        .add_option("--run-limit", options.run_limit_seconds,
                    tr("A command that still runs after this time counts as started (default: 60)"))
        ->type_name("SECONDS")
        ->check(CLI::Range(1, 86'400));
    command.preparse_callback([this, &options](std::size_t) { options.command = command_; });
  }

  void add_setup_command() {
    const auto setup = add(app_, "setup", tr("Build a working environment for a project"), run_setup);
    SetupOptions& options = setup.options;
    setup.app.add_option("PROJECT", options.project, tr("The project's folder (default: the current one)"));
    setup.app
        .add_option("--into", options.environment, tr("The new environment's folder (default: .venv in the project)"))
        ->type_name("DIR");
    setup.app.add_option("--python", options.python, tr("Use this Python version"))->type_name("VERSION");
    setup.app
        .add_option("--as-of", options.as_of, tr("Install the releases of this date (default: the project's date)"))
        ->type_name("DATE");
    add_gpu_option(setup.app, options.gpu);
    setup.app.add_flag("--cpu", options.cpu, tr("Install no GPU builds"))->excludes("--gpu");
    setup.app.add_flag("--dry-run", options.dry_run, tr("Only show the plan"));
    setup.app.add_flag("-y,--yes", options.yes, tr("Do not ask for confirmation"));
    take_users_command(setup.app, options);
    setup.app.add_flag("-v,--verbose", options.verbose, tr("Show every package and finding"));
    setup.app.footer(tr("To check the result with your own program, add it: nvpectl setup -- python train.py"));
  }

  void add_diagnosis_commands() {
    const auto doctor = add(app_, "doctor", tr("Check an environment for problems"), run_doctor);
    doctor.app.add_option("ENV", doctor.options.environment,
                          tr("The environment's folder or name (default: the active one)"));
    doctor.app
        .add_option("--workers", doctor.options.workers, tr("Check that this many DataLoader workers fit in memory"))
        ->type_name("N")
        ->check(CLI::Range(0, 100'000));
    doctor.app.add_flag("--fix", doctor.options.fix, tr("Patch libraries and remove stale lock files"));
    add_gpu_option(doctor.app, doctor.options.gpu);
    doctor.app.add_flag("--run", doctor.options.run, tr("Also import the packages and test the GPU"));
    doctor.app.add_flag("-v,--verbose", doctor.options.verbose, tr("Show every finding and check"));
    doctor.app
        .add_option("--fleet", doctor.options.fleet, tr("Check against each card and driver in these saved reports"))
        ->type_name("FOLDER")
        ->excludes("--gpu", "--workers", "--fix", "--run");

    const auto repair = add(app_, "repair", tr("Fix an environment, and check that the fix works"), run_repair);
    repair.app.add_option("ENV", repair.options.environment,
                          tr("The environment's folder or name (default: the active one)"));
    CLI::Option* dry_run = repair.app.add_flag("--dry-run", repair.options.dry_run, tr("Only show the plan"));
    repair.app.add_flag("-y,--yes", repair.options.yes, tr("Do not ask for confirmation"));
    repair.app.add_flag("--undo", repair.options.undo, tr("Roll back the last repair"))->excludes(dry_run);
    add_gpu_option(repair.app, repair.options.gpu);
    take_users_command(repair.app, repair.options);
    repair.app.footer(tr("To repair until your own program works, add it: nvpectl repair -- python train.py"));
    repair.app.add_flag("-v,--verbose", repair.options.verbose, tr("Show every finding in full"));

    add_setup_command();

    const auto explain = add(app_, "explain", tr("Find the cause of the error in a log"), run_explain);
    CLI::Option* log =
        explain.app.add_option("FILE", explain.options.file, tr("The log file (default: standard input)"));
    explain.app.add_flag("--clipboard", explain.options.clipboard, tr("Read the log from the clipboard"))
        ->excludes(log);
    explain.app.add_option("--env", explain.options.environment, tr("Confirm the cause in this environment"))
        ->type_name("ENV");
    explain.app.add_flag("-v,--verbose", explain.options.verbose, tr("Show every finding in full"));

    CLI::App& runner = *app_.add_subcommand("run", tr("Run a command, and explain the error if it fails"));
    runner.add_flag("-v,--verbose", run_options_.verbose, tr("Show every finding in full"));
    runner.add_option("--data-dir", run_options_.data_dir, tr("Folder that holds the ledger of patches"))
        ->type_name("DIR");
    describe_language_option(runner);
    runner
        .add_option("COMMAND", run_options_.name,
                    tr("The command and its arguments, for example: python train.py --epochs 3"))
        ->required();
    runner.footer(tr("The exit code is the command's."));
    runner.callback([this] { action_ = [this] { return run_command(run_options_); }; });

    const auto top = add(app_, "top", tr("Show the memory that each running Python job has committed"), run_top);
    top.app.add_flag("--watch", top.options.watch, tr("Keep refreshing"));
    top.app.add_flag("--all", top.options.all, tr("Include programs other than Python"));

    CLI::App& config = *app_.add_subcommand("config", tr("Check or show settings"))->require_subcommand(1);
    const auto check = add(config, "check", tr("Validate a settings file"), run_config_check);
    check.app.add_option("FILE", check.options.file)->required();
    add(config, "show", tr("Show each effective setting and its source"), run_config_show);

    const auto selftest = add(app_, "selftest", tr("Test the installed service on this Windows machine"), run_selftest);
    selftest.app.add_flag("--strict", selftest.options.strict, tr("Exit with 1 unless every check passes"));
  }

  void add_notice_commands() {
    const auto notices = add(app_, "notices", tr("List the notices that nvpe has shown you"), run_notices);
    CLI::Option* off = notices.app.add_flag("--off", notices.options.off, tr("Turn off your notices"));
    notices.app.add_flag("--on", notices.options.on, tr("Turn your notices back on"))->excludes(off);
    notices.app.add_option("--check-env", notices.options.check_environment)->group("");
    notices.app.add_flag("--postponed", notices.options.was_postponed)->group("");
    notices.app.add_flag("--check-memory", notices.options.check_memory)->group("");

    const auto menu = add(app_, "menu", tr("Choose one of your environments to check and repair"), run_menu);
    menu.app.get_option("--json")->group("");
    CLI::Option* top = menu.app.add_flag("--top", menu.options.top, tr("Start with the running jobs"));
    menu.app.add_option("ENV", menu.options.environment, tr("Start with this environment, or with a script to repair"))
        ->excludes(top);
  }

  void refuse_unknown_command(const Arguments& arguments) {
    if (arguments.empty() || arguments[0].starts_with('-')) return;
    std::vector<std::string_view> names;
    for (const CLI::App* command : app_.get_subcommands({})) names.push_back(command->get_name());
    if (std::ranges::find(names, arguments[0]) != names.end()) return;
    throw Failure(Exit::bad_usage, tr(R"(unknown command "{word}". Did you mean "{guess}"?)",
                                      {{"word", arguments[0]}, {"guess", nearest_word(arguments[0], names)}}));
  }

  CLI::App app_{
      tr("Keeps old CUDA DLLs from exhausting the paging file, and diagnoses and repairs Python GPU environments."),
      "nvpectl"};
  Language language_;
  std::function<Exit()> action_;
  RunOptions run_options_;
  Arguments command_;  // what follows --
};

}  // namespace

Exit run_command_line(const Arguments& all_arguments) {
  Arguments arguments = own_arguments(all_arguments);
  const std::size_t argument_count = arguments.size();
  const bool is_json = std::ranges::find(arguments, "--json") < std::ranges::find(arguments, "--");
  const auto report = [&](Exit exit, const std::exception& error) {
    print_failure(verbatim(error.what()), exit, is_json);
    return exit;
  };
  try {
    const Language displayed = platform::display_language();
    speak(is_json ? Language::english : displayed);
    const Language chosen = take_language(arguments, displayed);
    speak(is_json ? Language::english : chosen);
    HeldErrors errors(is_json && !platform::is_terminal(platform::Stream::error));
    const Exit exit = CommandLine(chosen, argument_count).run(arguments);
    if (exit == Exit::ok) errors.discard();
    return exit;
  } catch (const Failure& failure) {
    return report(failure.exit(), failure);
  } catch (const SettingsError& error) {
    return report(Exit::bad_usage, error);
  } catch (const IoError& error) {
    return report(error.fault() == Fault::denied ? Exit::denied : Exit::bad_usage, error);
  } catch (const std::exception& error) {
    return report(Exit::needs_attention, error);
  }
}

}  // namespace nvpe::cli
