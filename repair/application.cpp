#include "repair/application.h"

#include <algorithm>

#include "core/base/failure.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "python/installed/lookup.h"
#include "repair/problems.h"
#include "repair/trial/trial.h"

namespace nvpe::repair {
namespace {

// conda starts the environment's Python to compile a package. With this file beside it, Python reads no .pth file.
constexpr std::string_view kIsolationFile = "python._pth";

bool must_isolate_python(const Context& context, const Plan& plan) {
  return context.is_elevated() && !plan.conda_requests.empty() &&
         !exists(context.disk, join_path(context.environment(), kIsolationFile));
}

FileChanges with_isolation(FileChanges files, const Context& context, const Plan& plan) {
  if (must_isolate_python(context, plan)) files.own_files.push_back({std::string(kIsolationFile), "Lib\nDLLs\n"});
  return files;
}

// The user may have installed something while the plan was tried or shown.
void require_same_packages(const CheckContext& original) {
  const auto is_gone_now = [&](const Distribution& package) {
    return !package.record.empty() && !exists(original.disk, package.record);
  };
  const auto is_new = [&](const Distribution& package) {
    return original.examined.distribution(package.name) == nullptr &&
           exists(original.disk, join_path(package.record, "METADATA"));
  };
  if (std::ranges::any_of(original.examined.distributions, is_gone_now) ||
      std::ranges::any_of(list_distributions(original.disk, original.examined.python), is_new))
    throw Failure(Exit::needs_attention,
                  tr("packages were installed or removed during the repair, so nothing was changed. Run it again"));
}

}  // namespace

Application::Application(Managers& managers, RepairFolder& folder, Staging& staging, Plan plan, FileChanges files)
    : managers_(managers),
      context_(managers.tools.context),
      staging_(staging),
      plan_(std::move(plan)),
      files_(with_isolation(std::move(files), context_, plan_)),
      transaction_(folder, files_, [this](std::size_t done, std::size_t total) {
        context_.show_progress(tr("Working on file {number} of {count}...", {{"number", done}, {"count", total}}));
      }) {}

bool Application::install(StagedFiles how) {
  context_.require_unused();
  require_same_packages(context_.original);
  const bool isolates_python = must_isolate_python(context_, plan_);
  transaction_.begin();
  has_begun_ = true;
  if (!plan_.conda_requests.empty()) {
    context_.show_progress(tr("Installing with conda..."));
    const bool has_installed = managers_.conda()->apply(plan_);
    if (isolates_python) managers_.tools.workspace.discard(join_path(context_.environment(), kIsolationFile));
    if (!has_installed) return false;
  }
  // A file that is moved keeps its permissions, which in the temporary folder shut out all other users.
  transaction_.install_staged(staging_.folder(), context_.keeps_trial_outside() ? StagedFiles::copy : how);
  patch_new_libraries();
  return true;
}

Subject Application::read_environment() {
  Disk& disk = context_.original.disk;
  const auto judge = [this](const std::string& path) { return context_.patch(path, true); };
  examined_.emplace(disk, judge, context_.original.machine, context_.environment());
  return {Subject::Kind::changed, context_like(context_.original, disk, *examined_), managers_.tools.workspace.python(),
          managers_.tools.workspace};
}

KeptFiles Application::roll_back() { return std::exchange(has_begun_, false) ? transaction_.roll_back() : KeptFiles{}; }

// Before the check, as in the trial.
void Application::patch_new_libraries() {
  for (const PackageFiles& package : files_.packages) {
    for (const PackageFile& file : package.new_record.files) {
      const std::string path = resolved_path(context_.environment(), file.path);
      if (is_library_name(path) && context_.patch(path, false).state == State::patched) patched_.push_back(path);
    }
  }
}

std::optional<Message> objection_if_elevated(Managers& managers, const Plan& plan, const FileChanges& files) {
  const Context& context = managers.tools.context;
  if (!context.is_elevated() || plan.conda_requests.empty()) return std::nullopt;
  if (context.original.examined.distribution("conda") != nullptr)
    return tr("conda runs in this environment, so it would run the environment's code with admin rights.");
  const auto is_script = [](const PackageFile& file) { return glob_matches("Scripts/.*link.bat", file.path); };
  for (const PackageFiles& package : files.packages) {
    if (std::ranges::any_of(package.old_record.files, is_script) ||
        std::ranges::any_of(package.new_record.files, is_script))
      return tr("conda would run a script of {package} with admin rights.", {{"package", package.versions.name}});
  }
  return std::nullopt;
}

}  // namespace nvpe::repair
