#include "repair/managers/conda.h"

#include <algorithm>

#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "python/installed/lookup.h"

namespace nvpe::repair {
namespace {

// An installation for all users is often not on PATH. The history has the command of each change, as in
// "# cmd: C:\ProgramData\miniconda3\Scripts\conda-script.py create -n lab".
Arguments programs_in_history(const CheckContext& original) {
  static const Pattern command(
      R"(^# cmd: "?([A-Za-z]:\\.*?)\\(?:(Scripts|condabin|Library\\bin)\\(conda|mamba|micromamba)[-.]|[Ll]ib\\site-packages\\conda\\))");
  const std::string history =
      peek_text(original.disk, join_path(original.examined.environment.path, "conda-meta/history"), 4 << 20);
  Arguments programs;
  for (const std::string_view line : split(history, "\r\n")) {
    const std::optional<Groups> groups = command.find(line);
    if (!groups) continue;
    const bool is_module = groups->at(2).empty();
    add_once(programs,
             join_path(groups->at(1), is_module ? "Scripts/conda" : formatted("{}/{}", groups->at(2), groups->at(3))));
  }
  std::ranges::reverse(programs);
  return programs;
}

}  // namespace

std::unique_ptr<Conda> Conda::find(Tools& tools) {
  const CheckContext& original = tools.context.original;
  const std::string& top = tools.context.environment();
  const std::string mamba = original.machine.variable("MAMBA_EXE");
  Arguments places;
  if (original.examined.environment.kind == EnvironmentKind::mamba) places = {mamba, "mamba", "micromamba"};
  add_all(places, {original.machine.variable("CONDA_EXE"), mamba, join_path(top, "Scripts/conda.exe"),
                   resolved_path(top, "../../Scripts/conda.exe"), "conda", "mamba", "micromamba"});
  add_all(places, programs_in_history(original));
  for (const std::string& place : places) {
    const std::optional<std::string> program = place.empty() ? std::nullopt : tools.context.runner.find_program(place);
    if (!program) continue;
    tools.context.require_trust(Manager::conda, *program);
    return std::make_unique<Conda>(tools, *program);
  }
  tools.refuse(tr("conda was not found. Run this in a prompt where conda works."));
  return nullptr;
}

bool Conda::add_installs(const Arguments& specs, Plan& plan) {
  Disk& disk = tools_.context.disk;
  // The user's settings may not name the channel that a package came from.
  Arguments channels;
  for (const std::string& spec : specs) {
    const auto record =
        conda_record_of(disk, tools_.context.environment(), spec.substr(0, spec.find_first_of("<>=!~ ")));
    if (record) add_once(channels, reinstall_from(disk, *record).from_build.channel);
  }
  Arguments request;
  for (const std::string& channel : channels) {
    if (!channel.empty()) request.push_back("--channel=" + channel);
  }
  add_all(request, specs);
  const ToolOutput ended =
      tools_.run(with(with(command("install", prefix_for_planning()), {"--dry-run"}), request), kLongestDryRun);
  std::optional<PackageChanges> changes = changes_in_conda_answer(ended.output);
  if (!changes) return false;
  for (PackageChange& change : *changes) {
    // conda's answer names a channel less exactly than the record does.
    if (const auto record = conda_record_of(disk, tools_.context.environment(), change.name))
      change.from_build = reinstall_from(disk, *record).from_build;
  }
  add_all(plan.changes, std::move(*changes));
  plan.conda_requests.push_back(std::move(request));
  return true;
}

bool Conda::add_reinstall(const std::string& name, Plan& plan) {
  const auto record = conda_record_of(tools_.context.disk, tools_.context.environment(), name);
  const PackageChange change = record ? reinstall_from(tools_.context.disk, *record) : PackageChange{};
  if (change.to_build.channel.empty() || change.name != name)
    return tools_.refuse(tr("conda's record of {package} does not name its channel.", {{"package", name}}));
  plan.conda_requests.push_back({"--force-reinstall", "--no-deps", "--override-channels",
                                 "--channel=" + change.to_build.channel,
                                 formatted("{}={}={}", name, change.to, change.to_build.build)});
  plan.changes.push_back(change);
  return true;
}

bool Conda::download(const Plan& plan) {
  const auto is_missing = [&](const PackageChange& change) {
    return change.source == Source::conda && !change.to.empty() && !cached(change);
  };
  for (const Arguments& request : plan.conda_requests) {
    if (std::ranges::none_of(plan.changes, is_missing)) return true;
    const Program download = with(with(command("install", prefix_for_planning()), {"--download-only"}), request);
    if (!tools_.run(download, kLongestInstall).has_succeeded && std::ranges::any_of(plan.changes, is_missing))
      return false;
  }
  const auto missing = std::ranges::find_if(plan.changes, is_missing);
  return missing == plan.changes.end() ||
         tools_.refuse(tr("conda did not put {package} into its cache.", {{"package", missing->result()}}));
}

std::optional<CachedPackage> Conda::cached(const PackageChange& change) {
  for (const std::string& folder : cache_folders()) {
    std::optional<CachedPackage> package = read_cached_package(tools_.context.disk, join_path(folder, change.result()));
    if (package && CondaBuild{package->channel, change.to_build.build}.text() == change.to_build.text()) return package;
  }
  return std::nullopt;
}

bool Conda::apply(const Plan& plan) {
  const Context& context = tools_.context;
  Arguments urls;
  Arguments removed;
  for (const PackageChange& change : plan.changes) {
    if (change.source != Source::conda) continue;
    const std::optional<CachedPackage> package = change.to.empty() ? std::nullopt : cached(change);
    // Given a URL, conda skips a build that is installed.
    const bool is_reinstall = change.from == change.to && change.from_build.build == change.to_build.build;
    if (change.to.empty() || is_reinstall) removed.push_back(change.name);
    if (package) urls.push_back(package->url);
  }
  const auto run = [&](std::string_view verb, const Arguments& options, const Arguments& packages) {
    Program program = with(with(command(verb, context.environment()), options), packages);
    program.keeps_admin_rights = true;
    return packages.empty() || tools_.run(program, kLongestInstall).has_succeeded;
  };
  // A hard link would give the shared environment the permissions of the admin's own cache.
  return run("remove", {"--force", "--offline"}, removed) &&
         run("install", context.is_elevated() ? Arguments{"--offline", "--copy"} : Arguments{"--offline"}, urls);
}

// conda refuses even a dry run for an environment that it may not write to, and these steps have no admin rights.
const std::string& Conda::prefix_for_planning() {
  const Context& context = tools_.context;
  if (!context.is_elevated()) return context.environment();
  if (!prefix_for_planning_.empty()) return prefix_for_planning_;
  const std::string copy = tools_.workspace.at("conda");
  create_folders(context.disk, join_path(copy, "conda-meta"));
  for (const char* pattern : {"conda-meta/*", ".condarc"}) {
    for (const std::string& path : paths_matching(context.disk, join_path(context.environment(), pattern))) {
      if (context.disk.kind_of(path) == EntryKind::file)
        context.disk.copy_file(path, join_path(copy, relative_to(context.environment(), path).value()));
    }
  }
  return prefix_for_planning_ = copy;
}

Program Conda::command(std::string_view verb, const std::string& prefix) const {
  return {program_, {std::string(verb), "--prefix", prefix, "--yes", "--json"}, {}, tools_.context.python.folder};
}

const Arguments& Conda::cache_folders() {
  if (cache_folders_) return *cache_folders_;
  const Program info{program_, {"info", "--json"}, {}, tools_.context.python.folder};
  const Json answer = parse_json(json_within(tools_.run(info, kLongestDryRun).output));
  cache_folders_.emplace();
  for (const char* name : {"pkgs_dirs", "package cache"}) {
    for (const Json& folder : answer.is_object() ? answer.value(name, Json()) : Json()) {
      if (folder.is_string()) cache_folders_->push_back(folder.get<std::string>());
    }
  }
  return *cache_folders_;
}

}  // namespace nvpe::repair
