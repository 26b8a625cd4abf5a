// nvpectl's commands, one file each. They return exit_code_for() their verdict, or throw Failure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/files/editor_options.h"
#include "core/base/verdict.h"
#include "core/image/gpu_code.h"
#include "protocol/requests.h"

namespace nvpe::cli {

// What every command takes.
struct CommonOptions {
  bool json = false;
  Language language = Language::english;  // for pages; with --json, all other text is English
  std::string data_dir;
};

struct StatusOptions : CommonOptions {
  bool brief = false;
};

struct ListOptions : CommonOptions {
  bool all = false;
};

struct EventsOptions : CommonOptions {
  bool follow = false;
};

struct HistoryOptions : CommonOptions {
  std::string path;
  std::string since;
};

struct TopOptions : CommonOptions {
  bool watch = false;
  bool all = false;
};

struct InspectOptions : CommonOptions {
  std::vector<std::string> paths;
  std::optional<Gpu> gpu;
};

struct PatchCommandOptions : CommonOptions, PatchTargets, PatchRequest {};

struct RestoreCommandOptions : CommonOptions, RestoreRequest {
  std::vector<std::string> paths;
  std::string give_up;
};

struct DoctorOptions : CommonOptions {
  std::string environment;
  std::optional<Gpu> gpu;
  std::optional<unsigned> workers;
  std::optional<std::string> fleet;
  bool fix = false;
  bool run = false;
  bool verbose = false;
};

struct RepairOptions : CommonOptions {
  std::string environment;
  std::optional<Gpu> gpu;
  bool dry_run = false;
  bool yes = false;
  bool undo = false;
  std::vector<std::string> command;  // the user's own, which must work in the end
  std::string command_folder;        // empty for the working folder
  std::optional<unsigned> run_limit_seconds;
  bool verbose = false;
};

struct SetupOptions : RepairOptions {
  std::string project;
  std::string python;
  std::string as_of;
  bool cpu = false;
};

struct ExplainOptions : CommonOptions {
  std::string file;
  std::string environment;
  bool clipboard = false;
  bool verbose = false;
};

struct RunOptions : CommonOptions {
  std::string name;           // of the command
  std::size_t own_words = 0;  // how many of nvpectl's arguments stand before it
  bool verbose = false;
};

struct ReportOptions : CommonOptions {
  std::vector<std::string> paths;
  std::string html;
  std::string csv;
  std::optional<std::string> roster;
  std::optional<Gpu> gpu;
  unsigned time_limit_seconds = 30 * 60;
  bool merge = false;
  bool daily = false;
};

struct ConfigCheckOptions : CommonOptions {
  std::string file;
};

struct NoticesOptions : CommonOptions {
  bool on = false;
  bool off = false;
  // These are for nvpenotify.
  std::string check_environment;
  bool was_postponed = false;
  bool check_memory = false;
};

struct MenuOptions : CommonOptions {
  std::string environment;
  bool top = false;
};

struct SelftestOptions : CommonOptions {
  bool strict = false;
};

// Prints any failure itself.
Exit run_command_line(const std::vector<std::string>& all_arguments);

Exit run_status(const StatusOptions& options);
Exit run_list(const ListOptions& options);
Exit run_events(const EventsOptions& options);
Exit run_history(const HistoryOptions& options);
Exit run_top(const TopOptions& options);
Exit run_control(Command command, const CommonOptions& options);
Exit run_inspect(const InspectOptions& options);
Exit run_patch(const PatchCommandOptions& options);
Exit run_restore(const RestoreCommandOptions& options);
Exit run_doctor(const DoctorOptions& options);
Exit run_repair(const RepairOptions& options);
Exit run_undo(const RepairOptions& options);
Exit run_setup(const SetupOptions& options);
Exit run_explain(const ExplainOptions& options);
Exit run_command(const RunOptions& options);
Exit run_notices(const NoticesOptions& options);
Exit run_menu(const MenuOptions& options);
Exit run_report(const ReportOptions& options);
Exit run_config_check(const ConfigCheckOptions& options);
Exit run_config_show(const CommonOptions& options);
Exit run_selftest(const SelftestOptions& options);

}  // namespace nvpe::cli
