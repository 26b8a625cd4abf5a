#include "setup/builder.h"

#include <algorithm>

#include "core/base/failure.h"
#include "core/base/lists.h"
#include "core/base/shell.h"
#include "core/base/text.h"
#include "python/installed/distributions.h"
#include "python/installed/variables.h"
#include "python/project/setup_marks.h"
#include "python/project/usable_requirements.h"

namespace nvpe::setup {
namespace {

void require_success(const repair::ToolOutput& ended) {
  if (!ended.has_succeeded) throw Failure(Exit::needs_attention, ended.failure);
}

// None of these changes the lock file.
Arguments frozen_install(LockFile::Tool tool) {
  if (tool == LockFile::Tool::poetry) return {"poetry", "install", "--no-interaction"};
  return {tool == LockFile::Tool::pdm ? "pdm" : "pipenv", "sync"};
}

}  // namespace

void require_room_for_environment(const Context& context) {
  const std::string& top = context.request.environment;
  const std::optional<EntryKind> kind = context.disk.kind_of(top);
  bool is_empty = kind.value_or(EntryKind::folder) == EntryKind::folder;
  if (kind && is_empty) context.disk.list(top, [&](const Entry&) { is_empty = false; });
  if (!is_empty && !is_unfinished(context.disk, top))
    throw Failure(Exit::bad_usage,
                  tr("{path} already exists, and setup never overwrites it. Give another folder with --into, or repair "
                     "that environment: {command}",
                     {{"path", top}, {"command", shell_command("nvpectl repair " + as_argument(top))}}));
  context.require_trust(Context::Trusted::folder, top);
}

Builder::Builder(const Context& context, Uv& uv, const Project& project)
    : context_(context),
      top_(context.request.environment),
      uv_(uv),
      project_(project),
      may_be_damaged_(is_unfinished(context.disk, top_)) {
  require_room_for_environment(context);
  create_folders(context.disk, top_);
  try {
    marker_ = context.disk.open(join_path(top_, kUnfinishedMarker), Access::own_copy);
  } catch (const IoError& error) {
    if (error.fault() != Fault::busy) throw;
    throw Failure(Exit::needs_attention, tr("another setup is running in {path}", {{"path", top_}}));
  }
}

Python Builder::python() const { return find_python(context_.disk, context_.machine, {top_, EnvironmentKind::uv}); }

std::vector<Distribution> Builder::installed() const {
  std::vector<Distribution> packages = list_distributions(context_.disk, python());
  std::erase_if(packages, [&](const Distribution& package) { return !is_within(package.record, top_); });
  return packages;
}

std::string Builder::create(const BasePython& base) {
  const std::string interpreter = get_python(context_, base);
  context_.show_progress(tr("Creating the environment with Python {version}...", {{"version", base.series}}));
  Program venv = uv_.command({"venv", "--allow-existing", "--no-project", "--python", interpreter, top_});
  if (base.source == BasePython::Source::uv) venv.variables.erase("UV_PYTHON_DOWNLOADS");
  venv.keeps_admin_rights = true;  // it starts only the base Python
  // A wheel for the earlier Python may have the very version that is wanted for this one.
  const std::string earlier = python().version;
  may_be_damaged_ = may_be_damaged_ || (!earlier.empty() && earlier != base.series);
  require_success(uv_.run(venv));
  return join_path(top_, "Scripts/python.exe");
}

// With admin rights, uv would build packages and read .pth files. So it fills a folder without them.
repair::ToolOutput Builder::run_pip(const Arguments& arguments) {
  Program pip = uv_.command({"pip", arguments.front(), "--python", join_path(top_, "Scripts/python.exe")});
  pip.arguments.insert(pip.arguments.end(), arguments.begin() + 1, arguments.end());
  if (!context_.machine.is_elevated) return uv_.run(pip);
  const std::string prefix = join_path(context_.scratch, "packages");
  try_to_delete_tree(context_.disk, prefix);
  // The users may not be able to save bytecode there.
  repair::ToolOutput ended = uv_.run(repair::with(pip, {"--prefix", prefix, "--compile-bytecode"}));
  if (ended.has_succeeded) copy_in(prefix);
  return ended;
}

void Builder::copy_in(const std::string& prefix) {
  MutableDisk& disk = context_.disk;
  const auto copy = [&](const std::string& path, const Entry& entry) {
    const std::string target = join_path(top_, relative_to(prefix, path).value());
    if (entry.kind == EntryKind::folder) disk.create_folder(target);
    if (entry.kind != EntryKind::file) return entry.kind == EntryKind::folder;
    disk.try_to_delete_file(target);
    disk.copy_file(path, target);
    return false;
  };
  walk(disk, prefix, copy, [](const std::string&, const IoError& error) { throw error; });
}

std::optional<Refusal> Builder::install(const Plan& plan) {
  context_.show_progress(tr("Installing the packages..."));
  if (plan.lock) {
    install_lock_file(*plan.lock);
    return std::nullopt;
  }
  const Arguments pins = plan.resolution.pins();
  for (const Distribution& package : context_.machine.is_elevated ? installed() : std::vector<Distribution>{}) {
    if (plan.resolution.versions.contains(package.name) && std::ranges::count(pins, package.pinned()) == 0)
      throw Failure(
          Exit::needs_attention,
          tr("{path} has other packages from an earlier setup. Delete that folder, and try again", {{"path", top_}}));
  }
  Arguments sync{"sync", "--allow-empty-requirements", uv_.write("install.txt", pins)};
  add_all(sync, source_options(uv_, plan.resolution.from_source, plan.as_of));
  if (!plan.torch_backend.empty()) add_all(sync, {"--torch-backend", plan.torch_backend});
  if (may_be_damaged_) sync.emplace_back("--reinstall");
  const repair::ToolOutput ended = run_pip(sync);
  if (!ended.has_succeeded) return refusal_in(ended);
  may_be_damaged_ = false;
  make_project_importable(plan);
  return std::nullopt;
}

// Without its dependencies, since the plan has not named those that would be built. The proof finds any that it lacks.
Message Builder::install(const ProjectRequirement& address) {
  context_.show_progress(tr("Downloading and unpacking {packages}...", {{"packages", address.address}}));
  const bool is_editable = address.is_editable && !contains(address.address, "://");
  return run_pip({"install", "--no-deps", (is_editable ? "--editable=" : "") + address.address}).failure;
}

void Builder::install_lock_file(const LockFile& lock) {
  const std::string program = join_path(top_, "Scripts/python.exe");
  Program install = uv_.command({"sync", "--frozen", "--python", program});
  if (lock.tool == LockFile::Tool::uv && may_be_damaged_) install.arguments.emplace_back("--reinstall");
  if (lock.tool != LockFile::Tool::uv) {
    const Arguments words = frozen_install(lock.tool);
    const std::optional<std::string> own = context_.runner.find_program(words.front());
    if (own) context_.require_trust(Context::Trusted::folder, std::string(parent_of(*own)));
    install.path = own.value_or(install.path);
    install.arguments =
        own ? Arguments(words.begin() + 1, words.end()) : Arguments{"tool", "run", "--quiet", "--no-config"};
    if (!own) add_all(install.arguments, words);
    install.variables["VIRTUAL_ENV"] = top_;
  }
  install.variables["UV_PROJECT_ENVIRONMENT"] = top_;
  install.folder = project_.folder;
  require_success(uv_.run(install));
}

// `pip install -e .` would write into the project, and may need a compiler.
void Builder::make_project_importable(const Plan& plan) {
  const auto is_project = [&](const ProjectRequirement& line) {
    return relative_to(project_.folder, line.address) == "";
  };
  if (!project_.is_package || std::ranges::any_of(plan.wishes.addresses, is_project)) return;
  const std::string sources = join_path(project_.folder, "src");
  const bool is_in_sources =
      exists(context_.disk, sources) && !exists(context_.disk, join_path(sources, "__init__.py"));
  repair::write_new_text(context_.disk, join_path(top_, "Lib/site-packages/nvpe-project.pth"),
                         line_adding_module_folder(is_in_sources ? sources : project_.folder));
}

void Builder::finish(const Plan& plan) {
  const std::vector<Distribution> packages = installed();
  std::string pinned = formatted("# For Python {} on Windows. To install these: nvpectl setup --python {}\n",
                                 plan.python.series, plan.python.series);
  for (const Distribution& package : packages) pinned += package.is_from_an_index ? package.pinned() + '\n' : "";
  for (const ProjectRequirement& line : plan.wishes.addresses) {
    const std::optional<std::string_view> inside = relative_to(project_.folder, line.address);
    pinned += inside ? formatted("{}./{}\n", line.is_editable ? "-e " : "", replaced(std::string(*inside), "\\", "/"))
                     : line.text() + '\n';
  }
  repair::write_new_text(context_.disk, join_path(top_, kPinnedRequirements), pinned);

  std::string unmet;
  for (const ProjectRequirement& line :
       usable_requirements(read_project_files(context_.disk, project_.folder, python())).requirements) {
    const auto present = std::ranges::find(packages, line.requirement.name, &Distribution::name);
    if (present == packages.end() || !Version::parse(present->version).meets(line.requirement.range))
      unmet += line.requirement.text() + '\n';
  }
  if (!unmet.empty()) repair::write_new_text(context_.disk, join_path(top_, kUnmetRequirements), unmet);
  marker_.reset();
  with_retries(context_.disk, [&] { context_.disk.remove_file(join_path(top_, kUnfinishedMarker)); });
}

}  // namespace nvpe::setup
