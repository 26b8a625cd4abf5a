#include "repair/trial/trial.h"

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/names.h"
#include "python/installed/lookup.h"

namespace nvpe::repair {
namespace {

constexpr std::string_view kProofName = "entered";

}  // namespace

CheckContext context_like(const CheckContext& original, Disk& disk, const ExaminedEnvironment& examined) {
  return {
      disk, original.machine, examined, original.gpus, original.workers, original.named_by_user, original.jobs_using};
}

Trial::Trial(Tools& tools, Staging& staging, const Plan& plan, const FileChanges& files)
    : context_(tools.context),
      workspace_(tools.workspace),
      staging_(staging),
      overlay_{context_.environment(), staging.folder()},
      disk_(context_.original.disk, overlay_),
      python_(workspace_.python()) {
  if (context_.original.examined.python.is_embedded) blind_spot_ = tr("This embedded Python ignores PYTHONPATH.");
  PathSet leaving;
  for (const PackageFiles& package : files.packages) {
    for (const PackageFile& file : package.old_record.files) leaving.insert(join_path(overlay_.environment, file.path));
    mark_replaced(package.old_record);
    mark_replaced(package.new_record);
  }
  for (const OwnFile& file : files.own_files) {
    write_new_text(context_.disk, join_path(overlay_.trial, file.path), file.text);
    mark_replaced({file.path});
  }
  for (const std::string& unit : site_units_) carry_over(unit, leaving);
  describe(plan);
}

Subject Trial::subject() {
  const auto judge = [this](const std::string& path) { return judge_library(path); };
  if (!examined_) examined_.emplace(disk_, judge, context_.original.machine, overlay_.environment);
  return {Subject::Kind::trial, context_like(context_.original, disk_, *examined_), python_, workspace_,
          overlay_.trial};
}

bool Trial::was_entered() const { return exists(context_.disk, workspace_.at(kProofName)); }

void Trial::mark_replaced(const PackageRecord& record) {
  const std::string site = join_path(overlay_.environment, kSitePackages);
  const auto mark = [&](const std::string& relative) {
    const std::string unit = unit_of(overlay_.environment, join_path(overlay_.environment, relative));
    if (name_of(unit) == "__pycache__" || !overlay_.replaced.insert(unit).second) return;
    if (is_within(unit, site)) return site_units_.push_back(unit);
    // Windows would find the environment's own copy first, or Python has it loaded before the trial begins.
    if (!blind_spot_ && is_library_name(unit) && exists(context_.disk, unit))
      blind_spot_ = tr("{path} cannot be replaced in a trial.", {{"path", unit}});
  };
  if (!record.path.empty()) mark(record.path);
  for (const PackageFile& file : record.files) mark(file.path);
}

// Python takes a package's folder whole from one place, so the trial also needs what will stay in that folder.
void Trial::carry_over(const std::string& unit, const PathSet& leaving) {
  MutableDisk& disk = context_.disk;
  const auto carry = [&](const std::string& path, const Entry& entry) {
    if (entry.kind != EntryKind::file) return entry.kind == EntryKind::folder && entry.name != "__pycache__";
    const std::string copy = join_path(overlay_.trial, relative_to(overlay_.environment, path).value());
    if (leaving.contains(path) || disk.has_entry(copy)) return false;
    create_folders(disk, std::string(parent_of(copy)));
    // Some packages rewrite their own files when they are imported, which must not reach the user's through a link.
    if (context_.is_elevated() || !is_library_name(path) || !disk.try_to_link(path, copy)) disk.copy_file(path, copy);
    return false;
  };
  if (disk.kind_of(unit) == EntryKind::folder)
    walk(disk, unit, carry, [](const std::string&, const IoError& error) { throw error; });
}

// For sitecustomize.py.
void Trial::describe(const Plan& plan) {
  std::string text = formatted("real\t{}\ntrial\t{}\nproof\t{}\n", join_path(overlay_.environment, kSitePackages),
                               join_path(overlay_.trial, kSitePackages), workspace_.at(kProofName));
  for (const std::string& unit : site_units_) text += formatted("hidden\t{}\n", name_of(unit));
  std::vector<std::string> folders = context_.original.examined.python.dll_folders;
  add_all(folders, plan.dll_folders());
  for (const std::string& folder : folders) text += formatted("dlls\t{}\n", disk_.physical(folder));
  text += formatted("dlls\t{}\n", join_path(overlay_.trial, "Library/bin"));
  text += formatted("scripts\t{}\nscripts\t{}\n", join_path(overlay_.environment, "Scripts"),
                    join_path(overlay_.trial, "Scripts"));
  // An extension that is built for the trial's torch must not replace the user's.
  python_.variables["TORCH_EXTENSIONS_DIR"] = workspace_.at("extensions");
  python_.variables["NVPE_TRIAL"] = workspace_.write("trial.txt", text);
  context_.disk.try_to_delete_file(workspace_.at(kProofName));
}

// The service ignores a trial, and an old torch that is not patched may fail with error 1455.
Outcome Trial::judge_library(const std::string& path) {
  const std::string physical = disk_.physical(path);
  Outcome outcome = context_.patch(physical, true);
  if (outcome.state != State::needs_patch || !staging_.has(physical)) return outcome;
  create_folders(context_.disk, workspace_.at("ledger"));
  Ledgers ledgers(context_.disk, {workspace_.at("ledger")});
  staging_.note_edit(physical);
  outcome = patch_file(context_.disk, ledgers, physical, {});
  if (outcome.state == State::patched) patched_.push_back(path);
  return outcome;
}

}  // namespace nvpe::repair
