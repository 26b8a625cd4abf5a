#include "repair/managers/uv.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "python/catalog/project_lines.h"
#include "python/installed/lookup.h"

namespace nvpe::repair {
namespace {

// uv locks an environment even for a dry run, and leaves the file there.
class NewLockRemover {
 public:
  explicit NewLockRemover(const Context& context)
      : disk_(context.disk), path_(join_path(context.environment(), ".lock")), was_there_(exists(disk_, path_)) {}
  NewLockRemover(const NewLockRemover&) = delete;
  NewLockRemover& operator=(const NewLockRemover&) = delete;
  ~NewLockRemover() {
    if (!was_there_) disk_.try_to_delete_file(path_);
  }

 private:
  MutableDisk& disk_;
  std::string path_;
  bool was_there_;
};

}  // namespace

std::unique_ptr<Uv> Uv::find(Tools& tools, Pip* pip, std::string torch_backend, UvSettings settings) {
  const std::string fetched = join_path(tools.workspace.at("uv"), "Scripts/uv");
  std::optional<std::string> program = tools.context.runner.find_program("uv");
  if (!program && pip == nullptr) return nullptr;
  tools.context.require_trust(Manager::uv, program.value_or(""));
  if (!program) program = tools.context.runner.find_program(fetched);
  if (!program && pip->fetch("uv", "uv")) program = tools.context.runner.find_program(fetched);
  if (!program) return nullptr;
  auto uv = std::make_unique<Uv>(tools, *program, std::move(torch_backend), std::move(settings));
  return uv->is_usable() ? std::move(uv) : nullptr;
}

// Its answer is lines such as " + numpy==1.26.4".
std::optional<PackageChanges> Uv::resolve(const Question& question) {
  const NewLockRemover lock(tools_.context);
  Program dry_run = with(with(command("install"), {"--dry-run"}), arguments_for(question, tools_.workspace));
  dry_run = with(dry_run, build_constraints());
  if (!question.as_of.empty()) dry_run = with(dry_run, {"--exclude-newer", question.as_of + "T23:59:59Z"});
  const ToolOutput ended = tools_.run(dry_run, kLongestDryRun);
  if (!ended.has_succeeded) return std::nullopt;
  PackageChanges changes;
  for (const std::string_view line : split(ended.errors, "\r\n")) {
    if (!line.starts_with(" + ") && !line.starts_with(" ~ ")) continue;
    const std::vector<std::string_view> words = split(line, " =");
    if (words.size() != 3) return std::nullopt;
    changes.push_back({normal_name(words[1]), "", std::string(words[2])});
  }
  return changes;
}

bool Uv::install(const Arguments& pins, const std::string& prefix) {
  // Through a hard link, a package that rewrites its own files would change uv's cache and other environments.
  const Arguments exactly{"--prefix", prefix, "--no-deps", "--link-mode", "copy"};
  return tools_.run(with(with(with(command("install"), build_constraints()), exactly), pins), kLongestInstall)
      .has_succeeded;
}

void Uv::add_sizes(PackageChanges& changes) {
  static const Pattern wheel(R"re(url = "([^"]+\.whl)"(?:[^{}]*size = (\d{1,18}))?)re");
  static const Pattern source(R"re(sdist = \{ url = "([^"]+)"(?:[^{}]*size = (\d{1,18}))?)re");
  const std::string pins = tools_.workspace.write("requirements.txt", joined(pins_of(changes), "\n"));
  // With --no-deps, uv builds no source package.
  const Arguments as_lock{"--no-deps", "--format", "pylock.toml", pins};
  const std::string lock = tools_.run(with(command("compile"), as_lock), kLongestDryRun).output;
  for (PackageChange& change : changes) {
    const std::size_t start = lock.find(formatted("\nname = \"{}\"", change.name));
    if (start == std::string::npos) continue;
    const std::string_view entry = std::string_view(lock).substr(start, lock.find("[[packages]]", start) - start);
    const auto groups = (wheel.is_in(entry) ? wheel : source).find(entry);
    if (!groups) continue;
    change.url = groups->at(1);
    if (!groups->at(2).empty()) change.bytes = std::stoull(std::string(groups->at(2)));
  }
  ask_for_sizes(tools_, changes);
}

// uv looks for its settings from the working folder upward, and a project's lie beside its .venv.
Program Uv::command(std::string_view verb) const {
  Program uv{program_,
             {"pip", std::string(verb), "--color", "never", "--python", tools_.context.python.path},
             {{"UV_PYTHON_DOWNLOADS", "never"}, {"PYTHONDONTWRITEBYTECODE", "1"}},
             std::string(parent_of(tools_.context.environment()))};
  uv.variables.insert(settings_.variables.begin(), settings_.variables.end());
  uv = with(uv, settings_.arguments);
  return torch_backend_.empty() ? uv : with(uv, {"--torch-backend", torch_backend_});
}

Arguments Uv::build_constraints() {
  const Arguments tools = build_tools_for(tools_.context.project.date.value_or(""));
  return {"--build-constraint", tools_.workspace.write("build-constraints.txt", joined(tools, "\n") + '\n')};
}

// A target in uv.toml wins over --prefix, and no option turns it off.
bool Uv::is_usable() {
  static const Pattern destination(R"(\n +(target|prefix): Some\()");
  const ToolOutput shown = tools_.run(with(command("install"), {"--show-settings", "pip"}), kLongestDryRun);
  const std::string_view setting = destination.first(shown.output);
  if (!setting.empty())
    tools_.refuse(
        tr("uv's settings have a {setting} that sends packages outside this environment. Remove it from "
           "uv.toml or pyproject.toml, and try again.",
           {{"setting", setting}}));
  return shown.has_succeeded && setting.empty();
}

}  // namespace nvpe::repair
