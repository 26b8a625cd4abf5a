#include "repair/workspace.h"

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "repair/sitecustomize_script.h"
#include "repair/watch_command_script.h"

namespace nvpe::repair {
namespace {

constexpr std::string_view kTrials = "trial";
constexpr std::string_view kTrialNote = "trial.txt";

}  // namespace

Workspace::Workspace(const Context& context, const std::string& parent, const std::string& repair_folder)
    : disk_(context.disk), top_(join_path(parent, kTrials)), python_(context.python) {
  if (!repair_folder.empty()) delete_old_trials(disk_, repair_folder);
  if (!repair_folder.empty() && parent != repair_folder) {
    note_ = join_path(repair_folder, kTrialNote);
    write_new_text(disk_, note_, top_);
  }
  for (int number = 1; path_.empty() || disk_.has_entry(path_); ++number)
    path_ = join_path(top_, std::to_string(number));
  create_folders(disk_, at("startup/bytecode"));
  write("startup/sitecustomize.py", kSitecustomizeScript);
  write("startup/_nvpe_watch.py", kWatchCommandScript);
  const std::string users = context.original.machine.variable("PYTHONPATH");
  python_.variables["PYTHONPATH"] = users.empty() ? at("startup") : formatted("{};{}", at("startup"), users);
  python_.variables["NVPE_TRIAL"] = "";
}

Workspace::~Workspace() {
  try_to_delete_tree(disk_, top_);
  if (!note_.empty()) disk_.try_to_delete_file(note_);
  disk_.try_to_delete_empty_folder(std::string(parent_of(top_)));
}

std::string Workspace::at(std::string_view name) const { return join_path(path_, name); }

std::string Workspace::write(std::string_view name, std::string_view text) {
  write_new_text(disk_, at(name), text);
  return at(name);
}

void Workspace::discard(const std::string& path) {
  if (!disk_.try_to_delete_file(path)) move_with_retries(disk_, path, at(formatted("discarded-{}", ++discarded_)));
}

void delete_old_trials(MutableDisk& disk, const std::string& repair_folder) {
  const std::string note = join_path(repair_folder, kTrialNote);
  const std::string elsewhere = peek_text(disk, note);
  if (glob_matches(formatted("?:/**/nvpe-*/{}/{}", kRepairFolderName, kTrials), elsewhere))
    try_to_delete_tree(disk, elsewhere);
  disk.try_to_delete_file(note);
  try_to_delete_tree(disk, join_path(repair_folder, kTrials));
}

void write_new_text(MutableDisk& disk, const std::string& path, std::string_view text) {
  create_folders(disk, std::string(parent_of(path)));
  disk.try_to_delete_file(path);  // it may be a link to one of the user's files
  write_text(*disk.open(path, Access::fresh), 0, text);
}

}  // namespace nvpe::repair
