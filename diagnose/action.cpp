#include "diagnose/action.h"

#include "core/base/lists.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "python/installed/versions.h"

namespace nvpe {
namespace {

Message doctor_fix(const std::string& environment) {
  return shell_command(formatted("nvpectl doctor {} --fix", as_argument(environment)));
}

struct Advice {
  Messages operator()(const Message& step) const { return {step}; }
  Messages operator()(const ChangePackages& change) const { return change.commands; }
  Messages operator()(const UseCompiler& use) const { return {shell_command("call " + as_argument(use.script))}; }
  Messages operator()(const EnvironmentCommand& command) const { return {shell_command(command.line)}; }

  Messages operator()(const SetVariable& set) const {
    const std::string assignment = formatted("{}={}", set.name, set.value);
    const bool needs_quotes = !set.value.empty() && !is_plain_word(set.value);
    return {shell_command(needs_quotes ? formatted("set \"{}\"", assignment) : "set " + assignment)};
  }

  Messages operator()(const AddDllFolder& add) const {
    const std::string quoted = as_argument(add.folder);
    if (!quoted.starts_with('"'))
      return {tr(add.is_path_searched ? tr_later("On Windows, add {folder} to PATH.")
                                      : tr_later("On Windows, pass {folder} to os.add_dll_directory."),
                 {{"folder", add.folder}})};
    if (add.is_path_searched)
      return {tr("Add its folder to PATH before Python starts. In cmd:"),
              shell_command(formatted("set \"PATH={};%PATH%\"", add.folder))};
    return {tr("Python does not search PATH for this DLL. Add this line before the import:"),
            shell_command(formatted("import os; os.add_dll_directory(r{})", quoted))};
  }

  Messages operator()(const Patch& patch) const {
    return {tr("Close Python, then run: {command}", {{"command", doctor_fix(patch.environment)}})};
  }

  Messages operator()(const RemoveLock& remove) const {
    return {tr("Remove the lock: {command}", {{"command", doctor_fix(remove.environment)}})};
  }
};

}  // namespace

void PackageRequest::add(const PackageRequest& more) {
  for (const auto list : {&PackageRequest::wanted, &PackageRequest::reinstall, &PackageRequest::remove,
                          &PackageRequest::conda_wanted, &PackageRequest::bounds}) {
    for (const std::string& item : more.*list) add_once(this->*list, item);
  }
  if (torch_backend.empty()) torch_backend = more.torch_backend;
}

Messages advice_for(const Actions& actions) {
  Messages lines;
  for (const Action& action : actions) add_all(lines, std::visit(Advice(), action));
  return lines;
}

bool runs_environments_code(const Action& action) {
  return std::holds_alternative<ChangePackages>(action) || std::holds_alternative<EnvironmentCommand>(action);
}

}  // namespace nvpe
