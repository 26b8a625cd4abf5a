#include "python/trust/trusted_code.h"

#include <algorithm>

#include "core/base/encoding.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/env/editable.h"
#include "python/installed/lookup.h"
#include "python/trust/startup_code.h"

namespace nvpe {
namespace {

// The top of a conda installation holds other environments and the package cache, which users may often write.
// Python searches that top for modules, so the two are skipped only while nothing can be imported by their names.
PathSet unrelated_folders_of(Disk& disk, const std::string& top, const std::vector<std::string>& module_folders) {
  PathSet unrelated;
  if (!exists(disk, join_path(top, "conda-meta"))) return unrelated;
  for (const std::string_view name : {"envs", "pkgs"}) {
    const auto has_such_module = [&](const std::string& folder) {
      const std::string path = join_path(folder, name);
      return equal_folded(folder, top) ? !paths_matching(disk, join_path(path, "__init__.*")).empty()
                                       : exists(disk, path) || !paths_matching(disk, path + ".*").empty();
    };
    if (!has_such_module(top) && std::ranges::none_of(module_folders, has_such_module))
      unrelated.insert(join_path(top, name));
  }
  return unrelated;
}

class EnvironmentCheck {
 public:
  EnvironmentCheck(Disk& disk, const SecurityLookup& lookup) : disk_(disk), lookup_(lookup), check_(disk, lookup) {}

  void check_installation(const std::string& top, const Python& python) {
    // conda's packages of Python have every mode bit set, from which Wine concludes that everyone can write them.
    check_.check(
        top, {unrelated_folders_of(disk_, top, python.module_folders), lookup_.has_real_acls || top != python.home});
  }

  void check_code(const std::string& path) {
    check_.check(path);
    if (exists(disk_, path)) return;
    // An import hook names a single module without its extension.
    for (const std::string& module : paths_matching(disk_, path + ".*")) check_.check(module);
  }

  // As site.py reads it. Its own files have been checked by now.
  void follow_site_folder(const std::string& folder) {
    if (!followed_sites_.insert(folder).second) return;
    for (const Entry& entry : peek_entries(disk_, folder)) {
      if (entry.kind == EntryKind::folder || !is_editable_marker(entry.name)) continue;
      const std::string file = join_path(folder, entry.name);
      const std::string text = whole_text_of(file);
      for (const std::string& path : editable_folders(file, text)) check_code(path);
      if (!ends_with_folded(file, ".pth")) continue;
      const std::string lines = decoded_text(text);
      for (const std::string_view line : split(lines, "\r\n")) {
        if (line.starts_with("import ") || line.starts_with("import\t")) follow_pth_line(file, line);
      }
    }
  }

  void follow_customization(const std::string& folder) {
    for (const std::string_view name : {"sitecustomize.py", "sitecustomize/__init__.py", "usercustomize.py"}) {
      const std::string file = join_path(folder, name);
      if (exists(disk_, file)) follow_startup_code(file, decoded_text(whole_text_of(file)));
    }
  }

 private:
  // The modules that it imports are often hooks, which hold the paths of a project.
  void follow_pth_line(const std::string& file, std::string_view line) {
    follow_startup_code(file, line);
    for (const std::string_view module : split(line.substr(0, line.find(';')), " \t,")) {
      const std::string hook = join_path(parent_of(file), formatted("{}.py", module));
      if (exists(disk_, hook)) follow_paths(paths_in_startup_code(decoded_text(whole_text_of(hook))));
    }
  }

  void follow_startup_code(const std::string& file, std::string_view code) {
    const StartupPaths found = paths_in_startup_code(code);
    if (found.adds_unknown_folder)
      throw cannot_be_checked(file, tr("it adds a folder to sys.path that is known only at run time"));
    follow_paths(found);
  }

  void follow_paths(const StartupPaths& found) {
    for (const std::string& path : found.paths) {
      check_code(path);
      if (found.adds_site_folder) follow_site_folder(path);
    }
  }

  std::string whole_text_of(const std::string& path) {
    constexpr std::uint64_t kLargestFile = 16 << 20;
    try {
      const auto file = disk_.open(path, Access::read);
      const std::uint64_t size = file->stamp().size;
      if (size > kLargestFile) throw cannot_be_checked(path, tr("it is too large"));
      return read_text(*file, 0, size);
    } catch (const IoError& error) {
      throw cannot_be_checked(path, verbatim(error.what()));
    }
  }

  Disk& disk_;
  const SecurityLookup& lookup_;
  TrustCheck check_;
  PathSet followed_sites_;
};

}  // namespace

void require_trusted_environment(Disk& disk, const SecurityLookup& lookup, const std::string& environment,
                                 const Python& python) {
  EnvironmentCheck check(disk, lookup);
  check.check_installation(environment, python);
  if (!python.home.empty()) check.check_installation(python.home, python);
  for (const std::string& folder : python.named_folders) check.check_code(folder);
  for (const std::string& folder : python.dll_folders) check.check_code(folder);
  for (const std::string& folder : python.module_folders) {
    // Elsewhere, Python ignores a .pth file, and it may well be a PyTorch checkpoint.
    if (equal_folded(name_of(folder), "site-packages") || equal_folded(folder, environment))
      check.follow_site_folder(folder);
    check.follow_customization(folder);
  }
  check.follow_customization(join_path(python.home, "Lib"));
}

void require_trusted_tool(Disk& disk, const SecurityLookup& lookup, const ToolUse& use) {
  TrustCheck check(disk, lookup);
  const std::string folder(parent_of(use.program));
  if (!use.program.empty()) {
    check.check(use.program);
    check.check_nobody_adds_files(folder);  // it loads DLLs from there
  }
  // By default any user can create these folders, and the settings in them choose the index.
  check.check_if_present(join_path(use.program_data, use.tool == Tool::pip  ? "pip"
                                                     : use.tool == Tool::uv ? "uv"
                                                                            : "conda"));
  if (use.tool == Tool::uv) {
    for (const std::string_view above : steps_to(parent_of(use.environment))) {
      check.check_nobody_adds_files(std::string(above));
      for (const std::string_view name : {"uv.toml", "pyproject.toml"}) check.check_if_present(join_path(above, name));
    }
  }
  // conda is a Python program, and lies in Scripts or condabin of its own environment.
  if (const std::string base(parent_of(folder)); use.tool == Tool::conda && exists(disk, join_path(base, "conda-meta")))
    check.check(base, {unrelated_folders_of(disk, base, {join_path(base, "Lib/site-packages")}), lookup.has_real_acls});
}

}  // namespace nvpe
