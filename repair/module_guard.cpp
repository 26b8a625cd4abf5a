#include "repair/module_guard.h"

#include "core/base/text.h"
#include "repair/modules.h"

namespace nvpe::repair {

void run_imports(const Context& context, const Subject& subject, ImportChecks& imports) {
  run_import_checks(context.runner, listing_loaded_modules(subject.python), subject.context, imports,
                    context.show_progress);
  if (subject.trial_folder.empty()) return;
  for (ImportCheck& check : imports)
    check.output = replaced(std::move(check.output), subject.trial_folder, context.environment());
}

ModuleGuard::ModuleGuard(const Context& context, const Subject& original, const ImportChecks& done)
    : context_(context), original_(original), packages_(top_level_modules(original.context.examined)) {
  for (const std::string& module : modules_loaded_by(done)) worked_[module] = true;
  for (const ImportCheck& check : done) {
    if (check.has_imported() || check.modules.size() == 1) worked_[check.modules.front()] = check.has_imported();
  }
}

ImportChecks ModuleGuard::newly_failing(const Subject& subject, const ImportChecks& done) {
  ImportChecks failures = other_failures(subject, done);
  std::erase_if(failures, [&](const ImportCheck& failed) { return !worked_before(subject, failed.modules.front()); });
  return failures;
}

void ModuleGuard::prepare_for_changes(const ImportChecks& done) {
  for (const ImportCheck& failed : other_failures(original_, done)) worked_[failed.modules.front()] = false;
}

ImportChecks ModuleGuard::other_failures(const Subject& subject, const ImportChecks& done) {
  std::set<std::string> skipped = modules_loaded_by(done);
  for (const ImportCheck& check : done) {
    if (check.has_imported()) skipped.insert(check.modules.begin(), check.modules.end());
    skipped.insert(check.modules.front());
  }
  std::vector<std::string> modules;
  for (const auto& [module, package] : packages_) {
    const auto known = worked_.find(module);
    if (!skipped.contains(module) && (known == worked_.end() || known->second)) modules.push_back(module);
  }
  // They share one Python, so a failure only counts if the module also fails alone.
  ImportChecks alone;
  for (const std::string& module : modules_that_fail(context_, subject, modules))
    alone.push_back({packages_.at(module), {module}});
  run_imports(context_, subject, alone);
  std::erase_if(alone, [](const ImportCheck& check) { return check.has_imported(); });
  return alone;
}

bool ModuleGuard::worked_before(const Subject& subject, const std::string& module) {
  if (const auto known = worked_.find(module); known != worked_.end()) return known->second;
  // Every module that failed in the trial, or before an attempt without one, is known by now.
  if (subject.kind == Subject::Kind::changed) return true;
  ImportChecks alone{{packages_.at(module), {module}}};
  run_imports(context_, original_, alone);
  return worked_[module] = alone.front().has_imported();
}

}  // namespace nvpe::repair
