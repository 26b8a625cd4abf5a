#include "repair/objections.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "python/catalog/packages.h"
#include "python/installed/lookup.h"
#include "python/installed/versions.h"

namespace nvpe::repair {
namespace {

constexpr std::uint64_t kLargestStub = 2048;

// Two unrelated packages may both have a folder such as utils, and each may be in use.
bool has_replacement(const Distribution& removed, const Plan& plan, const ExaminedEnvironment& examined) {
  const bool is_framework = examined.framework_in(removed) != nullptr;
  const auto takes_its_place = [&](const PackageChange& change) {
    return !change.to.empty() && (are_builds_of_one_package(removed.name, change.name) || is_framework);
  };
  const auto is_staying_build = [&](const Distribution& other) {
    return plan.change_of(other.name) == nullptr && are_builds_of_one_package(removed.name, other.name);
  };
  return std::ranges::any_of(plan.changes, takes_its_place) ||
         std::ranges::any_of(examined.distributions, is_staying_build);
}

std::optional<Message> objection_to_wheel(const PackageChange& change, const Distribution& present, const Plan& plan,
                                          const ExaminedEnvironment& examined) {
  const NamedValues names{{"package", present.title()}, {"path", present.folder}};
  const std::string& top = examined.environment.path;
  // A venv's own packages come before those of its base Python, so a new one there needs no removal.
  const bool can_be_hidden = examined.python.home != top && !change.to.empty();
  if (!is_within(present.folder, top) && !can_be_hidden)
    return tr("{package} is outside this environment, in {path}.", names);
  if (!present.is_from_an_index)
    return tr("{package} was installed from a folder or URL, so it is not replaced with a package from an index.",
              names);
  if (change.to.empty() && !has_replacement(present, plan, examined))
    return tr("{package} is not removed, because no other package takes its place.", names);
  return std::nullopt;
}

std::optional<Message> objection_to_conda(const PackageChange& change, const Distribution* present,
                                          const ExaminedEnvironment& examined) {
  static const Pattern for_gpu(R"((?:^|_)(?:cuda|gpu))");
  const NamedValues names{{"package", change.name}};
  const Distribution* namesake = examined.distribution(normal_name(change.name));
  if (namesake != nullptr && namesake->conda_name.empty() && is_within(namesake->folder, examined.environment.path))
    return tr("conda would overwrite {package}, which pip installed.", names);
  if (change.name == "python" && series_of(change.from) != series_of(change.to))
    return tr("conda would have to change the version of Python.");
  const bool is_same_build = change.from == change.to && change.from_build.build == change.to_build.build;
  const bool loses_gpu = for_gpu.is_in(change.from_build.build) && !for_gpu.is_in(change.to_build.build);
  if (loses_gpu || (present != nullptr && examined.is_gpu_build(*present) && !is_same_build))
    return tr("conda would replace the GPU build of {package}.", names);
  return std::nullopt;
}

// It stops counting at `enough`.
std::uint64_t code_size(Disk& disk, const std::string& site, const std::string& module, std::uint64_t enough) {
  const std::string path = join_path(site, replaced(module, ".", "/"));
  std::uint64_t bytes = 0;
  for (const Entry& entry : peek_entries(disk, std::string(parent_of(path)))) {
    if (entry.kind == EntryKind::file && glob_matches(formatted("{}.*", name_of(path)), entry.name))
      bytes += entry.stamp.size;
  }
  const auto add = [&](const std::string&, const Entry& entry) {
    if (entry.kind == EntryKind::file) bytes += entry.stamp.size;
    return bytes < enough && entry.name != "__pycache__";
  };
  walk(disk, path, add, [](const std::string&, const IoError&) {});
  return bytes;
}

// An abandoned project's last release often holds only a notice. It can be imported, and does nothing.
// One module of several may go, since the judge notices if that one could be imported.
bool becomes_a_stub(const Distribution& package, const std::string& site, Disk& before, Disk& after) {
  constexpr std::uint64_t kShrinking = 20;
  const auto is_emptied = [&](const std::string& module) {
    const std::uint64_t left = code_size(after, site, module, kLargestStub);
    return left < kLargestStub &&
           code_size(before, package.folder, module, kLargestStub * kShrinking) > left * kShrinking;
  };
  const auto is_stub = [&](const std::string& module) {
    const std::string path = join_path(site, replaced(module, ".", "/"));
    return (exists(after, path) || exists(after, path + ".py")) && is_emptied(module);
  };
  return !package.modules.empty() &&
         (std::ranges::any_of(package.modules, is_stub) || std::ranges::all_of(package.modules, is_emptied));
}

const Distribution* pip_package_overwritten_by(const PackageRecord& record, const Plan& plan,
                                               const ExaminedEnvironment& examined) {
  for (const PackageFile& file : record.files) {
    if (!glob_matches("Lib/site-packages/*/__init__.py", file.path)) continue;
    const std::string top = folded(name_of(parent_of(file.path)));
    for (const Distribution& other : examined.distributions) {
      if (other.conda_name.empty() && other.packages.contains(top) && !is_accessory_folder(top) &&
          plan.change_of(other.name) == nullptr && is_within(other.folder, examined.environment.path))
        return &other;
    }
  }
  return nullptr;
}

}  // namespace

const Distribution* package_changed_by(const PackageChange& change, const ExaminedEnvironment& examined) {
  if (change.source != Source::conda) return examined.distribution(change.name);
  const auto found = std::ranges::find(examined.distributions, change.name, &Distribution::conda_name);
  return found == examined.distributions.end() ? nullptr : &*found;
}

std::optional<Message> objection_to(const Plan& plan, const ExaminedEnvironment& examined) {
  for (const PackageChange& change : plan.changes) {
    const Distribution* present = package_changed_by(change, examined);
    std::optional<Message> objection = change.source == Source::conda ? objection_to_conda(change, present, examined)
                                       : present != nullptr ? objection_to_wheel(change, *present, plan, examined)
                                                            : std::nullopt;
    if (objection) return objection;
  }
  return std::nullopt;
}

std::optional<Message> objection_to_files(const Plan& plan, const FileChanges& files, Disk& before, Disk& after,
                                          const ExaminedEnvironment& examined) {
  const std::string site = join_path(examined.environment.path, "Lib/site-packages");
  for (const PackageFiles& package : files.packages) {
    const PackageChange& change = *plan.change_of(package.versions.name);
    const Distribution* present = package_changed_by(change, examined);
    const bool is_another_release = present != nullptr && !change.to.empty() && change.from != change.to;
    if (is_another_release && becomes_a_stub(*present, site, before, after))
      return tr("{package} {version} lacks the modules of the installed version, or has them only as stubs.",
                {{"package", change.name}, {"version", change.to}});
    if (change.source != Source::conda) continue;
    if (const Distribution* other = pip_package_overwritten_by(package.new_record, plan, examined))
      return tr("conda would overwrite {package}, which pip installed.", {{"package", other->name}});
  }
  return std::nullopt;
}

}  // namespace nvpe::repair
