#include "cli/repair/installer.h"

#include <algorithm>

#include "cli/output/output.h"
#include "client/trust.h"
#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/replacement.h"
#include "core/base/text.h"
#include "diagnose/explain/explain.h"
#include "platform/console.h"
#include "platform/entries.h"
#include "platform/files.h"
#include "python/installed/dll_folders.h"
#include "python/installed/lookup.h"
#include "python/installed/versions.h"

namespace nvpe::cli {
namespace {

using Arguments = std::vector<std::string>;

constexpr std::size_t kMostAnswer = 64 << 20;
// A resolver can go back through releases for hours. An install may download gigabytes.
constexpr std::chrono::minutes kLongestDryRun(15);
constexpr std::chrono::hours kLongestInstall(6);

Program with(Program program, const Arguments& more) {
  add_all(program.arguments, more);
  return program;
}

bool is_uv(const Program& program) { return !program.arguments.empty() && program.arguments.front() == "pip"; }

const Distribution* condas(const ExaminedEnvironment& examined, const std::string& name) {
  const Distribution* package = examined.distribution(name);
  return package != nullptr && !package->conda_name.empty() ? package : nullptr;
}

std::optional<std::string> find_conda(const CheckContext& context) {
  const bool prefers_mamba = context.examined.environment.kind == EnvironmentKind::mamba;
  const std::string& top = context.examined.environment.path;
  Arguments places{context.machine.variable("CONDA_EXE"),
                   context.machine.variable("MAMBA_EXE"),
                   join_path(top, "Scripts/conda.exe"),
                   resolved_path(top, "../../Scripts/conda.exe"),
                   "conda",
                   "mamba",
                   "micromamba"};
  if (prefers_mamba) places.insert(places.begin(), {context.machine.variable("MAMBA_EXE"), "mamba", "micromamba"});
  for (const std::string& place : places) {
    if (auto program = place.empty() ? std::nullopt : platform::find_program(place)) return program;
  }
  return std::nullopt;
}

Arguments pins_of(const PackageChanges& changes) {
  Arguments pins;
  for (const PackageChange& change : changes) pins.push_back(formatted("{}=={}", change.name, change.to));
  return pins;
}

std::string complaint_in(const std::string& log) {
  const std::string last_line(log.empty() || split(log, "\r\n").empty() ? "" : split(log, "\r\n").back());
  const Explanation explanation = explain_log([&, text = '\n' + log]() mutable { return std::exchange(text, {}); });
  const std::string words = explanation.error ? explanation.error->title() : shortened(last_line, 300);
  return explanation.is_error_explained ? formatted("{} {}", words, explanation.findings.front().summary.text())
                                        : words;
}

}  // namespace

std::optional<Plan> Installer::plan_for(const Remedy& remedy, const CheckContext& context) {
  const ExaminedEnvironment& examined = context.examined;
  Plan plan{remedy};
  Remedy for_pip = remedy;
  Arguments specs = remedy.conda_wanted;
  Arguments again;
  // What conda installed is changed by conda.
  std::erase_if(for_pip.wanted, [&](const std::string& wanted) {
    const Distribution* package = condas(examined, name_in_requirement(wanted));
    if (package != nullptr) specs.push_back(package->conda_name + wanted.substr(package->name.size()));
    return package != nullptr;
  });
  std::erase_if(for_pip.reinstall, [&](const std::string& name) {
    const Distribution* package = condas(examined, name);
    if (package != nullptr) again.push_back(formatted("{}=={}", package->conda_name, release_of(package->version)));
    return package != nullptr;
  });
  std::erase_if(for_pip.remove, [&](const std::string& name) { return condas(examined, name) != nullptr; });
  if (!plan_torch_from_its_index(for_pip, context, plan) || !plan_with_pip_or_uv(for_pip, context, plan) ||
      !plan_with_conda(specs, false, context, plan) || !plan_with_conda(again, true, context, plan))
    return std::nullopt;

  for (const PackageChange& change : plan.changes) {
    // A venv's installer leaves the base Python's packages alone. Any other would change what has no way back.
    const Distribution* package = examined.distribution(change.name);
    const bool is_outside =
        package != nullptr && !package->folder.empty() && !is_within(package->folder, examined.environment.path);
    if (is_outside && examined.python.home == examined.environment.path) {
      complaint_ = tr("{package} lies outside this environment, in {path}.",
                      {{"package", package->title()}, {"path", package->folder}});
      return std::nullopt;
    }
  }
  return plan.is_empty() ? std::nullopt : std::optional(std::move(plan));
}

bool Installer::carry_out(const Plan& plan, const CheckContext& context) {
  for (Program step : plan.commands) {
    step.time_limit = kLongestInstall;
    if (!run(step).has_succeeded) return false;
  }
  if (plan.remedy.dll_folders.empty()) return true;
  const std::string& top = context.examined.environment.path;
  const std::string file = join_path(join_path(top, "Lib/site-packages"), kDllFoldersFile);
  const auto disk = platform::open_disk(Links::follow);
  std::string text = peek_text(*disk, file);
  for (const std::string& folder : plan.remedy.dll_folders) text += line_adding_dll_folder(top, folder);
  replace_file(*disk, file, text);
  return true;
}

bool Installer::plan_with_pip_or_uv(const Remedy& remedy, const CheckContext& context, Plan& plan) {
  if (remedy.wanted.empty() && remedy.reinstall.empty() && remedy.remove.empty()) return true;
  const ExaminedEnvironment& examined = context.examined;
  const std::optional<Program> install = command("install", context);
  std::optional<PackageChanges> changes = !install                ? std::nullopt
                                          : remedy.wanted.empty() ? PackageChanges{}
                                                                  : least_changes(remedy, context);
  if (!changes) return false;

  PackageChanges again;
  Arguments unlisted;
  for (const std::string& name : remedy.reinstall) {
    const Distribution* package = examined.newest(name);
    if (package == nullptr || std::ranges::find(*changes, name, &PackageChange::name) != changes->end()) continue;
    again.push_back({name, package->version, package->version});
    if (!package->has_files) unlisted.push_back(package->pinned());
  }
  const Arguments exactly{"--no-deps", is_uv(*install) ? "--reinstall" : "--force-reinstall"};
  if (!again.empty() && !dry_run(with(*install, exactly), pins_of(again), context)) return false;
  add_all(*changes, std::move(again));

  for (const std::string& name : remedy.remove) {
    const Program uninstall = command("uninstall", context).value();
    plan.commands.push_back(with(uninstall, is_uv(uninstall) ? Arguments{name} : Arguments{"--yes", name}));
    if (std::ranges::find(*changes, name, &PackageChange::name) == changes->end())
      plan.changes.push_back({name, examined.distribution(name)->version, ""});
  }
  Arguments specs;
  std::erase_if(*changes, [&](const PackageChange& change) {
    const Distribution* package = condas(examined, change.name);
    if (package != nullptr) specs.push_back(formatted("{}={}", package->conda_name, series_of(change.to)));
    return package != nullptr;
  });
  // pip removes no package that has lost its list of files, until it has written a new one.
  if (!unlisted.empty() && !is_uv(*install))
    plan.commands.push_back(with(with(*install, {"--no-deps", "--ignore-installed"}), unlisted));
  if (!changes->empty()) plan.commands.push_back(with(with(*install, exactly), pins_of(*changes)));
  add_all(plan.changes, std::move(*changes));
  return plan_with_conda(specs, false, context, plan);
}

// The user's own index may mirror these builds. If not, uv knows PyTorch's index by the backend's name, and takes from
// there nothing but torch and its companions: what they require follows from the user's index in the next round.
bool Installer::plan_torch_from_its_index(Remedy& remedy, const CheckContext& context, Plan& plan) {
  if (remedy.torch_backend.empty()) return true;
  const auto is_pytorchs = [](const std::string& wanted) {
    const std::string name = name_in_requirement(wanted);
    return name == "torch" || name == "torchvision" || name == "torchaudio" || name == "xformers";
  };
  Arguments builds;
  std::ranges::copy_if(remedy.wanted, std::back_inserter(builds), is_pytorchs);
  for (const std::string& name : remedy.reinstall) {
    if (is_pytorchs(name)) builds.push_back(context.examined.distribution(name)->pinned());
  }
  const std::optional<Program> own = builds.empty() ? std::nullopt : command("install", context);
  if (!own || dry_run(with(*own, {"--no-deps", is_uv(*own) ? "--reinstall" : "--force-reinstall"}), builds, context))
    return true;
  const std::optional<Program> tool = uv("install", context);
  if (!tool) return false;
  const Program install = with(*tool, {"--torch-backend", remedy.torch_backend, "--no-deps", "--reinstall"});
  const std::optional<PackageChanges> changes = dry_run(install, builds, context);
  if (!changes) return false;
  plan.commands.push_back(with(install, pins_of(*changes)));
  add_all(plan.changes, *changes);
  plan.uses_torch_index = true;
  std::erase_if(remedy.wanted, is_pytorchs);
  std::erase_if(remedy.reinstall, is_pytorchs);
  return true;
}

bool Installer::plan_with_conda(const Arguments& specs, bool is_reinstall, const CheckContext& context, Plan& plan) {
  if (specs.empty()) return true;
  const std::optional<std::string> conda = find_conda(context);
  if (!conda) {
    complaint_ = tr("conda is not to be found. Run this in a prompt where conda works.");
    return false;
  }
  require_trust(Tool::conda, *conda, context);
  Program install{*conda,
                  {"install", "--prefix", context.examined.environment.path, "--yes", "--json"},
                  {},
                  scratch_.path(),
                  kLongestDryRun};
  if (is_reinstall) install.arguments.emplace_back("--force-reinstall");
  add_all(install.arguments, specs);
  const Outcome outcome = run(with(install, {"--dry-run"}));
  const std::optional<PackageChanges> changes = changes_in_conda_answer(outcome.output);
  if (!changes) return false;
  for (const PackageChange& change : *changes) {
    const auto must_stay = [&](const Distribution& package) {
      return package.conda_name == change.name && context.examined.is_gpu_build(package);
    };
    const bool changes_python = change.name == "python" && series_of(change.from) != series_of(change.to);
    if (change.from != change.to &&
        (changes_python || std::ranges::any_of(context.examined.distributions, must_stay))) {
      complaint_ = tr("conda would have to change {package} too.", {{"package", change.name}});
      return false;
    }
  }
  if (!changes->empty()) plan.commands.push_back(install);
  add_all(plan.changes, *changes);
  return true;
}

std::optional<PackageChanges> Installer::least_changes(const Remedy& remedy, const CheckContext& context) {
  const Program install = command("install", context).value();
  const auto ask = [&](const ResolverQuestion& question) {
    Arguments arguments{"-r", write_list("requirements.txt", question.requirements), "-c",
                        write_list("constraints.txt", question.constraints)};
    // Even a dry run would build any other package, which runs its code before the user has been asked.
    add_all(arguments, {"--only-binary", ":all:"});
    return dry_run(install, arguments, context);
  };
  const std::vector<ResolverQuestion> questions = questions_for(remedy, context.examined);
  std::optional<PackageChanges> least = ask(questions[0]);
  if (least && least->size() <= remedy.wanted.size()) return least;
  if (!least) least = ask(questions[1]);
  if (least && !breaks_other_pins(remedy, context.examined)) return least;
  if (auto alone = ask(questions[2]); alone && (!least || alone->size() < least->size())) least = std::move(alone);
  return least;
}

std::optional<PackageChanges> Installer::dry_run(const Program& install, Arguments arguments,
                                                 const CheckContext& context) {
  const std::string report = join_path(scratch_.path(), "report.json");
  add_all(arguments, is_uv(install) ? Arguments{"--dry-run"} : Arguments{"--dry-run", "--report", report});
  const Outcome outcome = run(with(install, arguments));
  if (!outcome.has_succeeded) return std::nullopt;
  return is_uv(install) ? changes_in_uv_output(outcome.errors, context.examined)
                        : changes_in_pip_report(peek_text(*platform::open_disk(Links::follow), report, kMostAnswer),
                                                context.examined);
}

std::optional<Program> Installer::command(std::string_view verb, const CheckContext& context) {
  const bool is_uvs = context.examined.environment.kind == EnvironmentKind::uv && platform::find_program("uv");
  const std::optional<Program> own_pip = is_uvs ? std::nullopt : pip(context);
  if (!own_pip) return uv(verb, context);
  // A setting of the user's must not send the packages elsewhere.
  return with(*own_pip, verb == "install" ? Arguments{"install", "--no-user", "--no-warn-script-location"}
                                          : Arguments{std::string(verb)});
}

// Run by the environment's Python, so that it is that environment which pip reads and changes.
std::optional<Program> Installer::pip(const CheckContext& context) {
  if (pip_) return pip_;
  require_trust(Tool::pip, "", context);
  const Python& python = context.examined.python;
  Program program = python_of(context, scratch_);
  program.time_limit = kLongestDryRun;
  program.variables.insert({{"PIP_TARGET", ""}, {"PIP_PREFIX", ""}, {"PIP_ROOT", ""}, {"PIP_UPGRADE", ""}});
  program.arguments = python.is_embedded ? Arguments{"-B", "-s"} : Arguments{"-B"};
  const Arguments quietly{"--disable-pip-version-check", "--no-input"};
  const Distribution* own = context.examined.distribution("pip");
  const std::string bases = join_path(python.home, "Lib/site-packages/pip/__pip-runner__.py");
  if (own != nullptr && is_in_range(own->version, ">=22.2")) return pip_ = with(with(program, {"-m", "pip"}), quietly);
  if (exists(context.disk, bases)) return pip_ = with(with(program, {bases}), quietly);
  if (own == nullptr) return std::nullopt;
  // It is too old for a dry run, and fetches one that is not.
  const std::string newer = join_path(scratch_.path(), "pip");
  if (!run(with(with(with(program, {"-m", "pip"}), quietly), {"install", "--no-user", "--target", newer, "pip>=22.2"}))
           .has_succeeded)
    return std::nullopt;
  return pip_ = with(with(program, {join_path(newer, "pip/__pip-runner__.py")}), quietly);
}

std::optional<Program> Installer::uv(std::string_view verb, const CheckContext& context) {
  const std::string fetched = join_path(scratch_.path(), "uv");
  std::optional<std::string> path = platform::find_program("uv");
  if (path || pip_) require_trust(Tool::uv, path.value_or(""), context);
  if (!path && pip_ && !platform::find_program(join_path(fetched, "bin/uv")))
    run(with(*pip_, {"install", "--no-user", "--only-binary", ":all:", "--target", fetched, "uv"}));
  if (!path) path = platform::find_program(join_path(fetched, "bin/uv"));
  if (!path) {
    if (!pip_) complaint_ = tr("This environment has no pip, and uv is not on PATH.");
    return std::nullopt;
  }
  if (const std::string lock = join_path(context.examined.environment.path, ".lock"); !exists(context.disk, lock))
    uvs_new_lock_ = lock;
  // uv looks for its settings from the working folder upward, and a project's lie beside its .venv.
  return Program{*path,
                 {"pip", std::string(verb), "--color", "never", "--python", context.examined.python.program},
                 {},
                 std::string(parent_of(context.examined.environment.path)),
                 kLongestDryRun};
}

void Installer::require_trust(Tool tool, const std::string& program, const CheckContext& context) {
  if (trusted_.contains(tool)) return;
  refuse_others_tool_if_elevated(context, tool, program);
  trusted_.insert(tool);
}

std::string Installer::write_list(std::string_view name, const Arguments& lines) const {
  std::string path = join_path(scratch_.path(), name);
  replace_file(*platform::open_disk(Links::follow), path, joined(lines, "\n") + '\n');
  return path;
}

Installer::Outcome Installer::run(const Program& program) {
  Outcome outcome;
  Progress progress;
  const auto gather_in = [&](std::string& text) {
    return [&](std::string_view piece) {
      if (text.size() < kMostAnswer) text += piece;
      const std::vector<std::string_view> lines = split(piece, "\r\n");
      if (!lines.empty() && platform::is_terminal(platform::Stream::error))
        progress.show(verbatim(shortened(trimmed(lines.back()), 70)));
    };
  };
  const EndedProgram ended = platform::run_unseen(program, gather_in(outcome.output), gather_in(outcome.errors));
  if (!uvs_new_lock_.empty()) platform::try_to_remove_file(uvs_new_lock_);
  if (ended.how == EndedProgram::How::interrupted) throw Interrupted();
  outcome.has_succeeded = ended.has_succeeded();
  if (!outcome.has_succeeded)
    complaint_ = ended.how == EndedProgram::How::out_of_time ? tr("It took too long, and was stopped.")
                                                             : complaint_in(outcome.output + '\n' + outcome.errors);
  return outcome;
}

}  // namespace nvpe::cli
