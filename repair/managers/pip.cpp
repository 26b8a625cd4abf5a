#include "repair/managers/pip.h"

#include <algorithm>

#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "python/installed/lookup.h"
#include "python/installed/versions.h"

namespace nvpe::repair {
namespace {

constexpr std::string_view kPipRunner = "Lib/site-packages/pip/__pip-runner__.py";
constexpr std::string_view kPipWithDryRun = ">=22.2";
constexpr std::string_view kPipWithLightDryRun = ">=25.3";
constexpr std::size_t kLargestPipReport = 64 << 20;

std::string version_of_base_pip(const CheckContext& original) {
  const std::string site = join_path(original.examined.python.home, "Lib/site-packages");
  const std::vector<std::string> records = paths_matching(original.disk, join_path(site, "pip-*.dist-info"));
  if (records.empty() || !exists(original.disk, join_path(original.examined.python.home, kPipRunner))) return {};
  return replaced(std::string(name_of(records.back()).substr(std::string_view("pip-").size())), ".dist-info", "");
}

std::optional<PackageChanges> changes_in_report(std::string_view text) {
  const Json report = parse_json(text);
  if (!report.is_object() || !report.contains("install")) return std::nullopt;
  PackageChanges changes;
  for (const Json& item : report["install"]) {
    if (!item.is_object()) return std::nullopt;
    const Json metadata = item.value("metadata", Json());
    changes.push_back({.name = normal_name(text_at(metadata, "name")),
                       .from = "",
                       .to = text_at(metadata, "version"),
                       .url = text_at(item.value("download_info", Json()), "url")});
  }
  return changes;
}

}  // namespace

std::unique_ptr<Pip> Pip::find(Tools& tools, bool avoids_downloads) {
  const ExaminedEnvironment& examined = tools.context.original.examined;
  const Distribution* own = examined.distribution("pip");
  const std::string base_version = version_of_base_pip(tools.context.original);
  const bool uses_own = own != nullptr && (base_version.empty() || is_in_range(own->version, kPipWithDryRun));
  if (!uses_own && base_version.empty()) return nullptr;
  tools.context.require_trust(Manager::pip, "");
  auto pip = std::make_unique<Pip>(
      tools, uses_own ? Arguments{"-m", "pip"} : Arguments{join_path(examined.python.home, kPipRunner)});
  const std::string& version = uses_own ? own->version : base_version;
  const bool has_dry_run = is_in_range(version, kPipWithDryRun);
  const bool has_a_lighter_one =
      !is_in_range(version, kPipWithLightDryRun) && is_in_range(examined.python.version, ">=3.9");
  if (has_dry_run && !(avoids_downloads && has_a_lighter_one)) return pip;
  if (const auto newer = pip->fetch("pip", formatted("pip{}", has_dry_run ? kPipWithLightDryRun : kPipWithDryRun)))
    return std::make_unique<Pip>(tools, Arguments{join_path(*newer, kPipRunner)});
  if (!has_dry_run) return nullptr;
  tools.refuse({});  // the index has no newer pip, which is no obstacle
  return pip;
}

std::optional<PackageChanges> Pip::resolve(const Question& question) {
  const std::string report = tools_.workspace.write("report.json", "");
  Program dry_run = with(install_command(tools_.workspace.at("unused")), {"--dry-run", "--report", report});
  // pip before 26 refuses this, and so gives no answer.
  if (!question.as_of.empty()) dry_run = with(dry_run, {"--uploaded-prior-to", question.as_of + "T23:59:59Z"});
  if (!tools_.run(with(dry_run, arguments_for(question, tools_.workspace)), kLongestDryRun).has_succeeded)
    return std::nullopt;
  return changes_in_report(peek_text(tools_.context.disk, report, kLargestPipReport));
}

bool Pip::install(const Arguments& pins, const std::string& prefix) {
  // Without --ignore-installed, pip would uninstall the environment's own copy, whatever the prefix.
  Program command = with(install_command(prefix), {"--ignore-installed", "--no-deps", "--prefer-binary"});
  const std::string report = tools_.workspace.write("report.json", "");
  command = with(command, {"--report", report});
  // Python compiles what it imports. But where an admin repairs, the users may not be able to save the bytecode.
  if (!tools_.context.is_elevated()) command.arguments.emplace_back("--no-compile");
  if (!tools_.run(with(command, pins), kLongestInstall).has_succeeded) return false;
  const auto installed = changes_in_report(peek_text(tools_.context.disk, report, kLargestPipReport));
  for (const PackageChange& change : installed.value_or(PackageChanges{})) urls_[change.result()] = change.url;
  return true;
}

void Pip::add_sizes(PackageChanges& changes) {
  for (PackageChange& change : changes) {
    if (change.url.empty()) change.url = urls_[change.result()];
  }
  ask_for_sizes(tools_, changes);
}

std::optional<std::string> Pip::fetch(std::string_view name, const std::string& requirement) {
  const std::string prefix = tools_.workspace.at(name);
  const Arguments wheel_only{"--ignore-installed", "--no-deps", "--no-compile", "--only-binary", ":all:", requirement};
  const bool has_it = tools_.run(with(install_command(prefix), wheel_only), kLongestDryRun).has_succeeded;
  return has_it ? std::optional(prefix) : std::nullopt;
}

std::optional<UvSettings> Pip::settings_for_uv() {
  const ToolOutput ended = tools_.run(with(command(), {"config", "list"}), kLongestDryRun);
  return ended.has_succeeded ? std::optional(uv_settings_from_pip(ended.output)) : std::nullopt;
}

// The environment's Python runs it, so that it reads that environment's packages and settings.
Program Pip::command() const {
  Program python = with(tools_.workspace.python(), {"-B"});
  if (tools_.context.original.examined.python.is_embedded) python.arguments.emplace_back("-s");
  python.variables["PIP_UPGRADE"] = "";
  return with(with(python, start_), {"--disable-pip-version-check", "--no-input"});
}

Program Pip::install_command(const std::string& prefix) const {
  return with(with(command(), {"install", "--no-warn-script-location"}), pip_destination(prefix));
}

// Each of these overrides a setting that would send the files elsewhere. The volume's top is a root with no effect.
Arguments pip_destination(const std::string& prefix) {
  return {"--no-user", "--target=", "--prefix", prefix, "--root", std::string(steps_to(prefix).front())};
}

}  // namespace nvpe::repair
