// Packages that hide or upset each other.
#include <algorithm>

#include "core/base/lists.h"
#include "core/base/message.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "diagnose/doctor/advice.h"
#include "diagnose/doctor/checks.h"
#include "python/catalog/packages.h"
#include "python/installed/lookup.h"

namespace nvpe {
namespace {

// A script's own folder comes first. It is taken to be the working folder.
void check_own_files(const CheckContext& context, std::string_view module, std::string_view real_folder,
                     Findings& findings) {
  const std::string& here = context.machine.working_folder;
  if (!context.machine.is_users_shell || here.empty() || equal_folded(here, parent_of(real_folder))) return;
  for (const std::string& own : {formatted("{}.py", module), formatted("{}/__init__.py", module)}) {
    const std::string path = join_path(here, own);
    if (!exists(context.disk, path)) continue;
    findings.push_back({FindingId::package_shadowed,
                        Severity::warning,
                        tr("One of your own files has the same name as {module}, and is imported instead of it.",
                           {{"module", module}}),
                        {tr("In this folder, `import {module}` loads {path}.", {{"module", module}, {"path", path}})},
                        {tr("Rename your file, or start Python from another folder.")},
                        {.modules = {std::string(module)}, .detail = path}});
  }
}

void check_hidden_copy(const CheckContext& context, std::string_view module, std::string_view folder,
                       Findings& findings) {
  const ExaminedEnvironment& examined = context.examined;
  if (is_within(folder, examined.environment.path)) return;
  for (const std::string& site : examined.python.module_folders) {
    const std::string hidden = join_path(site, module);
    const bool is_there =
        exists(context.disk, join_path(hidden, "__init__.py")) || exists(context.disk, join_path(hidden, "version.py"));
    if (!is_within(site, examined.environment.path) || !is_there) continue;
    const bool is_users = equal_folded(parent_of(folder), examined.python.user_site);
    findings.push_back(
        {FindingId::package_shadowed,
         Severity::warning,
         tr(is_users
                ? tr_later(
                      "A copy of {module} in your user site-packages is imported instead of this environment's copy.")
                : tr_later("A copy of {module} on PYTHONPATH is imported instead of this environment's copy."),
            {{"module", module}}),
         {tr("Python imports {taken} instead of {hidden}.", {{"taken", folder}, {"hidden", hidden}})},
         {is_users ? tr("Uninstall that copy, or run this before Python starts:")
                   : tr("Run this before Python starts:"),
          is_users ? SetVariable{"PYTHONNOUSERSITE", "1"} : SetVariable{"PYTHONPATH", ""}},
         {.modules = {std::string(module)}}});
    return;
  }
}

// Intel's runtime ends the process when a second copy starts. A copy that is loaded by path is never shared.
void check_openmp(const CheckContext& context, Findings& findings) {
  const ExaminedEnvironment& examined = context.examined;
  constexpr std::string_view kRuntime = "libiomp5md.dll";
  std::map<std::string, Message> users;  // by the copy's path
  bool is_any_loaded_by_path = false;
  for (const Startup& startup : examined.startups) {
    const std::optional<std::string> copy = startup.process.loaded_as(kRuntime);
    if (!copy) continue;
    users.emplace(*copy, verbatim(startup.framework->title()));
    is_any_loaded_by_path =
        is_any_loaded_by_path || std::ranges::find(startup.loaded_by_path, *copy) != startup.loaded_by_path.end();
  }
  const std::string library_bin = join_path(examined.environment.path, "Library/bin");
  const Distribution* numpy = examined.distribution(kNumpy);
  const bool is_pips_numpy = numpy != nullptr && numpy->conda_name.empty() && !numpy->libraries.empty();
  if (const auto copy = examined.files->find(library_bin, kRuntime);
      copy && !is_pips_numpy &&
      (numpy != nullptr || !paths_matching(context.disk, join_path(library_bin, "mkl_*.dll")).empty()) &&
      !examined.files->find(library_bin, "openblas.dll"))
    users.emplace(*copy, tr("conda's NumPy, through MKL,"));
  if (users.size() < 2 || !is_any_loaded_by_path) return;
  Finding finding{
      FindingId::openmp_duplicate,
      Severity::warning,
      tr("Two copies of libiomp5md.dll can be loaded into one process, which then stops with OMP Error #15."),
      {},
      {tr("If you see that error, import the two packages in the other order, use them in separate processes, or "
          "install NumPy with pip. Do not delete either copy, because its package needs it."),
       tr("KMP_DUPLICATE_LIB_OK=TRUE hides the error, but can cause wrong results.")}};
  for (const auto& [path, user] : users)
    finding.evidence.push_back(tr("{package} loads {path}", {{"package", user}, {"path", path}}));
  findings.push_back(std::move(finding));
}

}  // namespace

CheckOutcome check_clashes(const CheckContext& context) {
  const ExaminedEnvironment& examined = context.examined;
  if (examined.frameworks.empty() && examined.distributions.empty()) return kDoesNotApply;
  CheckOutcome outcome;
  std::vector<std::pair<std::string, std::string>> modules;  // and their folders
  modules.reserve(examined.frameworks.size());
  for (const Framework& framework : examined.frameworks) {
    modules.emplace_back(framework.profile->modules.front(), framework.folder);
  }
  for (const std::string_view name : often_shadowed_packages()) {
    if (const Distribution* package = examined.distribution(name); package != nullptr && !package->folder.empty())
      modules.emplace_back(name, join_path(package->folder, name));
  }
  for (const auto& [module, folder] : modules) {
    check_own_files(context, module, folder, outcome.findings);
    check_hidden_copy(context, module, folder, outcome.findings);
  }
  check_openmp(context, outcome.findings);
  return outcome;
}

}  // namespace nvpe
