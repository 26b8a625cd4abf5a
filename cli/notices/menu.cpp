// `nvpectl menu`: the console that the Start menu and a click on a notice open. The user types no command.
#include <algorithm>

#include "cli/commands.h"
#include "cli/notices/listing.h"
#include "cli/notices/session.h"
#include "cli/output/answer.h"
#include "cli/output/output.h"
#include "client/files/typed_path.h"
#include "client/typed_command.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "platform/notices.h"
#include "platform/programs.h"

namespace nvpe::cli {
namespace {

class Menu {
 public:
  explicit Menu(CommonOptions options) : options_(std::move(options)) {}

  void open(const std::string& typed) {
    const std::string path = typed_path(typed);
    is_script_or_notebook(path) ? attempt([&] { repair_script(path); }) : check(typed);
  }

  void check(const std::string& environment) {
    answer_.say(tr("Checking {path}...", {{"path", environment}}));
    answer_.say();
    attempt([&] {
      DoctorOptions doctor{options_};
      doctor.environment = environment;
      const bool is_healthy = run_doctor(doctor) == Exit::ok;
      answer_.say();
      const std::string reply = folded(reply_to(
          is_healthy
              ? tr("If your program still fails, nvpe can test the imports and look for a repair. Continue? [y/N]")
              : tr("Look for a repair? You will see the plan before anything is changed. [y/N]")));
      if (reply != "y" && reply != "yes" && reply != "是") return;
      RepairOptions repair{options_};
      repair.environment = environment;
      answer_.say();
      run_repair(repair);
      pause();
    });
  }

  void show_jobs() {
    attempt([&] {
      const std::vector<notify::Notice> notices = own_notices().read().notices();
      if (!notices.empty() && notices.back().is_about_memory()) print_notice(notices.back());
      run_top({options_});
      pause();
    });
  }

  void run() {
    for (;;) {
      std::vector<std::string> environments;
      attempt([&] { environments = list_choices(); });
      const std::string reply = reply_to(tr("Your choice, or Enter to close:"));
      if (reply.empty()) return;
      answer_.say();
      follow(reply, environments);
    }
  }

 private:
  void repair_script(const std::string& script) {
    if (!is_on_disk(script)) throw Failure(Exit::bad_usage, tr("{path} does not exist", {{"path", script}}));
    RepairOptions repair{options_};
    repair.command = {script};
    repair.command_folder = parent_of(script);
    repair.environment = environment_beside(script);
    if (repair.environment.empty()) repair.environment = ask_for_environment();
    if (repair.environment.empty()) return;
    run_repair(repair);
    pause();
  }

  // Empty if the user gives none.
  std::string ask_for_environment() {
    const std::vector<std::string> environments = list_environments();
    const std::string reply = reply_to(tr("Which environment does the script run in? Type its number or its path:"));
    const auto number = static_cast<std::size_t>(leading_number(reply).value_or(0));
    return reply == std::to_string(number) && number >= 1 && number <= environments.size() ? environments[number - 1]
                                                                                           : reply;
  }

  std::vector<std::string> list_environments() const {
    const notify::NoticeRecord record = own_notices().read();
    std::vector<std::string> environments = own_environments();
    // Those that a notice was about come first.
    std::ranges::stable_partition(environments,
                                  [&](const std::string& path) { return record.has_standing_errors(path); });
    answer_.say();
    answer_.say(environments.empty() ? tr("None of your Python environments were found.")
                                     : tr("Your Python environments:"));
    Table rows;
    rows.reserve(environments.size());
    for (const std::string& path : environments) {
      rows.push_back({verbatim(formatted("  {}", rows.size() + 1)), record.has_standing_errors(path)
                                                                        ? tr("{path} (had an error)", {{"path", path}})
                                                                        : verbatim(path)});
    }
    print_table(rows, {0});
    answer_.say();
    return environments;
  }

  std::vector<std::string> list_choices() const {
    std::vector<std::string> environments = list_environments();
    answer_.say(tr("To check an environment, type its number. If it is not listed, type its path."));
    answer_.say(tr("To repair a script or notebook that fails, drag it into this window."));
    print_table(Table{
        {verbatim("  M"), tr("Show the memory that running jobs use")},
        {verbatim("  N"), tr("List your notices")},
        {verbatim("  S"), own_notices().is_silenced() ? tr("Turn your notices on") : tr("Turn your notices off")}});
    answer_.say();
    return environments;
  }

  void follow(const std::string& reply, const std::vector<std::string>& environments) {
    if (equal_folded(reply, "m")) return show_jobs();
    if (equal_folded(reply, "n")) {
      return attempt([&] {
        run_notices({options_});
        pause();
      });
    }
    if (equal_folded(reply, "s")) {
      return attempt([] {
        own_notices().set_silenced(!own_notices().is_silenced());
        print_whether_silenced();
      });
    }
    if (reply.find_first_not_of("0123456789") != std::string::npos) return open(reply);
    const auto number = static_cast<std::size_t>(leading_number(reply).value_or(0));
    if (number >= 1 && number <= environments.size()) return check(environments[number - 1]);
    answer_.say(tr("There is no environment with the number {number}.", {{"number", reply}}), Tone::warning);
  }

  // The window would close with the program, before anybody had read the error.
  void attempt(const std::function<void()>& work) {
    platform::forget_interruption();
    try {
      work();
    } catch (const std::exception& error) {
      print_failure(verbatim(error.what()), Exit::needs_attention, false);
      pause();
    }
  }

  void pause() {
    answer_.say();
    reply_to(tr("Press Enter to continue."));
  }

  // Empty at the end of the input.
  std::string reply_to(const Message& question) {
    constexpr std::size_t kLongestReply = 64 << 10;
    print_text(question.text() + ' ');
    const auto mark = platform::let_installer_end_us();
    while (!contains(typed_, "\n") && typed_.size() < kLongestReply) {
      const std::string piece = platform::read_input();
      if (piece.empty()) break;
      typed_ += piece;
    }
    const std::string line = typed_.substr(0, typed_.find('\n'));
    typed_.erase(0, line.size() + 1);
    if (!is_at_console()) answer_.say();
    return std::string(trimmed(line));
  }

  CommonOptions options_;
  Answer answer_;
  std::string typed_;  // input that has not been used yet
};

}  // namespace

Exit run_menu(const MenuOptions& options) {
  if (options.json)
    throw Failure(Exit::bad_usage,
                  tr("menu is interactive and has no JSON output. Use doctor --json or notices --json"));
  Menu menu(options);
  if (options.top) menu.show_jobs();
  if (!options.environment.empty()) menu.open(options.environment);
  menu.run();
  return exit_code_for({});
}

}  // namespace nvpe::cli
