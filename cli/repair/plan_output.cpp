#include "cli/repair/plan_output.h"

#include <algorithm>
#include <map>

#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe::cli {
namespace {

using repair::PackageChange;
using repair::Source;

constexpr std::size_t kMostFilesNamed = 10;

std::string with_backslashes(const std::string& path) { return replaced(path, "/", "\\"); }

Message step_of(const PackageChange& change) {
  const bool names_builds = change.source == Source::conda && change.from_build.text() != change.to_build.text();
  const auto version = [&](const std::string& number, const repair::CondaBuild& build) {
    return names_builds ? formatted("{} [{}]", number, build.text()) : number;
  };
  const NamedValues values{{"package", change.name},
                           {"old", version(change.from, change.from_build)},
                           {"new", version(change.to, change.to_build)},
                           {"size", change.bytes ? verbatim(human_size(*change.bytes)) : tr("size unknown")}};
  if (change.to.empty()) return tr("Remove {package} {old}.", values);
  if (change.from.empty()) return tr("Install {package} {new} ({size}).", values);
  if (change.from == change.to)
    return names_builds ? tr("Replace {package} {old} with {new} ({size}).", values)
                        : tr("Reinstall {package} {new} ({size}).", values);
  return change.is_downgrade() ? tr("Downgrade {package} {old} to {new} ({size}).", values)
                               : tr("Upgrade {package} {old} to {new} ({size}).", values);
}

Message step_of(const EnvironmentVariable& variable) {
  const NamedValues values{{"variable", variable.name}, {"value", variable.value}};
  if (variable.value.empty()) return tr("Clear {variable} for this environment's Python.", values);
  return variable.is_prepended ? tr("Add {value} to {variable} for this environment's Python.", values)
                               : tr("Set {variable}={value} for this environment's Python.", values);
}

Message reason_for(const PackageChange& change) {
  return change.reason.empty() ? tr("The other changes require it.") : change.reason;
}

// Those that only come along stand last.
repair::PackageChanges in_order_of_interest(repair::PackageChanges changes) {
  std::ranges::stable_partition(changes, [](const PackageChange& change) { return !change.reason.empty(); });
  return changes;
}

Message line_about(const UserFile& file) {
  const NamedValues values{{"path", with_backslashes(file.path)}, {"package", file.package}};
  return file.kind == UserFile::Kind::edited
             ? tr("{path} was edited after {package} was installed. It will be replaced, and a copy of your version "
                  "will be saved.",
                  values)
             : tr("{path} will be replaced or removed, and a copy of your version will be saved.", values);
}

}  // namespace

Message summary_of(const repair::Plan& plan) {
  Messages parts;
  for (const PackageChange& change : in_order_of_interest(plan.changes))
    parts.push_back(change.to.empty() ? tr("no {package}", {{"package", change.name}})
                                      : verbatim(formatted("{} {}", change.name, change.to)));
  for (const std::string& folder : plan.dll_folders()) parts.push_back(tr("the DLLs in {path}", {{"path", folder}}));
  for (const EnvironmentVariable& variable : plan.goal.variables)
    parts.push_back(verbatim(formatted("{}={}", variable.name, variable.value)));
  if (plan.goal.compiler) parts.push_back(verbatim("MSVC " + plan.goal.compiler->toolset));
  return some_of(parts, 4);
}

Messages lines_of(const repair::Proposal& proposal) {
  const repair::Plan& plan = proposal.plan;
  Messages lines;
  for (const PackageChange& change : in_order_of_interest(plan.changes))
    lines.push_back(tr("{step} Reason: {reason}", {{"step", step_of(change)}, {"reason", reason_for(change)}}));
  for (const PackageChange& change : plan.changes) {
    if (!change.overridden_pin.empty())
      lines.push_back(tr("{package} {version} is outside the project's requirement {pin}. No fix was found within it.",
                         {{"package", change.name}, {"version", change.to}, {"pin", change.overridden_pin}}));
  }
  for (const EnvironmentVariable& variable : plan.goal.variables) lines.push_back(step_of(variable));
  if (const std::optional<repair::Compiler>& compiler = plan.goal.compiler)
    lines.push_back(tr("Set up MSVC {toolset} for this environment's Python, as {script} does.",
                       {{"toolset", compiler->toolset}, {"script", compiler->script}}));
  if (std::ranges::count(plan.changes, Source::torch_index, &PackageChange::source) > 0)
    lines.push_back(tr("Your own index lacks this build of torch, so it comes from PyTorch's index for {backend}.",
                       {{"backend", plan.torch_backend}}));
  for (const std::string& folder : plan.dll_folders())
    lines.push_back(tr("Add a .pth file that makes Python look for DLLs in {path}.", {{"path", folder}}));
  if (!proposal.fixes.libraries.empty())
    lines.push_back(tr("Make the GPU code read-only in {names}.", {{"names", some_of(proposal.fixes.libraries, 1)}}));
  for (const std::string& lock : proposal.fixes.locks)
    lines.push_back(tr("Remove the stale lock {path}.", {{"path", lock}}));
  // An egg can have thousands of files with no hash, which must not crowd out an edited one.
  std::vector<UserFile> files = proposal.user_files;
  std::ranges::stable_sort(files, {}, &UserFile::kind);
  const auto edited = static_cast<std::size_t>(std::ranges::count(files, UserFile::Kind::edited, &UserFile::kind));
  const std::size_t named = std::min(files.size(), std::max(edited, kMostFilesNamed));
  for (std::size_t index = 0; index < named; ++index) lines.push_back(line_about(files[index]));
  if (named < files.size())
    lines.push_back(tr_count("A copy of {count} more file will be saved too.",
                             "Copies of {count} more files will be saved too.", files.size() - named));
  return lines;
}

Json plan_json(const repair::Proposal& proposal) {
  Json steps = Json::array();
  for (const PackageChange& change : proposal.plan.changes) {
    steps.push_back({{"action", change.action()},
                     {"package", change.name},
                     {"from", or_null(change.from)},
                     {"to", or_null(change.to)},
                     {"bytes", or_null(change.bytes)},
                     {"reason", reason_for(change).english()}});
    if (!change.overridden_pin.empty()) steps.back()["overrides_pin"] = change.overridden_pin;
    if (change.source != Source::conda) continue;
    steps.back()["from_build"] = change.from.empty() ? Json() : Json(change.from_build.text());
    steps.back()["to_build"] = change.to.empty() ? Json() : Json(change.to_build.text());
  }
  const auto add = [&](const char* action, const std::vector<std::string>& paths) {
    for (const std::string& path : paths) steps.push_back({{"action", action}, {"path", path}});
  };
  for (const EnvironmentVariable& variable : proposal.plan.goal.variables)
    steps.push_back({{"action", "set-variable"}, {"name", variable.name}, {"value", or_null(variable.value)}});
  if (const std::optional<repair::Compiler>& compiler = proposal.plan.goal.compiler)
    steps.push_back({{"action", "use-compiler"}, {"path", compiler->script}, {"toolset", compiler->toolset}});
  add("add-dll-folder", proposal.plan.dll_folders());
  add("patch", proposal.fixes.libraries);
  add("remove-lock", proposal.fixes.locks);
  return steps;
}

Message some_paths(const std::vector<std::string>& relative) {
  std::vector<std::string> paths;
  std::ranges::transform(relative, std::back_inserter(paths), with_backslashes);
  return some_of(paths, kMostFilesNamed);
}

void show_kept_files(const Answer& answer, const KeptFiles& kept) {
  std::map<std::string, std::vector<std::string>> by_folder;
  for (const KeptFile& file : kept) {
    const bool has_own_name = file.kept_at.ends_with(with_backslashes(file.path));
    const std::size_t start = file.kept_at.size() - (has_own_name ? file.path.size() : name_of(file.kept_at).size());
    by_folder[file.kept_at.substr(0, start)].push_back(file.kept_at.substr(start));
  }
  for (const auto& [folder, paths] : by_folder) {
    answer.say(
        tr("Your own versions of these files are kept until you delete them: {paths}", {{"paths", some_paths(paths)}}));
    answer.say_under(tr("Folder"), {shell_command(folder)});
  }
}

Json kept_files_json(const KeptFiles& kept) {
  Json files = Json::array();
  for (const KeptFile& file : kept) files.push_back({{"path", with_backslashes(file.path)}, {"kept_at", file.kept_at}});
  return files;
}

}  // namespace nvpe::cli
