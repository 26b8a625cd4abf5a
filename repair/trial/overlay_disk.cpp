#include "repair/trial/overlay_disk.h"

#include "core/base/path.h"
#include "core/base/text.h"

namespace nvpe::repair {

std::string unit_of(const std::string& environment, const std::string& path) {
  const std::string site = join_path(environment, kSitePackages);
  const std::string_view below = relative_to(site, path).value_or("");
  return below.empty() ? path : join_path(site, below.substr(0, below.find_first_of("/\\")));
}

std::string OverlayDisk::physical(const std::string& path) {
  const std::optional<std::string_view> relative = relative_to(overlay_.environment, path);
  if (!relative || relative->empty()) return path;
  std::string in_trial = join_path(overlay_.trial, *relative);
  if (overlay_.replaced.contains(unit_of(overlay_.environment, path))) return in_trial;
  const bool is_in_site = is_within(parent_of(path), join_path(overlay_.environment, kSitePackages));
  const bool is_new_folder = !is_in_site && disk_.has_entry(in_trial) && !disk_.has_entry(path);
  return is_new_folder ? in_trial : path;
}

std::unique_ptr<File> OverlayDisk::open(const std::string& path, Access access) {
  if (access != Access::read && access != Access::settled) throw IoError(Fault::read_only, "write", path, "a trial");
  return disk_.open(physical(path), access);
}

void OverlayDisk::list(const std::string& folder, const std::function<void(const Entry&)>& visit) {
  const std::string source = physical(folder);
  const std::optional<std::string_view> relative = relative_to(overlay_.environment, folder);
  const bool is_in_site = is_within(parent_of(folder), join_path(overlay_.environment, kSitePackages));
  if (!relative || is_in_site || source != folder) return disk_.list(source, visit);
  PathSet listed;
  disk_.list(folder, [&](const Entry& entry) {
    const std::string path = join_path(folder, entry.name);
    if (overlay_.replaced.contains(path)) return;
    listed.insert(path);
    visit(entry);
  });
  for (const Entry& entry : peek_entries(disk_, join_path(overlay_.trial, *relative))) {
    if (!listed.contains(join_path(folder, entry.name))) visit(entry);
  }
}

void OverlayDisk::rename_over(const std::string& from, const std::string& /*to*/) {
  throw IoError(Fault::read_only, "rename", from, "a trial");
}

}  // namespace nvpe::repair
