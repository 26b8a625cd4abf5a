#include "setup/uv.h"

#include <algorithm>

#include "core/base/failure.h"
#include "core/base/text.h"
#include "python/installed/lookup.h"
#include "repair/managers/pip.h"

namespace nvpe::setup {
namespace {

std::optional<Program> any_pip(const Context& context, const BasePythons& pythons) {
  for (const BasePython& python : pythons) {
    const std::string home(parent_of(python.program));
    if (!exists(context.disk, join_path(home, "Lib/site-packages/pip"))) continue;
    context.require_trust(Context::Trusted::python, home);
    // conda's Python finds OpenSSL only on PATH.
    const std::string path = joined(conda_dll_folders(home), ";") + ';' + context.machine.variable("PATH");
    return Program{python.program,
                   {"-B", "-m", "pip", "--disable-pip-version-check", "--no-input"},
                   {{"PATH", path}, {"PYTHONHOME", ""}, {"PIP_REQUIRE_VIRTUALENV", "0"}},
                   context.scratch};
  }
  return std::nullopt;
}

}  // namespace

Uv::Uv(const Context& context, const BasePythons& on_machine)
    : context_(context), program_(context.runner.find_program("uv").value_or("")) {
  const std::optional<Program> pip = any_pip(context, on_machine);
  if (program_.empty() && !pip)
    throw Failure(Exit::needs_attention,
                  tr("setup needs a Python with pip, or uv on PATH. Install one, and try again"));
  context.require_trust(Context::Trusted::uv, program_);
  if (pip) read_pips_settings(*pip);
  if (program_.empty() && pip) fetch(*pip);
}

// What the user has told uv itself wins.
void Uv::read_pips_settings(const Program& pip) {
  settings_ = repair::uv_settings_from_pip(run(repair::with(pip, {"config", "list"})).output);
  std::erase(settings_.arguments, "--no-config");
  if (!settings_.variables.contains("UV_INDEX")) settings_.variables.erase("UV_INDEX_STRATEGY");
  if (!context_.machine.variable("UV_INDEX_URL").empty()) settings_.variables.erase("UV_DEFAULT_INDEX");
  std::erase_if(settings_.variables, [&](const auto& one) { return !context_.machine.variable(one.first).empty(); });
}

void Uv::fetch(const Program& pip) {
  context_.show_progress(tr("Downloading and unpacking {packages}...", {{"packages", "uv"}}));
  const std::string prefix = join_path(context_.scratch, "uv");
  const Program install = repair::with(pip, {"install", "--ignore-installed", "--only-binary", ":all:", "uv"});
  const repair::ToolOutput ended = run(repair::with(install, repair::pip_destination(prefix)));
  if (!ended.has_succeeded) throw Failure(Exit::needs_attention, ended.failure);
  program_ = join_path(prefix, "Scripts/uv.exe");
}

// Even a project's main index only adds to the user's own, which may be the only one that the lab can reach.
void Uv::add_index(const ProjectIndex& index) {
  const bool has_links = index.kind == ProjectIndex::Kind::links;
  const std::string name = has_links ? "UV_FIND_LINKS" : "UV_INDEX";
  std::string& list = settings_.variables.try_emplace(name, context_.machine.variable(name)).first->second;
  list += (list.empty() ? "" : has_links ? "," : " ") + index.address;
  if (!has_links && context_.machine.variable("UV_INDEX_STRATEGY").empty())
    settings_.variables["UV_INDEX_STRATEGY"] = "unsafe-best-match";
}

Program Uv::command(Arguments arguments) const {
  arguments.insert(arguments.begin() + (arguments.front() == "pip" ? 2 : 1), {"--color", "never"});
  return {program_, std::move(arguments), {{"UV_PYTHON_DOWNLOADS", "never"}, {"VIRTUAL_ENV", ""}}, context_.scratch};
}

repair::ToolOutput Uv::run(Program program, std::chrono::seconds time_limit) {
  return repair::run_tool(*this, std::move(program), time_limit);
}

std::string Uv::write(std::string_view name, const Arguments& lines) const {
  std::string path = join_path(context_.scratch, name);
  repair::write_new_text(context_.disk, path, joined(lines, "\n") + '\n');
  return path;
}

EndedProgram Uv::run(const Program& program, const TakeOutput& take_output, const TakeOutput& take_errors) {
  if (program.path != program_) return context_.runner.run(program, take_output, take_errors);
  Program uv = program.arguments.front() == "pip" ? repair::with(program, settings_.arguments) : program;
  uv.variables.insert(settings_.variables.begin(), settings_.variables.end());
  return context_.runner.run(uv, take_output, take_errors);
}

std::optional<std::string> Uv::find_program(const std::string& name) {
  return name == "uv" ? std::optional(program_) : context_.runner.find_program(name);
}

}  // namespace nvpe::setup
