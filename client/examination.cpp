#include "client/examination.h"

#include "client/environment_choice.h"
#include "client/feedback.h"
#include "client/files/typed_path.h"
#include "client/installed_settings.h"
#include "client/running_jobs.h"
#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "diagnose/doctor/checks.h"
#include "platform/files.h"
#include "platform/machine.h"
#include "python/installed/lookup.h"
#include "python/installed/variables.h"

namespace nvpe {
namespace {

// A diagnosis can do without them. A fix cannot, since it must not patch what they leave alone.
Settings settings_to_obey(bool will_edit) {
  try {
    return installed_settings().settings;
  } catch (const std::runtime_error& error) {
    if (will_edit) throw;
    warn(tr("this machine's settings were not read: {cause}", {{"cause", error.what()}}));
    return {};
  }
}

// An admin who helps a student has rights that the student's environment must not steer. So it leads them neither to a
// server, nor to a file of somebody else's, nor through a link to something that --fix removes.
std::vector<std::string> tops_for_an_admin(const MachineFacts& machine, const std::string& typed) {
  // What the admin has typed or set is their own choice.
  std::vector<std::string> tops = machine.volumes;
  add_all(tops, search_path(machine, "PATH"));
  add_all(tops, {machine.variable("VIRTUAL_ENV"), machine.variable("CONDA_PREFIX"), machine.working_folder});
  if (!typed.empty()) tops.push_back(typed_path(typed));
  return tops;
}

std::string path_of_lock(const std::string& lock) { return platform::is_elevated() ? lock : platform::real_path(lock); }

}  // namespace

Examination::Examination(ExaminationOptions options)
    : options_(std::move(options)),
      editor_(options_.data_dir),
      machine_(platform::read_machine_and_shell()),
      whole_(platform::open_disk(Links::follow)) {
  machine_.is_open = [](const std::string& lock) { return platform::is_open(path_of_lock(lock)); };
  if (options_.ignores_gpus) {
    machine_.driver = {};
    machine_.cards.clear();
  }
  machine_.is_users_shell = options_.is_users_shell;
  if (options_.is_from_a_log) {
    local_.emplace(local_tops(), Links::follow);
  } else if (machine_.is_elevated) {
    local_.emplace(tops_for_an_admin(machine_, options_.environment), Links::follow);
  }
  folder_ = options_.is_from_a_log ? options_.environment : chosen_environment(disk(), machine_, options_.environment);
  top_ = environment_at(disk(), folder_).path;
  editor_.note_typed_paths({options_.environment, machine_.variable("VIRTUAL_ENV"), machine_.variable("CONDA_PREFIX")});
  if (options_.uses_machines_path && machine_.is_windows) {
    machine_.is_users_shell = false;
    machine_.has_machines_path = true;
    machine_.variable = platform::machine_variable;
  }
  // The checks must see the variables that this environment's Python will have.
  const std::string own_variables = join_path(join_path(top_, "Lib/site-packages"), kVariablesFile);
  for (EnvironmentVariable& own : variables_set_by(peek_text(disk(), own_variables))) {
    machine_.variable = [own = std::move(own), inherited = machine_.variable](const std::string& name) {
      return equal_folded(name, own.name) ? own.applied_to(inherited(name)) : inherited(name);
    };
  }
  scope_.emplace(settings_to_obey(options_.will_edit), machine_);
  read_again();
}

CheckContext Examination::context() {
  return {disk(),           machine_,
          *examined_,       options_.gpu ? std::vector{*options_.gpu} : machine_.driver.gpus,
          options_.workers, !options_.environment.empty(),
          jobs_using};
}

void Examination::read_again() {
  examined_.emplace(disk(), [this](const std::string& path) { return patch(path, true); }, machine_, folder_);
}

Diagnosis Examination::diagnose(const CheckContext& reading) {
  Diagnosis diagnosis = nvpe::diagnose(reading);
  if (!local_ || local_->not_followed().empty()) return diagnosis;
  const std::vector paths(local_->not_followed().begin(), local_->not_followed().end());
  diagnosis.is_complete = false;
  diagnosis.checks.push_back({tr("Paths off this machine can be read"), CheckResult::not_checked,
                              tr("{paths} was not checked, because an elevated nvpectl reads only this machine's "
                                 "disks. Ask the environment's owner to run this command.",
                                 {{"paths", some_of(paths)}})});
  return diagnosis;
}

Messages Examination::patch_each_library() {
  Messages done;
  for (const Library& library : examined_->libraries) {
    if (!library.outcome.writable || library.is_outside) continue;
    const Outcome outcome = patch(library.path, false);
    done.push_back(outcome.state == State::patched ? tr("Patched {path}", {{"path", library.path}})
                                                   : tr("Could not patch {path}: {cause}",
                                                        {{"path", library.path}, {"cause", outcome.explanation}}));
  }
  return done;
}

void Examination::patch_libraries() {
  if (!patch_each_library().empty()) read_again();
}

Messages Examination::apply_fixes() {
  Messages done = patch_each_library();
  for (const std::string& lock : stale_locks(context())) {
    done.push_back(remove_stale_lock(lock)
                       ? tr("Removed {path}. Restart any program that was waiting for it.", {{"path", lock}})
                       : tr("Could not remove {path}", {{"path", lock}}));
  }
  if (!done.empty()) read_again();
  return done;
}

bool Examination::remove_stale_lock(const std::string& lock) {
  return platform::remove_unless_open(path_of_lock(lock));
}

Outcome Examination::patch(const std::string& path, bool dry_run) {
  try {
    const std::string real_path = local_ ? local_->reached(path) : platform::real_path(path);
    const bool is_only_looked_at = dry_run && !is_within(path, top_);
    const bool is_allowed = is_only_looked_at || is_within(real_path, top_) || !platform::is_elevated();
    Outcome outcome = editor_.patch_where_allowed(real_path, *scope_, dry_run || !is_allowed);
    if (is_allowed || outcome.state != State::needs_patch) return outcome;
    outcome.state = State::skipped;
    outcome.reason = Reason::forbidden;
    outcome.explanation =
        tr("it is outside the environment, and an elevated --fix changes nothing there. If you trust the file, run: "
           "nvpectl patch {path}",
           {{"path", as_argument(real_path)}});
    return outcome;
  } catch (const IoError& error) {
    return outcome_of(error);
  }
}

}  // namespace nvpe
