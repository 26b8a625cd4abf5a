#include "repair/trial/staging.h"

#include <algorithm>

#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "python/installed/dll_folders.h"
#include "python/installed/lookup.h"
#include "repair/trial/overlay_disk.h"
#include "repair/utf8_defaults_script.h"

namespace nvpe::repair {
namespace {

std::optional<std::string> wheel_record_in(Disk& disk, const std::string& prefix, const std::string& name) {
  for (std::string& path : paths_matching(disk, join_path(join_path(prefix, kSitePackages), "*-*.dist-info"))) {
    if (normal_name(name_of(path).substr(0, name_of(path).rfind('-', name_of(path).size() - 6))) == name)
      return std::move(path);
  }
  return std::nullopt;
}

OwnFile dll_folders_file(const Context& context, const std::vector<std::string>& folders) {
  OwnFile file{formatted("{}/{}", kSitePackages, kDllFoldersFile), ""};
  file.text = peek_text(context.disk, join_path(context.environment(), file.path));
  for (const std::string& folder : folders) file.text += line_adding_dll_folder(context.environment(), folder);
  return file;
}

// Python has read its own variables before any .pth file, so further lines make up for that.
std::vector<OwnFile> variables_files(const Context& context, const Goal& goal) {
  EnvironmentVariables variables = goal.variables;
  if (goal.compiler) add_all(variables, goal.compiler->variables);
  if (variables.empty()) return {};
  std::vector<OwnFile> files{{formatted("{}/{}", kSitePackages, kVariablesFile), ""}};
  std::string text = peek_text(context.disk, join_path(context.environment(), files.front().path));
  for (const EnvironmentVariable& variable : variables) {
    text += line_setting(variable);
    if (variable.name == "PYTHONPATH") text += line_adding_module_folder(variable.value);
    if (variable.name != "PYTHONUTF8") continue;
    text += "import _nvpe_utf8\n";
    files.push_back({formatted("{}/_nvpe_utf8.py", kSitePackages), kUtf8DefaultsScript});
  }
  files.front().text = std::move(text);
  return files;
}

}  // namespace

std::optional<FileChanges> Staging::stage(const Plan& plan) {
  keep_only(plan);
  if (!stage_wheels(plan, Source::index) || !stage_wheels(plan, Source::torch_index) || !stage_from_conda(plan))
    return std::nullopt;
  const PathMap<Stamp> present = files_present();
  FileChanges files;
  for (const PackageChange& change : plan.changes) {
    PackageFiles package{{change.name, change.from, change.to}};
    if (!change.to.empty()) {
      Staged& staged = staged_.at(change.result());
      for (const PackageFile& file : staged.record.files) {
        if (const auto found = present.find(join_path(folder_, file.path)); found != present.end())
          staged.files.insert_or_assign(found->first, found->second);
      }
      package.new_record = staged.record;
    }
    // Several versions may be installed over each other.
    for (PackageRecord& old : old_records(change)) {
      if (!package.old_record.path.empty())
        files.packages.push_back({{change.name, change.from, ""}, package.old_record});
      package.old_record = std::move(old);
    }
    files.packages.push_back(std::move(package));
  }
  if (!plan.dll_folders().empty()) files.own_files.push_back(dll_folders_file(context_, plan.dll_folders()));
  add_all(files.own_files, variables_files(context_, plan.goal));
  return files;
}

bool Staging::has(const std::string& path) const {
  return std::ranges::any_of(staged_, [&](const auto& entry) { return entry.second.files.contains(path); });
}

void Staging::note_edit(const std::string& path) {
  for (auto& [result, staged] : staged_) {
    if (staged.files.contains(path)) staged.files[path] = {.modified = -1};
  }
}

PathMap<Stamp> Staging::files_present() const {
  PathMap<Stamp> files;
  const auto add = [&](const std::string& path, const Entry& entry) {
    if (entry.kind != EntryKind::folder) files[path] = entry.stamp;
    return entry.kind == EntryKind::folder;
  };
  walk(context_.disk, folder_, add, [](const std::string&, const IoError& error) { throw error; });
  return files;
}

// A package that has rewritten one of its files may have put the trial's path into it, so it is installed again.
void Staging::keep_only(const Plan& plan) {
  create_folders(context_.disk, join_path(folder_, kSitePackages));
  const PathMap<Stamp> present = files_present();
  const std::vector<std::string> wanted = plan.results();
  const auto is_unchanged = [&](const auto& file) {
    const auto found = present.find(file.first);
    return found != present.end() && found->second == file.second;
  };
  // A file that a dropped package also lists may have that package's content.
  for (const auto& [result, staged] : staged_) {
    if (std::ranges::count(wanted, result) > 0) continue;
    for (const PackageFile& file : staged.record.files) note_edit(join_path(folder_, file.path));
  }
  std::erase_if(staged_, [&](const auto& entry) {
    return entry.second.files.empty() || !std::ranges::all_of(entry.second.files, is_unchanged);
  });
  for (const auto& [path, stamp] : present) {
    if (!has(path.text())) managers_.tools.workspace.discard(path.text());
  }
  // An empty folder would be a namespace package.
  std::vector<std::string> folders;
  const auto add = [&](const std::string& path, const Entry& entry) {
    if (entry.kind == EntryKind::folder) folders.push_back(path);
    return entry.kind == EntryKind::folder;
  };
  walk(context_.disk, join_path(folder_, kSitePackages), add, [](const std::string&, const IoError&) {});
  std::ranges::sort(folders, std::ranges::greater{}, &std::string::size);
  for (const std::string& folder : folders) context_.disk.try_to_delete_empty_folder(folder);
}

bool Staging::stage_wheels(const Plan& plan, Source source) {
  PackageChanges missing;
  std::ranges::copy_if(plan.changes, std::back_inserter(missing), [&](const PackageChange& change) {
    return change.source == source && !change.to.empty() && !staged_.contains(change.result());
  });
  if (missing.empty()) return true;
  context_.show_progress(tr("Downloading and unpacking {packages}...", {{"packages", some_of(pins_of(missing))}}));
  if (!managers_.installer(source, plan.torch_backend)->install(pins_of(missing), folder_)) return false;
  for (const PackageChange& change : missing) {
    const std::optional<std::string> record = wheel_record_in(context_.disk, folder_, change.name);
    if (!record)
      return managers_.tools.refuse(
          tr("The package manager did not install {package} where it was asked to.", {{"package", change.name}}));
    staged_[change.result()] = {read_package_record(context_.disk, folder_, *record)};
  }
  return true;
}

// conda cannot install a package without a Python beside it, so its files are copied from the cache.
bool Staging::stage_from_conda(const Plan& plan) {
  if (plan.conda_requests.empty()) return true;
  context_.show_progress(tr("Downloading conda's packages..."));
  if (!managers_.conda()->download(plan)) return false;
  for (const PackageChange& change : plan.changes) {
    if (change.source != Source::conda || change.to.empty() || staged_.contains(change.result())) continue;
    const CachedPackage package = managers_.conda()->cached(change).value();
    PackageRecord record{formatted("conda-meta/{}.json", change.result())};
    Json paths = Json::array();
    for (const CachedPackage::File& file : package.files) {
      const std::string copy = join_path(folder_, file.path);
      create_folders(context_.disk, std::string(parent_of(copy)));
      context_.disk.try_to_delete_file(copy);
      context_.disk.copy_file(file.source, copy);
      record.files.push_back({file.path, file.sha256});
      paths.push_back(file.path);
    }
    for (const std::string& launcher : package.launchers) record.files.push_back({launcher});
    write_new_text(context_.disk, join_path(folder_, record.path),
                   json_text({{"name", change.name}, {"files", paths}}));
    record.files.push_back({record.path});
    staged_[change.result()] = {std::move(record)};
  }
  return true;
}

std::vector<PackageRecord> Staging::old_records(const PackageChange& change) const {
  const std::string& top = context_.environment();
  std::vector<PackageRecord> records;
  if (change.source == Source::conda) {
    if (const auto record = conda_record_of(context_.disk, top, change.name))
      records.push_back(read_package_record(context_.disk, top, *record));
    return records;
  }
  for (const Distribution& package : context_.original.examined.distributions) {
    if (package.name == change.name && is_within(package.record, top))
      records.push_back(read_package_record(context_.disk, top, package.record));
  }
  return records;
}

}  // namespace nvpe::repair
