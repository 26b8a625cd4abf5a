// Reads the command line and runs one command.
#include <CLI/CLI.hpp>

#include <array>
#include <sstream>

#include "cli/commands.h"
#include "cli/output/output.h"
#include "cli/output/parser_words.h"
#include "cli/quoting.h"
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
    throw CLI::ValidationError(
        "--gpu",
        is_cuda_version
            ? tr(R"("{value}" is a CUDA version, not a compute capability, such as 8.6, or a card that nvpe knows, such as )"
                 R"("RTX 4090"; nvidia-smi --query-gpu=compute_cap --format=csv shows it)",
                 {{"value", text}})
            : tr(R"("{value}" is not a compute capability, such as 8.6, or a card that nvpe knows, such as "RTX 4090"; )"
                 "nvidia-smi --query-gpu=compute_cap --format=csv shows it",
                 {{"value", text}}));
  };
  command.add_option_function<std::string>("--gpu", take, tr("Judge for this card, or this compute capability"))
      ->type_name("\"RTX 4090\"|8.9");
}

// All that follows the name of `run`'s command is that command's, and nvpectl reads none of it.
std::vector<std::string> own_words_of(std::vector<std::string> words) {
  bool is_run = false;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] == "--data-dir" || words[at] == "--lang") {
      ++at;
    } else if (!words[at].starts_with('-')) {
      if (is_run) words.resize(at + 1);
      if (words[at] != "run") break;
      is_run = true;
    }
  }
  return words;
}

Language language_named(std::string_view tag) {
  for (const Language known : {Language::english, Language::chinese}) {
    if (equal_folded(tag, language_tag(known))) return known;
  }
  throw Failure(Exit::bad_usage, tr(R"(--lang takes en or zh-CN, not "{value}")", {{"value", tag}}));
}

// It is taken out before the rest is parsed, since the help and the parser's errors need it.
Language take_language(std::vector<std::string>& words, Language chosen) {
  constexpr std::string_view kWithValue = "--lang=";
  for (auto word = words.begin(); word != words.end() && *word != "--";) {
    if (word->starts_with(kWithValue)) {
      chosen = language_named(word->substr(kWithValue.size()));
      word = words.erase(word);
    } else if (*word == "--lang") {
      chosen = language_named(word + 1 == words.end() ? "" : word[1]);
      word = words.erase(word, word + 2);
    } else {
      ++word;
    }
  }
  return chosen;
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
      ->description(tr("The language; by default your display language"))
      ->type_name("en|zh-CN");
}

class CommandLine {
 public:
  CommandLine(Language language, std::size_t word_count) : language_(language) {
    run_options_.own_words = std::max<std::size_t>(word_count, 1) - 1;
    translate_headings(app_);
    describe_language_option(app_);
    app_.allow_windows_style_options(false)->require_subcommand(0, 1);
    app_.set_version_flag("--version", formatted("nvpectl {} (LIEF {})", kVersion, lief_version()),
                          tr("Display program version information and exit"));
    app_.footer(
        tr("Exit codes: 0 all is well, 1 something needs attention, 2 bad usage or settings, 3 no service, 4 access "
           "denied."));
    add_service_commands();
    add_file_commands();
    add_diagnosis_commands();
    add_notice_commands();
    group_help_flags(app_);
  }

  Exit run(std::vector<std::string> words) {
    refuse_swallowed_arguments(words);
    spell_out_help(words);
    refuse_unknown_command(words);
    take_backup_value(words);
    try {
      std::ranges::reverse(words);
      app_.parse(words);
    } catch (const CLI::Success& request) {
      std::ostringstream text;
      app_.exit(request, text, text);
      print_text(text.str());
      return Exit::ok;
    } catch (const CLI::ParseError& error) {
      throw Failure(Exit::bad_usage,
                    tr("{problem}. See nvpectl --help", {{"problem", translated_parser_error(error.what())}}));
    }
    if (!may_start_programs()) platform::promise_to_start_nothing();
    if (action_) return action_();
    platform::write(platform::Stream::error, app_.help());
    // After a double click, the window would close before anybody could read it.
    if (platform::has_console_to_itself()) {
      platform::write(platform::Stream::error,
                      formatted("\n{}\n{}", tr("Run nvpectl in cmd or PowerShell, as in: nvpectl doctor").text(),
                                tr("Press Enter to close this window.").text()));
      platform::read_input();
    }
    return Exit::bad_usage;
  }

 private:
  bool may_start_programs() const {
    const auto is_chosen = [&](const char* command) { return app_.got_subcommand(command); };
    return std::ranges::any_of(std::array{"run", "repair", "menu", "notices", "selftest"}, is_chosen) ||
           app_.get_subcommand("doctor")->count("--run") > 0;
  }

  CLI::App& add_command(CLI::App& parent, const std::string& name, const std::string& help, CommonOptions& options,
                        const std::function<Exit()>& action) {
    CLI::App& command = *parent.add_subcommand(name, help)->callback([this, action] { action_ = action; });
    command.add_flag("--json", options.json, tr("Print one JSON object"));
    command.add_option("--data-dir", options.data_dir, tr("Where the ledger is"))->type_name("DIR");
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
    add(app_, "status", tr("Show what the service has found and done"), run_status);
    const auto list = add(app_, "list", tr("List the files that the service knows"), run_list);
    list.app.add_flag("--all", list.options.all, tr("Also those without GPU code"));
    const auto events = add(app_, "events", tr("Show recent events"), run_events);
    events.app.add_flag("--follow", events.options.follow, tr("Keep showing new ones"));
    const auto history = add(app_, "history", tr("List what was patched and restored, and by whom"), run_history);
    history.app.add_option("PATH", history.options.path, tr("Only this file or folder"));
    history.app.add_option("--since", history.options.since, tr("Only since this age or date"))
        ->type_name("30d|2026-09-01");
    for (const auto& entry : {std::pair{Command::rescan, tr("Scan everything again (admins)")},
                              {Command::reload, tr("Read the settings again (admins)")},
                              {Command::pause, tr("Stop working until resumed or restarted (admins)")},
                              {Command::resume, tr("Go on after a pause (admins)")}}) {
      const auto options = std::make_shared<CommonOptions>();
      add_command(app_, std::string(kCommands.name(entry.first)), entry.second, *options,
                  [command = entry.first, options] { return run_control(command, *options); });
    }
  }

  void add_file_commands() {
    const std::string paths_help = tr("Files, or folders with all their .dll and .pyd files");
    const auto inspect = add(app_, "inspect", tr("Show how files stand, without changing them"), run_inspect);
    inspect.app.add_option("PATH", inspect.options.paths, paths_help)->required();
    add_gpu_option(inspect.app, inspect.options.gpu);

    const auto patch = add(app_, "patch", tr("Make GPU code read-only"), run_patch);
    patch.app.add_option("PATH", patch.options.paths, paths_help);
    patch.app.add_flag("--dry-run", patch.options.dry_run, tr("Change nothing"));
    patch.app.add_flag("--clear-aslr", patch.options.clear_aslr, tr("Also turn ASLR off, as fixNvPe.py did"));
    patch.app.add_flag("--signed", patch.options.patch_signed,
                       tr("Patch signed files too, which breaks their signatures"));
    patch.app.add_flag("--backup", patch.options.backup, tr("Leave a _bak copy, though restore needs none"));
    patch.app.add_option("--input", patch.options.input, tr("Files by pattern, as in fixNvPe.py"))->type_name("GLOB");
    patch.app.add_flag("-r,--recursive", patch.options.recursive, tr("With --input, look in subfolders too"));

    const auto restore = add(app_, "restore", tr("Undo the patch, and keep the service from redoing it"), run_restore);
    CLI::Option* paths = restore.app.add_option("PATH", restore.options.paths, paths_help);
    CLI::Option* all =
        restore.app.add_flag("--all", restore.options.all, tr("Everywhere that the service covers and you can write"));
    all->excludes(paths);
    restore.app
        .add_option("--give-up", restore.options.give_up, tr("Stop waiting for an absent volume. Its records are kept"))
        ->type_name("SERIAL")
        ->excludes(paths)
        ->excludes(all);
    restore.app.add_flag("--unrecorded", restore.options.unrecorded,
                         tr("Also files that no ledger knows, if their package's hash proves the result"));

    const auto report = add(app_, "report", tr("Write an inventory as a web page or a spreadsheet"), run_report);
    report.app.add_option("PATH", report.options.paths, tr("Folders; without any, what the service knows"));
    report.app.add_option("--html", report.options.html, tr("Write one self-contained page"))->type_name("FILE");
    report.app.add_option("--csv", report.options.csv, tr("Write one row for each file"))->type_name("FILE");
    report.app.add_flag("--merge", report.options.merge,
                        tr("Each PATH is a file of report --json, or a folder of those"));
    report.app
        .add_option("--time-limit", report.options.time_limit_seconds,
                    tr("Then write what there is, and name the rest (1800)"))
        ->type_name("SECONDS")
        ->check(CLI::Range(0, 1'000'000));
    report.app
        .add_option("--roster", report.options.roster, tr("With --merge, name the listed machines that have no report"))
        ->type_name("FILE");
    add_gpu_option(report.app, report.options.gpu);
  }

  void add_diagnosis_commands() {
    const auto doctor = add(app_, "doctor", tr("Find what will fail in an environment"), run_doctor);
    doctor.app.add_option("ENV", doctor.options.environment, tr("Its folder or name; by default the active one"));
    doctor.app.add_option("--workers", doctor.options.workers, tr("How many DataLoader workers you want"))
        ->type_name("N")
        ->check(CLI::Range(0, 100'000));
    doctor.app.add_flag("--fix", doctor.options.fix, tr("Patch, and remove stale locks"));
    add_gpu_option(doctor.app, doctor.options.gpu);
    doctor.app.add_flag("--run", doctor.options.run, tr("Also import its packages, and try the GPU"));
    doctor.app.add_flag("-v,--verbose", doctor.options.verbose, tr("Show every finding and check"));

    const auto repair = add(app_, "repair", tr("Mend an environment, and check that it then works"), run_repair);
    repair.app.add_option("ENV", repair.options.environment, tr("Its folder or name; by default the active one"));
    CLI::Option* dry_run = repair.app.add_flag("--dry-run", repair.options.dry_run, tr("Only show the plan"));
    repair.app.add_flag("-y,--yes", repair.options.yes, tr("Do not ask"));
    repair.app.add_flag("--undo", repair.options.undo, tr("Take the last repair back"))->excludes(dry_run);
    repair.app.add_flag("-v,--verbose", repair.options.verbose, tr("Show every finding in full"));

    const auto explain = add(app_, "explain", tr("Name the cause behind an error log"), run_explain);
    CLI::Option* log = explain.app.add_option("FILE", explain.options.file, tr("By default, standard input"));
    explain.app.add_flag("--clipboard", explain.options.clipboard, tr("Read the log from the clipboard"))
        ->excludes(log);
    explain.app.add_option("--env", explain.options.environment, tr("Check the cause against this environment"))
        ->type_name("ENV");
    explain.app.add_flag("-v,--verbose", explain.options.verbose, tr("Show every finding in full"));

    CLI::App& runner = *app_.add_subcommand("run", tr("Run a command, and explain it if it fails"));
    runner.add_flag("-v,--verbose", run_options_.verbose, tr("Show every finding in full"));
    runner.add_option("--data-dir", run_options_.data_dir, tr("Where the ledger is"))->type_name("DIR");
    describe_language_option(runner);
    runner.add_option("COMMAND", run_options_.name, tr("With its arguments, as in: python train.py --epochs 3"))
        ->required();
    runner.callback([this] { action_ = [this] { return run_command(run_options_); }; });

    const auto top = add(app_, "top", tr("Measure the commit of each running Python job"), run_top);
    top.app.add_flag("--watch", top.options.watch, tr("Keep refreshing"));
    top.app.add_flag("--all", top.options.all, tr("Other programs too"));

    CLI::App& config = *app_.add_subcommand("config", tr("Check or show settings"))->require_subcommand(1);
    const auto check = add(config, "check", tr("Validate a settings file"), run_config_check);
    check.app.add_option("FILE", check.options.file)->required();
    add(config, "show", tr("Show each setting in force and where it comes from"), run_config_show);

    const auto selftest =
        add(app_, "selftest", tr("Prove on this Windows machine that the installed service works"), run_selftest);
    selftest.app.add_flag("--strict", selftest.options.strict, tr("Exit with 1 unless every check passes"));
  }

  void add_notice_commands() {
    const auto notices = add(app_, "notices", tr("List what nvpe has told you"), run_notices);
    CLI::Option* off = notices.app.add_flag("--off", notices.options.off, tr("Silence your notices"));
    notices.app.add_flag("--on", notices.options.on, tr("Turn your notices on again"))->excludes(off);
    notices.app.add_option("--look-at", notices.options.look_at)->group("");
    notices.app.add_flag("--look-at-commit", notices.options.look_at_commit)->group("");

    const auto menu = add(app_, "menu", tr("Pick one of your environments, check it and repair it"), run_menu);
    CLI::Option* top = menu.app.add_flag("--top", menu.options.top, tr("Begin with the running jobs"));
    menu.app.add_option("ENV", menu.options.environment, tr("Begin with this environment"))->excludes(top);
  }

  void refuse_unknown_command(const std::vector<std::string>& words) {
    if (words.empty() || words[0].starts_with('-')) return;
    std::vector<std::string_view> names;
    for (const CLI::App* command : app_.get_subcommands({})) names.push_back(command->get_name());
    if (std::ranges::find(names, words[0]) != names.end()) return;
    throw Failure(Exit::bad_usage, tr(R"(there is no command "{word}". Did you mean "{guess}"?)",
                                      {{"word", words[0]}, {"guess", nearest_word(words[0], names)}}));
  }

  // `help`, `help patch` and `patch /?`.
  static void spell_out_help(std::vector<std::string>& words) {
    if (!words.empty() && equal_folded(words[0], "help")) {
      words.erase(words.begin());
      words.emplace_back("--help");
    }
    std::ranges::replace_if(words, [](const std::string& word) { return word == "/?" || word == "-?"; }, "--help");
  }

  // fixNvPe.py's --backup took a value, and ours may be followed by a path.
  static void take_backup_value(std::vector<std::string>& words) {
    const auto flag = std::ranges::find(words, "--backup");
    if (flag == words.end() || flag + 1 == words.end()) return;
    const std::string value = folded(flag[1]);
    const bool is_off = value.empty() || value == "false" || value == "0" || value == "no" || value == "off";
    const bool has_input =
        std::ranges::any_of(words, [](const std::string& word) { return word.starts_with("--input"); });
    const bool is_on =
        value == "true" || value == "1" || value == "yes" || value == "on" || (has_input && !value.starts_with('-'));
    if (is_off || is_on) words.erase(is_off ? flag : flag + 1, flag + 2);
  }

  CLI::App app_{tr("Keeps old CUDA DLLs from exhausting the paging file, and names the causes of CUDA failures."),
                "nvpectl"};
  Language language_;
  std::function<Exit()> action_;
  RunOptions run_options_;
};

}  // namespace

Exit run_command_line(const std::vector<std::string>& all_words) {
  std::vector<std::string> words = own_words_of(all_words);
  const std::size_t word_count = words.size();
  const bool is_json = std::ranges::find(words, "--json") != words.end();
  const auto report = [&](Exit exit, const std::exception& error) {
    print_failure(error.what(), exit, is_json);
    return exit;
  };
  try {
    const Language displayed = platform::display_language();
    speak(is_json ? Language::english : displayed);
    const Language chosen = take_language(words, displayed);
    speak(is_json ? Language::english : chosen);
    return CommandLine(chosen, word_count).run(words);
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
